package cache_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// pause stops a node's polls and notices for a time, as if its process were stopped.
func (n *node) pause(length time.Duration, meanwhile func()) {
	n.stop()
	wasDeaf := n.dropNotices.Swap(true)
	meanwhile()
	time.Sleep(length)
	n.dropNotices.Store(wasDeaf)
	n.stop = ranktest.Background(n.t, n.cache.Run)
}

// loseStore starts an outage, and waits until every page is past maxUnconfirmed.
func (n *node) loseStore() {
	synctest.Wait()
	n.dropNotices.Store(true)
	n.down.Store(true)
	time.Sleep(2 * time.Second)
}

// refusesTop checks that a read of the top two fails, both at once and when it is repeated.
func (n *node) refusesTop() {
	n.t.Helper()
	for range 30 {
		_, err := n.get(&rank.View{Limit: 2})
		require.True(n.t, rank.HasCode(err, rank.CodeUnavailable), err)
		time.Sleep(300 * time.Millisecond)
	}
}

func (n *node) erase(player string) {
	n.do(func(b *rank.Board) error { return n.engine.Erase(ctx, b.Name, player, "") })
}

func TestANodeThatWasNotUpToDateServesNoStalePage(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(here, there *node){
		"it was paused up to the outage": func(here, there *node) {
			here.pause(3*time.Second, func() {
				there.erase("A")
				here.down.Store(true)
			})
		},
		"it was paused during the outage": func(here, there *node) {
			here.loseStore()
			require.Equal(here.t, "1 A 9, 2 B 5 of 3, stale", here.top(2))
			here.pause(3*time.Second, func() { there.erase("A") })
		},
		"it had stopped following the board": func(here, there *node) {
			time.Sleep(time.Minute)
			there.erase("A")
			here.loseStore()
		},
		"a poll told it of a commit that it never heard": func(here, there *node) {
			here.dropNotices.Store(true)
			there.erase("A")
			time.Sleep(600 * time.Millisecond)
			here.loseStore()
		},
		"it heard that the settings changed": func(here, there *node) {
			there.put(`{"title":"new"}`)
			here.loseStore()
		},
		"it heard that a player on the page was erased": func(here, there *node) {
			there.erase("B")
			here.loseStore()
		},
		"it heard that a player on the page was renamed": func(here, there *node) {
			there.do(func(b *rank.Board) error {
				_, err := there.engine.Patch(ctx, b.Name, "B", rank.Patch{Description: rank.Description{Name: new("Bo")}})
				return err
			})
			here.loseStore()
		},
		"the journal shows that it is cut off": func(here, there *node) {
			here.journal.Store(true)
			here.loseStore()
			require.Equal(here.t, "1 A 9, 2 B 5 of 3, stale", here.top(2))
			there.erase("A")
			time.Sleep(time.Second)
		},
		"the journal shows that the board was deleted": func(here, there *node) {
			here.journal.Store(true)
			here.loseStore()
			require.NoError(here.t, there.engine.DeleteBoard(ctx, "game"))
			time.Sleep(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFakeTime(t, func(_ *testing.T, here, there *node) {
				here.top(2)
				test(here, there)
				here.refusesTop()
			})
		})
	}
}

func TestARefusalSaysWhetherItsCauseIsAMissedNotice(t *testing.T) {
	t.Parallel()
	for _, deaf := range []bool{true, false} {
		t.Run(fmt.Sprint("missed=", deaf), func(t *testing.T) {
			inFakeTime(t, func(t *testing.T, here, there *node) {
				here.top(2)
				here.dropNotices.Store(deaf)
				there.erase("A")
				time.Sleep(600 * time.Millisecond)
				here.loseStore()
				_, err := here.get(&rank.View{Limit: 2})
				require.True(t, rank.HasCode(err, rank.CodeUnavailable), err)
				require.Equal(t, deaf, errors.Is(err, cache.ErrMissedNotices))
			})
		})
	}
}

func TestANodeThatWasUpToDateServesItsLastPage(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, there *node) {
		here.top(2)
		here.pause(3*time.Second, func() {})
		time.Sleep(time.Second)
		there.add("D", 1)
		require.Equal(t, "1 A 9, 2 B 5 of 4", here.top(2))

		there.add("A", 1) // the page is not read again before the outage
		there.erase("D")  // who is well below it
		here.journal.Store(true)
		here.loseStore()
		here.missed() // as when Redis takes a subscription while it loads its data
		for range 60 {
			require.Equal(t, "1 A 9, 2 B 5 of 4, stale", here.top(2))
			time.Sleep(time.Second)
		}
	})
}

func TestAPageIsReadAgainOnceNoticesMayHaveBeenLost(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, there *node) {
		here.top(1)
		here.dropNotices.Store(true)
		there.add("A", 1)
		here.missed()
		require.Equal(t, "1 A 10 of 3", here.top(1))
	})
}

func TestAFrozenServerCostsOtherBoardsNoRefill(t *testing.T) {
	inFakeTime(t, func(t *testing.T, here, _ *node) {
		other := here.engine.NewBoard(t, "other", `{}`)
		readBoth := func(times int) (refillsOfGame uint64) {
			for range times {
				_, err := here.cache.Lookup(other, &rank.View{Limit: 1}).Get(other)
				require.NoError(t, err)
				before := here.refills()
				here.top(1)
				refillsOfGame += here.refills() - before
				time.Sleep(100 * time.Millisecond)
			}
			return refillsOfGame
		}
		readBoth(20)
		here.frozen.Store(other.Target(0).Shard, true)
		require.LessOrEqual(t, readBoth(30), uint64(1), "only the first poll waits for the frozen server")
		require.Zero(t, readBoth(300))
	})
}
