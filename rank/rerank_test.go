package rank_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/ranktest"
)

func TestChangingTheRules(t *testing.T) {
	scenarios{
		"decimals": {keeping(), func(n *node) {
			n.post("A", `"score":3,"id":"a"`)
			n.NoError(n.put(`{"decimals":1}`))
			n.True(n.post("A", `"score":3,"id":"a"`).Duplicate)
			n.add("A:0.5")
			n.shows("1.A:3.5")
			n.NoError(n.put(`{"decimals":0}`))
			n.shows("1.A:4")
			n.NoError(n.put(`{"decimals":2}`))
			n.shows("1.A:3.5")
		}},
		"an added window fills from the past, and new events reprice nothing": {keeping(`"events":{"win":3}`), func(n *node) {
			n.post("A", `"event":"win","id":"a",`+n.ago(day))
			before := n.board().Windows[0].ID
			n.NoError(n.put(`{"events":{"win":5},` + threeWindows + `}`))
			n.shows("1.A:3", "daily", "previous")
			n.Equal(before, n.board().Windows[0].ID)
			n.True(n.post("A", `"event":"win","id":"a"`).Duplicate)
		}},
		"a total that no longer fits is held at the limit": {keeping(), func(n *node) {
			n.add("A:" + most + " B:1")
			n.NoError(n.put(`{"decimals":1}`))
			n.shows("1.A:900719925474099.1 2.B:1")
		}},
		"a final period is not ranked again": {keeping(`"windows":[{"name":"all"},{"name":"daily","every":"day","grace":"0s"}]`), func(n *node) {
			n.add("A:1 A:2")
			n.NoError(n.put(`{"operator":"best"}`))
			n.clock.Advance(day)
			for _, change := range []string{`{"operator":"add"}`, `{"windows":[{"name":"all"}]}`, `{"timezone":"Asia/Tokyo"}`} {
				n.fails(n.put(change), fault.Closed, "final")
			}
			n.NoError(n.put(`{"title":"Cup","windows":[{"name":"all"},{"name":"daily","every":"day","grace":"1h"},{"name":"w","every":"week"}]}`))
			n.shows("1.A:2", "w")
			n.NoError(n.DeleteWindow(ctx, n.name, "daily"))
			n.NoError(n.put(`{"operator":"add"}`))
			n.shows("1.A:3")
			n.fails(n.put(`{"shards":2}`), fault.HasScores, "shards")
		}},
		"a large board settles in the background": {keeping(`"shards":2`), func(n *node) {
			n.postMany("", 5001, func(s *rank.Score) { s.Player = rank.ID(fmt.Sprint("p", len(s.ID), s.ID[len(s.ID)-2:])) })
			settings, _, err := n.PutBoard(ctx, n.name, ranktest.JSON(`{"operator":"best"}`))
			n.NoError(err)
			n.True(settings.Settling)
			n.Eventually(func() bool {
				b, err := n.LoadBoard(ctx, n.name)
				return err == nil && b.Pending == nil
			}, waitLimit, 5*time.Millisecond)
			n.Equal(rank.Number("5001"), n.page(rank.View{}).Entries[0].Score)
		}},
	}.runOnTwo(t)
}

func TestWhileABoardSettles(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), keeping(`"windows":[{"name":"all"},{"name":"daily","every":"day","grace":"0s"}]`))
	n.add("A:1 A:2")
	n.NoError(n.PutWithoutHurry(ctx, n.name, `{"operator":"best","decimals":1,"bounds":{"max":9.5},"public":true}`))
	settings := n.board().Newest().Settings
	n.Equal([]any{true, rank.OperatorBest, true}, []any{settings.Settling, settings.Operator, n.board().Public})

	n.refuses("B", `"score":10`, fault.Invalid, "bounds.max")
	n.add("B:2.5")
	n.shows("1.A:3 1.B:3")
	n.clock.Advance(day)
	n.refuses("B", `"score":1,`+n.ago(day), fault.Closed, "final")
	n.False(n.page(rank.View{Table: table("daily", "previous")}).Final, "it is about to be ranked again")

	n.NoError(n.PutWithoutHurry(ctx, n.name, `{"order":"asc","settling":false}`))
	n.NoError(n.RunDueTasks(ctx))
	n.shows("1.A:1 2.B:2.5")
	n.True(n.page(rank.View{Table: table("daily", "previous")}).Final)
	b := n.board()
	n.False(b.Newest().Settling)
	n.Len(n.tables(b, board.WindowPrefix), len(n.tables(b, b.Windows[0].Prefix()))+len(n.tables(b, b.Windows[1].Prefix())), "the old tables are dropped")
}

func TestABoardCanStopKeepingEveryScore(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), keeping())
	n.postMany("A", 40, nil)
	n.NoError(n.put(`{"history":0,"operator":"best"}`))
	n.NoError(n.RunDueTasks(ctx))
	n.shows("1.A:40")
	n.Len(n.tables(n.board(), ""), 1)
}

func TestEveryPlayerOfALargeBoardIsRankedAgain(t *testing.T) {
	t.Parallel()
	const players = 7000 // more than one step of the task
	n, next := newIdleBoard(t, inMemory(), keeping()), 0
	n.postMany("", players, func(score *rank.Score) {
		next++
		score.Player, score.ID = rank.ID(fmt.Sprint("p", next)), ""
	})
	n.NoError(n.PutWithoutHurry(ctx, n.name, `{"order":"asc"}`))
	n.NoError(n.RunDueTasks(ctx))
	page := n.page(rank.View{})
	n.Equal([]any{players, "p1"}, []any{page.Total, page.Entries[0].Player})
}
