package rank_test

import (
	"fmt"
	"testing"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/rank/standings"
)

func TestWhoeverRisesWhileSegmentsAreCombinedIsRanked(t *testing.T) {
	t.Parallel()
	const players = 2*standings.MaxLimit + 50 // more than one read lists
	n := newIdleBoard(t, inMemory(), `{}`)
	b, acts := n.board(), make([]*rank.Act, players)
	for i := range acts {
		var err error
		acts[i], err = n.Post(b, &rank.Score{Player: input.ID(fmt.Sprint("p", i)), Score: input.Number(fmt.Sprint(i)), Segments: []input.ID{"a", "b"}}, rank.Nothing)
		n.NoError(err)
	}
	n.NoError(n.Act(b, acts...))

	for nth, reached := 1, true; reached; nth++ {
		var page *standings.Page
		var err error
		reached, err = n.store.interrupt(func() (err error) {
			page, err = n.read(standings.View{Segments: []string{"a", "b"}, Limit: 1})
			return err
		}, nth, delayed, func() { n.peer().post(fmt.Sprint("p", nth), `"score":9999,"segments":["a","b"]`) })
		n.NoError(err)
		n.Equal(players, page.Total, "a rise before call %d", nth)
		n.False(page.Settling)
	}
}

func TestAPercentileHoldsWhileShardsEmpty(t *testing.T) {
	atEveryCall(t, `{"shards":2}`, func(n *node, interrupt interruption) {
		n.add("A:6 B:5 C:4 D:3 E:2 F:1")
		var standing *standings.Standing
		err := interrupt(func() (err error) {
			standing, err = with(n, func(b *board.Board) (*standings.Standing, error) { return n.Standings.Player(b, table(), "F", 1) })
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
