package rank_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// crowded is how many players take more than one read to list.
const crowded = 2*standings.MaxLimit + 50

// combineAtEveryCall reads two segments of a crowd again and again. Each time,
// another node does something just before a later call to the store, until none is left.
func combineAtEveryCall(t *testing.T, meanwhile func(other *node, nth int), check func(n *node, page *standings.Page, nth int)) {
	t.Helper()
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	n.listen()
	b, ops := n.board(), make([]*rank.PlayerOp, crowded)
	for i := range ops {
		var err error
		ops[i], err = n.Prepare(b, &rank.Score{Player: input.ID(fmt.Sprint("p", i)), Score: input.Number(fmt.Sprint(i)), Segments: []input.ID{"a", "b"}}, rank.Nothing)
		n.NoError(err)
	}
	n.NoError(n.DoAll(ctx, b, ops...))

	for nth := 1; ; nth++ {
		var page *standings.Page
		reached, err := n.store.interrupt(func() (err error) {
			page, err = n.read(standings.View{Segments: []string{"a", "b"}, Limit: 1})
			return err
		}, nth, delayed, func() { meanwhile(n.peer(), nth) })
		if n.NoError(err); !reached {
			return
		}
		n.False(page.Settling)
		check(n, page, nth)
	}
}

func rise(n *node, nth int) { n.post(fmt.Sprint("p", nth), `"score":9999,"segments":["a","b"]`) }

func TestWhoeverRisesWhileSegmentsAreCombinedIsRanked(t *testing.T) {
	combineAtEveryCall(t, rise, func(n *node, page *standings.Page, nth int) {
		n.Equal(crowded, page.Total, "a rise before call %d", nth)
	})
}

func TestARemovalDoesNotCoverForWhoeverRisesWhileSegmentsAreCombined(t *testing.T) {
	combineAtEveryCall(t, func(other *node, nth int) {
		other.NoError(other.erase(fmt.Sprint("p", crowded-nth), ""))
		rise(other, nth)
	}, func(n *node, page *standings.Page, nth int) {
		n.GreaterOrEqual(page.Total, crowded-nth, "a removal and a rise before call %d", nth)
	})
}

func TestAPercentileHoldsWhileShardsEmpty(t *testing.T) {
	atEveryCall(t, `{"shards":2}`, func(n *node, interrupt interruption) {
		n.add("A:6 B:5 C:4 D:3 E:2 F:1")
		var standing *standings.Standing
		err := interrupt(func() (err error) {
			standing, err = with(n, func(b *board.Board) (*standings.Standing, error) {
				return n.Standings().Player(ctx, b, table(), "F", 1)
			})
			return err
		}, delayed, func() {
			for _, player := range "ABCDEF" {
				n.NoError(n.peer().erase(string(player), ""))
			}
		})
		if !fault.Is(err, fault.NoPlayer) {
			n.NoError(err)
			n.True(standing.Percentile > 0 && standing.Percentile <= 100, standing.Percentile)
			n.LessOrEqual(standing.Rank, standing.Total)
		}
	})
}

func TestAPageFarDownStaysThereWhileRowsAreRemoved(t *testing.T) {
	for offset, allowed := range map[int]string{50: "", 8: "IJ"} {
		t.Run(fmt.Sprint("offset ", offset), func(t *testing.T) {
			atEveryCall(t, `{"shards":2}`, func(n *node, interrupt interruption) {
				n.add("A:10 B:9 C:8 D:7 E:6 F:5 G:4 H:3 I:2 J:1")
				var page *standings.Page
				n.NoError(interrupt(func() (err error) {
					page, err = n.read(standings.View{Offset: offset})
					return err
				}, delayed, func() {
					synctest.Wait() // for the other shard's read
					for _, player := range "EFGHIJ" {
						n.NoError(n.peer().erase(string(player), ""))
					}
				}))
				for _, e := range page.Entries {
					n.Contains(allowed, e.Player)
				}
			})
		})
	}
}
