package audit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// readAll reads every page.
func readAll(t *testing.T, log *audit.Feature, board string) []audit.Entry {
	t.Helper()
	entries := []audit.Entry{}
	for filter := (audit.Filter{Board: board, Limit: 70}); ; {
		page, err := log.Read(t.Context(), filter)
		require.NoError(t, err)
		if entries, filter.After = append(entries, page.Entries...), page.Next; page.Next == "" {
			return entries
		}
	}
}

func TestTheLogAgreesWithAList(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		ctx, clock, random := t.Context(), ranktest.NewClock(t, "2026-01-01T00:00:00Z"), rand.New(rand.NewPCG(3, 4))
		logs := []*audit.Feature{audit.New(), audit.New()}
		node := ranktest.NewNode(site(), rank.Options{Now: clock.Now}, logs[0])
		ranktest.NewNode(site(), rank.Options{Now: clock.Now}, logs[1])
		node.NewBoard(t, "a", `{}`)
		boards, players := []audit.Nullable{"", "a", "a", "ab", "b"}, []audit.Nullable{"", "ann", "ann", "ann/a"}

		model := []audit.Entry{} // newest first
		check := func() {
			t.Helper()
			require.Equal(t, model, readAll(t, logs[1], ""))
			require.Equal(t, slices.DeleteFunc(slices.Clone(model), func(e audit.Entry) bool { return e.Board != "a" }), readAll(t, logs[0], "a"))
		}
		forget := func(player audit.Nullable, boards ...string) {
			for i, e := range model {
				if e.Player == player && rank.Patterns(boards).Match(string(e.Board)) {
					model[i].Player, model[i].Details = "", nil
				}
			}
			check()
		}

		for i := range 600 {
			if i == 300 {
				clock.Advance(30 * 24 * time.Hour)
			}
			e := audit.Entry{
				At: clock.Now().UTC(), Key: "crm", Action: fmt.Sprint("change ", i), Details: map[string]string{"id": "s1"},
				Board: boards[random.IntN(len(boards))], Player: players[random.IntN(len(players))],
			}
			id, err := logs[i%2].Record(ctx, e, false)
			require.NoError(t, err)
			switch random.IntN(20) {
			case 0:
				require.NoError(t, logs[0].Cancel(ctx, id))
				continue
			case 1:
				require.NoError(t, logs[0].MarkUnconfirmed(ctx, id))
				e.Unconfirmed = true
			}
			model = slices.Insert(model, 0, e)
		}
		check()

		require.True(t, rank.HasCode(node.Erase(ctx, "a", "ann", ""), rank.CodeNoPlayer), "the board has forgotten them, and the log has not")
		forget("ann", "a")
		require.NoError(t, logs[0].Forget(ctx, "ann/a", rank.Patterns{"a*"}))
		forget("ann/a", "a*")

		for _, days := range []int{59, 2, 30} {
			clock.Advance(time.Duration(days) * 24 * time.Hour)
			require.NoError(t, node.RunDueTasks(ctx))
			model = slices.DeleteFunc(model, func(e audit.Entry) bool { return clock.Now().Sub(e.At) > audit.Retention })
			check()
		}
		require.Empty(t, model)
		tables, err := node.Host.OwnShard("audit").Tables(ctx, "")
		require.NoError(t, err)
		require.Equal(t, []string{"audit/counters"}, tables)

		// An entry expires even if the log was empty before it.
		_, err = logs[1].Record(ctx, audit.Entry{Action: "late"}, false)
		require.NoError(t, err)
		clock.Advance(audit.Retention + time.Hour)
		require.NoError(t, node.RunDueTasks(ctx))
		check()
	})
}
