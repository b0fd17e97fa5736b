package batch

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A distant store takes a while before and after each call, and counts what overlapped.
type distant struct {
	store.Store
	delay                         func() time.Duration
	committing, overlaps, refused atomic.Int64
}

func (d *distant) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	d.overlaps.Add(d.committing.Load())
	defer time.Sleep(min(d.delay(), time.Millisecond))
	return d.Store.Read(ctx, shard, queries)
}

func (d *distant) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if d.committing.Add(1) > 1 {
		panic("two commits at once")
	}
	defer d.committing.Add(-1)
	time.Sleep(d.delay())
	defer time.Sleep(d.delay() % time.Millisecond)
	receipt, err := d.Store.Commit(ctx, shard, batch)
	for _, result := range receipt.Results {
		if result.Refused {
			d.refused.Add(1)
		}
	}
	return receipt, err
}

func randomDelays(seed uint64) func() time.Duration {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func() time.Duration {
		mu.Lock()
		defer mu.Unlock()
		return time.Duration(random.IntN(2000)) * time.Microsecond
	}
}

func TestBatchesThatLoadDuringACommitMissNoneOfIt(t *testing.T) {
	t.Parallel()
	const callers, rounds = 80, 12
	for seed := range uint64(12) {
		synctest.Test(t, func(t *testing.T) {
			d, cells := &distant{Store: memstore.New(), delay: randomDelays(seed)}, 1+int(seed)*30
			mergers := []*Batcher{NewBatcher(d, Hooks{}), NewBatcher(d.Store, Hooks{})}
			rivals := int(seed % 2)
			var group sync.WaitGroup
			for caller := range callers {
				group.Go(func() {
					for round := range rounds {
						time.Sleep(d.delay())
						m := mergers[rivals*(caller/(callers-1))]
						assert.NoError(t, m.Shard(target).Update(ctx, appends(fmt.Sprint((caller*7+round*13)%cells), "x")))
					}
				})
			}
			group.Wait()

			var all strings.Builder
			for id := range cells {
				answers, _, err := mergers[1].Shard(target).ReadOrStale(ctx, store.Query{Op: store.Get, Table: texts, ID: fmt.Sprint(id)})
				require.NoError(t, err)
				all.WriteString(answers[0].Value)
			}
			require.Equal(t, callers*rounds, all.Len(), "seed %d", seed)
			require.Positive(t, d.overlaps.Load(), "seed %d", seed)
			if rivals == 0 {
				require.Zero(t, d.refused.Load(), "seed %d: a node alone never gets in its own way", seed)
			}
		})
	}
}

// inFullBatches queues each write behind the one before, so that it loads during that one's commit.
func inFullBatches(commit time.Duration, runs ...func(*Tx) error) []error {
	m := NewBatcher(&distant{Store: memstore.New(), delay: func() time.Duration { return commit }}, Hooks{})
	errs := make([]error, len(runs))
	var group sync.WaitGroup
	for i, run := range runs {
		group.Go(func() { errs[i] = m.Shard(target).Write(ctx, &Op{Run: run, Cells: MaxCells}) })
		synctest.Wait()
	}
	group.Wait()
	return errs
}

func TestAQueryAndACellAreAsTheBatchBeforeLeftThem(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var size int
		var text string
		errs := inFullBatches(5*time.Millisecond,
			appends("a", "x"),
			appends("b", "x"),
			func(tx *Tx) error { size = tx.Ask(store.Query{Op: store.Size, Table: texts}).Count; return nil },
			func(tx *Tx) error { tx.Drop(texts.Name); return nil },
			func(tx *Tx) error { text = tx.Get(texts, "a"); return nil },
		)
		require.Equal(t, make([]error, 5), errs)
		require.Equal(t, 2, size)
		require.Empty(t, text)
	})
}

func TestASilentCommitCostsTheOverlappingBatchNoSecondTimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		for _, err := range inFullBatches(Timeout+time.Millisecond, appends("a", "x"), appends("b", "x"), appends("c", "x")) {
			require.True(t, fault.Is(err, fault.Unavailable), err)
		}
		require.Less(t, time.Since(began), Timeout+Timeout/10)
	})
}
