package cache_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// inFakeTime runs a test on two nodes, with a board where A has 9, B 5 and C 3. Time passes only while the test sleeps.
func inFakeTime(t *testing.T, test func(t *testing.T, here, there *node)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := memstore.New()
		here, there := start(t, s), start(t, s)
		there.put(`{}`)
		there.add("A", 9)
		there.add("B", 5)
		there.add("C", 3)
		synctest.Wait()
		test(t, here, there)
	})
}

func TestWritesBelowTheLastRowCostNoRefill(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, there *node) {
		require.Equal(t, "1 A 9, 2 B 5 of 3", here.top(2))
		for i := range 600 {
			[]*node{here, there}[i%2].add(fmt.Sprint("p", i), 1+i%2)
			time.Sleep(100 * time.Millisecond)
			require.Equal(t, fmt.Sprint("1 A 9, 2 B 5 of ", 4+i), here.top(2))
		}
		require.EqualValues(t, 1, here.refills())

		there.add("p0", 5)
		synctest.Wait()
		require.Equal(t, "1 A 9, 2 p0 6 of 603", here.top(2))
		require.EqualValues(t, 2, here.refills())
	})
}

func TestOnlyANameThatIsShownAndDiffersCostsARefill(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, _ *node) {
		rename := func(player, name string) uint64 {
			here.do(func(b *rank.Board) error {
				_, err := here.engine.Patch(ctx, b.Name, player, rank.Patch{Description: rank.Description{Name: &name}})
				return err
			})
			here.top(1)
			return here.refills()
		}
		require.EqualValues(t, 1, rename("A", "Ann"))
		require.EqualValues(t, 1, rename("A", "Ann"))
		require.EqualValues(t, 1, rename("C", "Cy"))
		require.EqualValues(t, 2, rename("A", "Anne"))
	})
}

func TestALostNoticeIsDetectedWithinTwoSeconds(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, there *node) {
		here.top(1)
		here.dropNotices.Store(true)
		for i := range 20 { // at each phase of the polls
			there.add("A", 1)
			time.Sleep(time.Second + 37*time.Millisecond)
			require.Equal(t, fmt.Sprint("1 A ", 10+i, " of 3"), here.top(1))
		}
	})
}

func TestAPageThatNobodyAskedForIsNotTrustedLater(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, there *node) {
		here.top(1)
		time.Sleep(time.Minute)
		there.add("C", 10)
		require.Equal(t, "1 C 13 of 3", here.top(1))
	})
}

func TestStaleReadsEndAfterFiveMinutes(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, there *node) {
		here.top(1)
		here.dropNotices.Store(true)
		here.down.Store(true)
		there.add("C", 10)
		for range 149 {
			time.Sleep(2 * time.Second)
			require.Equal(t, "1 A 9 of 3, stale", here.top(1))
		}
		require.Less(t, here.refills(), uint64(60), "each read waited on the store")

		time.Sleep(3 * time.Second)
		_, err := here.get(&rank.View{Limit: 1})
		require.True(t, rank.HasCode(err, rank.CodeUnavailable), err)

		here.down.Store(false)
		require.Equal(t, "1 C 13 of 3", here.top(1))
	})
}

func TestAWriteAfterAnOutageIsReadAtOnce(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, _ *node) {
		here.top(1)
		here.down.Store(true)
		time.Sleep(2100 * time.Millisecond)
		require.Equal(t, "1 A 9 of 3, stale", here.top(1))

		here.down.Store(false)
		time.Sleep(time.Millisecond)
		here.add("C", 10)
		require.Equal(t, "1 C 13 of 3", here.top(1))
	})
}

func TestARefillInFlightDoesNotKeepOldRows(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		here := start(t, site())
		here.put(`{}`)
		here.add("A", 9)
		here.afterRead.Store(new(func() { here.add("B", 10) }))
		require.Equal(t, "1 A 9 of 1", here.top(1))
		require.Equal(t, "1 B 10 of 2", here.top(1))
	})
}

func TestANodeReadsItsOwnWritesWithNoNotices(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		nodes := []*node{start(t, site()), start(t, site())}
		nodes[0].put(`{"shards":2}`)
		var writers sync.WaitGroup
		for i := range 6 {
			n, player := nodes[i%2], fmt.Sprint("p", i)
			n.dropNotices.Store(true)
			writers.Go(func() {
				for score := 1; score <= 40; score++ {
					n.add(player, 1)
					assert.Regexp(t, fmt.Sprintf(`%s %d\b`, player, score), n.top(10))
				}
			})
		}
		writers.Wait()
	})
}

func TestCallersShareARefillThatFails(t *testing.T) {
	t.Parallel()
	here := start(t, memstore.New())
	here.put(`{}`)
	b, err := here.engine.LoadBoard(ctx, "game")
	require.NoError(t, err)

	const callers = 20
	var asking, done sync.WaitGroup
	asking.Add(callers)
	view := here.cache.NewItem(func(context.Context, *rank.Board) (*rank.Page, error) {
		asking.Wait()
		time.Sleep(100 * time.Millisecond)
		return nil, rank.CodeUnavailable.New("the store is frozen")
	})
	for range callers {
		done.Go(func() {
			asking.Done()
			_, err := view.Get(b)
			assert.True(t, rank.HasCode(err, rank.CodeUnavailable), err)
		})
	}
	done.Wait()
	require.Less(t, here.refills(), uint64(callers/2), "each waited out a timeout of their own, in turn")
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The memory tests are not parallel, because they measure the heap.
func TestPagesAreBoundedInBytes(t *testing.T) {
	here := start(t, memstore.New())
	here.put(`{}`)
	meta := fmt.Appendf(nil, `{"bio":%q}`, strings.Repeat("x", 1000))
	for i := range 400 {
		here.post(&rank.Score{Player: rank.ID(fmt.Sprint(i)), Score: "1", Description: rank.Description{Meta: meta}})
	}
	before := heap()
	for limit := 280; limit < 400; limit++ { // over 80 MB, as entries and as JSON
		reply, err := here.get(&rank.View{Limit: limit})
		require.NoError(t, err)
		require.Greater(t, len(reply.JSON()), limit*len(meta))
	}
	require.Less(t, heap()-before, int64(64<<20))

	refills := here.refills()
	here.top(280)
	require.Equal(t, refills+1, here.refills(), "the oldest page has gone")
}

func TestAnInvalidViewIsNotKept(t *testing.T) {
	here := start(t, memstore.New())
	here.put(`{}`)
	before := heap()
	for i := range 100 {
		window := fmt.Sprint(i) + strings.Repeat("x", 1<<19)
		_, err := here.get(&rank.View{Table: rank.Table{Window: window}, Limit: 1})
		require.True(t, rank.HasCode(err, rank.CodeNoWindow), err)
	}
	require.Less(t, heap()-before, int64(4<<20))
	runtime.KeepAlive(here)
}
