package batch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	target = Target{Shard: "board", Board: "b", Rev: 1, Create: true}
	texts  = store.Table{Name: "texts"}
	rows   = store.Table{Name: "rows", Kind: store.Plain}
)

// A fixture is a batcher on a store whose calls can be watched.
type fixture struct {
	*Batcher
	*require.Assertions
	store.Store
	rival   *Batcher // another node
	notices []store.Notice
	commits []int // the number of changes in each
	reads   int
	before  func(context.Context) error // each call
	callers sync.WaitGroup
}

func story(t *testing.T, tell func(*testing.T, *fixture)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{Assertions: require.New(t), Store: memstore.New(), before: context.Cause}
		f.Batcher = NewBatcher(watched{f.Store, f}, Hooks{Committed: func(notice store.Notice) { f.notices = append(f.notices, notice) }})
		f.rival = NewBatcher(f.Store, Hooks{})
		tell(t, f)
	})
}

type watched struct {
	store.Store
	f *fixture
}

func (w watched) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if err := w.f.before(ctx); err != nil {
		return nil, store.Head{}, err
	}
	w.f.reads++
	return w.Store.Read(ctx, shard, queries)
}

func (w watched) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if err := w.f.before(ctx); err != nil {
		return store.Receipt{}, err
	}
	w.f.commits = append(w.f.commits, len(batch.Changes))
	return w.Store.Commit(ctx, shard, batch)
}

// queue starts each call once the one before is waiting, and then lets the store answer.
func (f *fixture) queue(calls ...func()) {
	open := make(chan struct{})
	f.before = func(context.Context) error { <-open; return nil }
	for _, call := range calls {
		f.callers.Go(call)
		synctest.Wait()
	}
	close(open)
	f.callers.Wait()
}

func (f *fixture) text(id string) string {
	answers, _, err := f.rival.Shard(Target{Shard: target.Shard, Rev: math.MaxUint64, Create: true}).ReadOrStale(ctx, store.Query{Op: store.Get, Table: texts, ID: id})
	f.NoError(err)
	return answers[0].Value
}

func appends(id, text string) func(*Tx) error {
	return func(tx *Tx) error {
		tx.Put(texts, id, tx.Get(texts, id)+text)
		return nil
	}
}

func (f *fixture) appending(t *testing.T, text string) func() {
	return func() { assert.NoError(t, f.Shard(target).Update(ctx, appends("log", text))) }
}

func TestWritesThatQueueGoInOneBatchInOrder(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		f.queue(f.appending(t, "a"), f.appending(t, "b"), f.appending(t, "c"), f.appending(t, "d"))
		f.Equal("abcd", f.text("log"))
		f.Equal([]int{1, 3}, f.commits)
		f.Equal(2, f.reads)
	})
}

func TestReadsThatQueueGoInOneCall(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		var calls []func()
		for _, id := range []string{"a", "b", "c"} {
			f.NoError(f.rival.Shard(target).Update(ctx, appends(id, id)))
			calls = append(calls, func() {
				answers, _, err := f.Batcher.Shard(target).ReadOrStale(ctx, store.Query{Op: store.Get, Table: texts, ID: id}, store.Query{Op: store.Size, Table: texts})
				assert.NoError(t, err)
				assert.Equal(t, []store.Answer{{Value: id}, {Count: 3}}, answers)
			})
		}
		f.queue(calls...)
		f.Equal(2, f.reads)
	})
}

func TestALongListLetsOthersIn(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		var ops []*Op
		for _, text := range []string{"a", "b", "c", "d"} {
			ops = append(ops, &Op{Run: appends("log", text), Cells: MaxCells / 2})
		}
		f.queue(func() { assert.NoError(t, f.Shard(target).Write(ctx, ops...)) }, f.appending(t, "-"))
		f.Equal("ab-cd", f.text("log"))
	})
}

func TestAnOpThatFailsPutsNothingAndSpoilsNothing(t *testing.T) {
	story(t, func(_ *testing.T, f *fixture) {
		failure := errors.New("no")
		ops := []*Op{{Run: appends("log", "a")}, {Run: func(tx *Tx) error {
			tx.Drop(texts.Name)
			return errors.Join(appends("log", "b")(tx), failure)
		}}, {Run: appends("log", "c")}}
		f.NoError(f.Shard(target).Write(ctx, ops...))
		f.True(ops[1].Done)
		f.ErrorIs(ops[1].Err, failure)
		f.Equal("ac", f.text("log"))
	})
}

func TestOpsThatLoseARaceRunAgainInOrder(t *testing.T) {
	story(t, func(_ *testing.T, f *fixture) {
		f.before = func(context.Context) error {
			if f.reads == 1 && f.commits == nil {
				return f.rival.Shard(target).Update(ctx, appends("log", "r"))
			}
			return nil
		}
		needsRival := &Op{Run: func(tx *Tx) error {
			if tx.Get(texts, "log") == "" {
				return errors.New("judged on a stale cell")
			}
			return nil
		}}
		f.NoError(f.Shard(target).Write(ctx, needsRival, &Op{Run: appends("log", "a")}, &Op{Run: appends("other", "x")}, &Op{Run: appends("log", "b")}))
		f.NoError(needsRival.Err)
		f.Equal([]string{"rab", "x"}, []string{f.text("log"), f.text("other")})
		f.Equal([]int{4, 3}, f.commits)
		f.Equal(1, f.reads, "a refusal brings the cells back")
	})
}

func TestAnOpSeesADropBeforeItInTheBatch(t *testing.T) {
	story(t, func(_ *testing.T, f *fixture) {
		f.NoError(f.Shard(target).Update(ctx, appends("log", "old")))
		drop := func(tx *Tx) error {
			tx.Drop(texts.Name)
			return nil
		}
		f.NoError(f.Shard(target).Write(ctx, &Op{Run: drop}, &Op{Run: appends("log", "new")}))
		f.Equal("new", f.text("log"))
	})
}

func TestAnOpThatAlwaysLosesGivesUp(t *testing.T) {
	story(t, func(_ *testing.T, f *fixture) {
		f.before = func(context.Context) error {
			time.Sleep(Timeout / 10)
			return f.rival.Shard(target).Update(ctx, appends("log", "r"))
		}
		f.True(fault.Is(f.Shard(target).Update(ctx, appends("log", "a")), fault.Overloaded))
		f.NotContains(f.text("log"), "a")
	})
}

func TestOlderSettingsAreRefusedAndNeverShareABatch(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		under := func(rev uint64, want error) func() {
			return func() {
				assert.Equal(t, want, f.Shard(Target{Shard: target.Shard, Rev: rev, Create: true}).Update(ctx, appends("log", fmt.Sprint(rev))))
			}
		}
		f.queue(under(1, nil), under(1, nil), under(2, nil), under(1, store.ErrStale), under(2, nil))
		f.Equal("1122", f.text("log"))
		for _, stale := range []Target{{Shard: target.Shard, Rev: 1}, {Shard: target.Shard, Rev: 3}, {Shard: "gone", Rev: 1}} {
			_, _, err := f.Batcher.Shard(stale).ReadOrStale(ctx)
			f.ErrorIs(err, store.ErrStale)
		}
	})
}

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		big := func() { assert.NoError(t, f.Shard(target).Write(ctx, &Op{Run: appends("log", "."), Cells: MaxCells})) }
		const room = 1 + maxWaiting/MaxCells
		f.queue(append(slices.Repeat([]func(){big}, room), func() {
			assert.True(t, fault.Is(f.Shard(target).Update(ctx, appends("log", "x")), fault.Overloaded))
			assert.True(t, fault.Is(f.Shard(target).CheckRoom(), fault.Overloaded))
		})...)
		f.Len(f.text("log"), room)
		f.NoError(f.Shard(target).CheckRoom())
	})
}

func TestASilentStoreCostsEverybodyOneTimeout(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		f.before = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		began := time.Now()
		for range 5 {
			f.callers.Go(func() {
				assert.True(t, fault.Is(f.Shard(target).Write(ctx, &Op{Run: appends("log", "x"), Cells: MaxCells}), fault.Unavailable))
			})
		}
		f.callers.Wait()
		f.Equal(Timeout, time.Since(began))
		f.queue(f.appending(t, "a"))
		f.Equal("a", f.text("log"))
	})
}

func TestAPanicFailsItsBatchAndFreesTheQueue(t *testing.T) {
	story(t, func(t *testing.T, f *fixture) {
		f.queue(
			f.appending(t, "a"),
			func() { assert.Panics(t, func() { _ = f.Shard(target).Update(ctx, func(*Tx) error { panic("bug") }) }) },
			func() { assert.True(t, fault.Is(f.Shard(target).Update(ctx, appends("log", "x")), fault.Internal)) },
			func() { assert.NoError(t, f.Shard(target).Write(ctx, &Op{Run: appends("log", "b"), Cells: MaxCells})) },
		)
		f.Equal("ab", f.text("log"))
	})
}

func TestQueriesAreAnsweredBeforeTheBatchOrAfterTheirOp(t *testing.T) {
	story(t, func(_ *testing.T, f *fixture) {
		size := store.Query{Op: store.Size, Table: rows}
		var asked, then [2]store.Answer
		adds := func(i int) *Op {
			return &Op{Run: func(tx *Tx) error {
				tx.Put(rows, fmt.Sprint(i), store.IntKey(0))
				asked[i] = tx.Ask(size)
				tx.Then(size, &then[i])
				return nil
			}}
		}
		f.NoError(f.Shard(target).Write(ctx, adds(0), adds(1)))
		f.Equal([]int{0, 0, 1, 2}, []int{asked[0].Count, asked[1].Count, then[0].Count, then[1].Count})
	})
}

func TestTheNoteTellsHowFarUpABatchReached(t *testing.T) {
	story(t, func(_ *testing.T, f *fixture) {
		for _, key := range []int64{5, 9} {
			f.NoError(f.Shard(target).Update(ctx, func(tx *Tx) error {
				tx.Put(rows, "ann", store.IntKey(key))
				tx.ReportMove("ann")
				tx.InvalidatePlayer("bob")
				return nil
			}))
		}
		data := f.notices[1].Note
		note, err := DecodeNote(data)
		f.NoError(err)
		f.True(note.Reaches(rows.Name, store.IntKey(5)), "the row left from there")
		f.False(note.Reaches(rows.Name, store.IntKey(4)))
		f.Equal([]string{"bob"}, note.Invalidated)
		f.Equal([][]byte{[]byte("ann")}, slices.Collect(note.MovedPlayers()))
		_, err = DecodeNote(data[:5])
		f.Error(err)
	})
}
