package rank_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/clock"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

const expiring = `{"windows":[{"name":"daily","every":"day","keep":2},{"name":"hot","last":"1d","step":"1h"},{"name":"carried","every":"day","carry":0.5,"keep":1}]}`

// A timedStore tells the true time.
type timedStore struct {
	store.Store
	clock *ranktest.Clock
}

func (s timedStore) Time(context.Context) (time.Time, error) { return s.clock.Now(), nil }

// settable returns another node on a store, and a function that sets its clock so far ahead of the true time.
func (n *node) settable(s store.Store, ahead time.Duration) (*node, func(time.Duration)) {
	var offset atomic.Int64
	offset.Store(int64(ahead))
	other, started := n.peer(), n.clock.Now()
	other.Node = ranktest.NewNode(s, rank.Options{
		Now:    func() time.Time { return n.clock.Now().Add(time.Duration(offset.Load())) },
		Uptime: func() time.Duration { return n.clock.Now().Sub(started) },
		Log:    ranktest.Quiet,
	})
	return other, func(ahead time.Duration) { offset.Store(int64(ahead)) }
}

// works does all the background work that the node finds due.
func (n *node) works() {
	n.t.Helper()
	n.NoError(n.RunDueTasks(n.t.Context()))
	n.NoError(n.settle())
}

func (n *node) hasLostNothing() {
	n.t.Helper()
	for _, window := range []string{"daily", "hot", "carried"} {
		n.shows("1.A:10", window)
	}
	n.True(n.post("A", `"score":10,"id":"x"`).Duplicate)
}

func TestANodeFarFromTheStoresClockNeitherWritesNorDeletes(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, expiring)
		n.post("A", `"score":10,"id":"x"`)
		for ahead, reason := range map[time.Duration]string{3 * day: "72h0m0s ahead of", -61 * time.Second: "1m1s behind"} {
			wrong, set := n.settable(timedStore{site(), n.clock}, ahead)
			wrong.refuses("B", `"score":1`, fault.Unavailable, reason)
			n.ErrorContains(wrong.Ready(), reason)
			n.ErrorContains(wrong.RunDueTasks(t.Context()), reason)
			n.ErrorContains(wrong.DeleteBoard(ctx, n.name), reason)
			_ = wrong.settle() // fails if it finds anything to do
			n.hasLostNothing()

			set(59 * time.Second)
			n.NoError(wrong.Ready())
			wrong.hasLostNothing()

			set(ahead) // noticed with no time in between
			wrong.refuses("B", `"score":1`, fault.Unavailable, reason)
		}
	})
}

func TestNothingExpiresForAnHourAfterAJumpOfTheClock(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, expiring)
		n.post("A", `"score":10,"id":"x"`)
		jumpy, set := n.settable(site(), 0)
		jumpy.works()

		set(3 * day)
		jumpy.works()
		jumpy.post("A", `"score":0,"id":"y"`)
		n.clock.Advance(clock.Hold - time.Minute)
		jumpy.works()
		started, _ := n.settable(site(), 3*day)
		started.works()
		set(0)
		jumpy.hasLostNothing()

		set(3 * day)
		jumpy.works()
		n.clock.Advance(clock.Hold)
		jumpy.works()
		n.shows("", "daily")
		n.False(n.post("A", `"score":10,"id":"x"`).Duplicate)
	})
}

func TestANodeThatStartsAfterAGapKeepsWhatIsOutOfSightForAnHour(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, expiring)
		n.post("A", `"score":10,"id":"x"`)
		n.works()

		later, _ := n.settable(site(), 3*day)
		later.works()
		later.shows("", "hot")
		n.shows("1.A:10", "daily")
		n.NotEmpty(n.tables(n.board(), board.IdempotencyPrefix))

		// A server that never runs for an hour still frees what had expired when it last ran.
		nextDay, _ := n.settable(site(), 4*day)
		nextDay.works()
		n.shows("", "daily")
		n.Empty(n.tables(n.board(), board.IdempotencyPrefix))
	})
}

func TestADeletionThatWasAskedForIsNeverHeld(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, `{"windows":[{"name":"all"},{"name":"doomed"}]}`)
		n.add("A:1 B:2")
		jumpy, set := n.settable(site(), 0)
		jumpy.works()
		set(3 * day)

		before := n.board()
		n.NoError(jumpy.erase("B", ""))
		n.NoError(jumpy.DeleteWindow(ctx, n.name, "doomed"))
		jumpy.works()
		n.shows("1.A:1", "all")
		n.Empty(n.tables(before, before.Windows[1].Prefix()))
		n.NoError(jumpy.DeleteBoard(ctx, n.name))
		n.Empty(n.tables(before, ""))
	})
}

func TestARestartDoesNotEndAHold(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), expiring)
	n.post("A", `"score":10,"id":"x"`)
	jumpy, set := n.settable(n.site(), 0)
	set(3 * day)
	jumpy.works()
	n.clock.Advance(10 * time.Minute)
	restarted, _ := n.settable(n.site(), 3*day)
	restarted.works()
	n.hasLostNothing()
}

func TestAnIDFromASlowClockOutlastsItsCorrection(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	jumpy, set := n.settable(n.site(), 0)
	jumpy.works()
	set(-3 * day)
	jumpy.post("A", `"score":10,"id":"x"`)
	set(0)
	jumpy.works()
	n.True(jumpy.post("A", `"score":10,"id":"x"`).Duplicate)
}
