package rank_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// sweepsTo sweeps until a board has just so many tables with a prefix.
func (n *node) sweepsTo(prefix string, count int) {
	n.t.Helper()
	for began := time.Now(); len(n.tables(n.board(), prefix)) != count; time.Sleep(time.Millisecond) {
		n.NoError(n.RunDueTasks(n.t.Context()))
		n.Less(time.Since(began), waitLimit, "%q", n.tables(n.board(), prefix))
	}
}

func TestWhatExpiresIsFreedWithNoReader(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newBoard(t, site, `{"shards":2,"windows":[{"name":"daily","every":"day","keep":3},{"name":"sum","sum":"daily","periods":2},
			{"name":"carried","every":"day","carry":0.1,"keep":2},{"name":"sliding","last":"2d","step":"1d"},{"name":"doomed"}]}`)
		for i := range 40 { // more tables than one step drops
			n.add(fmt.Sprintf("p%d:100", i%4), fmt.Sprintf(`"segments":["s%d"],"id":%[1]d`, i), n.ago(time.Duration(i%2)*day))
		}
		n.NoError(n.hide("p0", true))
		n.shows("1.p1:1000 1.p3:1000", "sum")
		n.NoError(n.DeleteWindow(ctx, n.name, "doomed"))
		n.clock.Advance(10 * day)

		n.sweepsTo(board.IdempotencyPrefix, 0)
		var progress []string
		for _, w := range n.board().Windows {
			progress = append(progress, n.tables(n.board(), w.Progress().Name)...)
		}
		n.sweepsTo(board.WindowPrefix, len(progress))
		n.ElementsMatch(progress, n.tables(n.board(), board.WindowPrefix))
	})
}

func TestAnIDIsRememberedForTheRetryWindow(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, `{}`)
		brief := n.peer()
		brief.Node = ranktest.NewNode(site(), rank.Options{Now: n.clock.Now, RetryWindow: time.Hour})
		repeats := func(n *node, after time.Duration) bool {
			n.clock.Advance(after)
			n.NoError(n.RunDueTasks(t.Context()))
			return n.post("A", `"score":1,"id":"x"`).Duplicate
		}
		n.goTo("2026-03-10T23:59:59Z")
		n.False(repeats(n, 0))
		n.True(repeats(brief, day), "whatever the window of the node that is asked")
		n.False(repeats(brief, day))
		n.True(repeats(n, time.Hour))
		n.False(repeats(n, time.Hour))
	})
}
