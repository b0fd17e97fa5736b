package rank_test

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// check gives the survivors to a fresh board, each at the time at which it was first received, and compares the two.
func (m *keptModel) check() {
	m.NoError(m.RunDueTasks(ctx))
	m.Nil(m.board().Pending)
	// It has no final periods, as an edit may date a score in one.
	fresh := newIdleBoard(m.t, inMemory(), regexp.MustCompile(`"grace":"\w+"`).ReplaceAllString(m.rules, `"title":"open"`))
	for _, d := range m.deeds {
		fresh.clock.Advance(d.when.Sub(fresh.clock.Now()))
		var err error
		switch score := d.score; {
		case d.struck:
		case d.corrects != nil:
			m.NoError(fresh.settle())
			err = fresh.correct(*d.corrects, d.player, rank.Correction{Score: score.Score})
		case d.leaves != "":
			err = fresh.erase(d.player, d.leaves)
		default:
			if score.ID = ""; len(fresh.board().Tiebreak) == 0 {
				score.Tiebreak = ""
			}
			_, err = fresh.Submit(ctx, fresh.name, score)
			m.NoError(err)
		}
		if !fault.Is(err, fault.NoPlayer, fault.NoWindow, fault.NoPeriod, fault.Invalid) { // what it applied to is gone
			m.NoError(err)
		}
	}
	fresh.clock.Advance(m.clock.Now().Sub(fresh.clock.Now()))
	for player, hidden := range m.hidden {
		m.NoError(fresh.hide(player, hidden))
	}
	m.Equal(m.openTables(fresh), m.openTables(m.node), m.rules)
}

// checkRestore puts the board's scores into another board, which must then have the same scores and tables.
func (m *keptModel) checkRestore() {
	other, scores := idleNode(m.t, inMemory(), m.clock, "copy"), m.allScores()
	m.NoError(other.put(m.rules))
	m.NoError(other.Replace(ctx, other.name, func(d *rank.Draft) error { return d.Restore(ctx, slices.Concat(scores, scores[:5])...) }))
	m.Equal(m.openTables(m.node), m.openTables(other))
	want, _ := json.Marshal(scores)
	got, _ := json.Marshal(other.allScores())
	m.Equal(string(want), string(got))
}

// openTables returns a board's tables, but for the periods that are final on the model's own.
func (m *keptModel) openTables(n *node) map[string]string {
	n.NoError(n.settle())
	return n.tablesWhere(func(slot rank.Slot) bool { return !m.isFinal(slot) })
}

// tablesWhere returns the rows, ranked or not, of each segment of the recent slots that are wanted.
func (n *node) tablesWhere(wanted func(rank.Slot) bool) map[string]string {
	tables, now := map[string]string{}, n.clock.Now()
	for _, w := range n.board().Windows {
		if w.HasSeal() { // a read would wait for the task, which this node does not run
			_, err := n.Seal(ctx, w)
			n.NoError(err)
		}
		for slot, age := w.Current(now), 0; age < 12 && (age == 0 || slot.Period >= w.Oldest(now)); slot, age = slot.Previous(), age+1 {
			for _, segment := range []string{"", "eu", "us"} {
				if !wanted(slot) {
					break
				}
				view := rank.View{Table: table(w.Name, slot.Label(), segment)}
				rows := n.page(view).Entries
				if view.Unranked = w.ListsUnranked(); view.Unranked {
					rows = append(rows, n.page(view).Entries...)
				}
				text, err := json.Marshal(rows)
				n.NoError(err)
				tables[fmt.Sprint(w.Name, "/", slot.Label(), "/", segment)] = string(text)
			}
			if !w.HasPeriods() {
				break
			}
		}
	}
	return tables
}
