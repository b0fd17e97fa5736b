package results

import (
	"reflect"

	"github.com/rankcast/rankcast/rank"
)

// maxFormer is how many earlier terms a window remembers. They matter only until their periods are recorded.
const maxFormer = 4

// terms are the settings by which a period's results are worked out: those in force when it became final.
type terms struct {
	Prizes []Prize  `json:"prizes,omitempty"`
	Groups string   `json:"groups,omitzero"` // the name of the set, if the window has groups
	Tiers  []string `json:"tiers,omitempty"`
}

// A history is what a board's record remembers of each window that can be sealed, by its ID.
type history map[string]windowHistory

// A windowHistory has Unix seconds, each of which covers the periods that start before it.
type windowHistory struct {
	Gone   int64         `json:"gone,omitzero"`  // were final before a reset or a replace, and so have no results
	Quiet  int64         `json:"quiet,omitzero"` // were final before the upgrade from 0.1.0, and so send no event
	Former []formerTerms `json:"former,omitempty"`
}

type formerTerms struct {
	Before int64 `json:"before"`
	Terms  terms `json:"terms"`
}

var historyState = rank.State[history]{Name: "results"}

type historyKey struct{}

// historyOf reports false for a window that release 0.1.0 stored, until its board's next revision.
func historyOf(w *rank.Window) (windowHistory, bool) {
	all := rank.Cached(w.Board, historyKey{}, historyState.Of)
	if all == nil {
		return windowHistory{}, false
	}
	own, known := (*all)[w.ID]
	return own, known
}

func (f *Feature) tiers(s *rank.Settings, window string) []string {
	if f.grouping == nil {
		return nil
	}
	return f.grouping.Tiers(s, window)
}

func (f *Feature) currentTerms(w *rank.Window) terms {
	t := terms{Prizes: prizesSetting.Of(w), Tiers: f.tiers(&w.Board.Settings, w.Name)}
	if t.Tiers != nil {
		t.Groups = f.grouping.SetName(w)
	}
	return t
}

func (f *Feature) termsOf(slot rank.Slot) terms {
	past, _ := historyOf(slot.Window)
	for _, former := range past.Former {
		if slot.Period < former.Before {
			return former.Terms
		}
	}
	return f.currentTerms(slot.Window)
}

func (f *Feature) nextHistory(before, after *rank.Board) *history {
	next := history{}
	for _, w := range after.Windows {
		if w.CanBeFinal() && w.HasSeal() {
			next[w.ID] = f.nextWindowHistory(before, w)
		}
	}
	if len(next) == 0 {
		return nil
	}
	return &next
}

func (f *Feature) nextWindowHistory(before *rank.Board, w *rank.Window) windowHistory {
	now := f.host.Now()
	if before == nil {
		return windowHistory{}
	}
	if before.Generation != w.Board.Generation {
		return windowHistory{Gone: w.SealAt(now).Before}
	}
	old := windowByID(before.Windows, w.ID)
	if old == nil {
		return windowHistory{}
	}
	past, known := historyOf(old)
	final, n := old.SealAt(now).Before, len(past.Former)
	if !known {
		past.Quiet = final
	}
	if was := f.currentTerms(old); final > 0 && (n == 0 || past.Former[n-1].Before < final) && !reflect.DeepEqual(was, f.currentTerms(w)) {
		past.Former = append(past.Former[max(0, n+1-maxFormer):n:n], formerTerms{final, was})
	}
	return past
}

// frozenFrom returns the start of the first period that a shard does not know to be recorded.
func frozenFrom(p *rank.PlayerTx, w *rank.Window) int64 {
	past, _ := historyOf(w)
	return max(parseMark(p.Get(progress(w), markID)), past.Gone, w.Oldest(p.Now))
}
