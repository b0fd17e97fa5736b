package board

import (
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A board that keeps every score can change its rules. Each window whose rule changes gets a new id,
// and so new tables, which a task fills from the logs. Until it has, the board's record has two sets of
// settings: its own, with the old rules, by which it is read, and the Pending ones, which admins see.

// Pending are the settings that a board will have once it has been ranked again.
type Pending struct {
	Settings  Settings          `json:"settings"`
	WindowIDs map[string]string `json:"window_ids"`
}

// Newest returns the board under the settings that were last set. They are not its own while it is being ranked again.
// A nil board has none.
func (b *Board) Newest() *Board {
	if b == nil || b.next == nil {
		return b
	}
	return b.next
}

// Filling returns the windows of Newest that the board does not have yet. Writes update them too, but nobody reads them.
func (b *Board) Filling() []*Window { return b.allWindows[min(len(b.Windows), len(b.allWindows)):] }

// AllWindows returns Windows and Filling.
func (b *Board) AllWindows() []*Window {
	if b.next == nil {
		return b.Windows
	}
	return b.allWindows
}

// FillingKey names the work of filling the windows. It is empty if there are none.
func (b *Board) FillingKey() string {
	var ids []string
	for _, w := range b.Filling() {
		ids = append(ids, w.ID)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func (b *Board) compilePending() (err error) {
	if b.Pending == nil {
		return nil
	}
	record := b.Record
	record.Settings, record.WindowIDs, record.Pending, record.Drafts = b.Pending.Settings, b.Pending.WindowIDs, nil, nil
	record.Settling = true
	if b.next, err = New(record); err != nil {
		return err
	}
	b.allWindows = slices.Clone(b.Windows)
	for _, w := range b.next.Windows {
		if w.IsFilling = b.WindowIDs[w.Name] != w.ID; w.IsFilling {
			b.allWindows = append(b.allWindows, w)
		}
	}
	return nil
}

// Rerank is Revise for new settings on a board that keeps every score. ChangesRule reports whether a feature's rule
// differs between two boards. The window called deleted, if any, may go even if it has final periods.
func (b *Board) Rerank(settings Settings, deleted string, changesRule func(before, after *Board) bool, now time.Time) (*Board, []Precondition, error) {
	record := b.Record
	record.Rev, record.Settings, record.WindowIDs, record.Pending = b.Rev+1, settings, windowIDs(b.Rev+1, settings.Windows), nil
	wanted, err := New(record)
	if err != nil {
		return nil, nil, err
	}
	for _, from := range []*Board{b.Newest(), b} { // tables that are full take the place of those that are filling
		if from.changedRule(&settings) == "" && !changesRule(from, wanted) {
			from.lendTables(wanted, record.WindowIDs)
		}
	}

	var conditions []Precondition
	specs := slices.Clone(b.Settings.Windows)
	for i, w := range b.Windows {
		if record.WindowIDs[w.Name] == w.ID {
			continue
		}
		if w.HasSeal() && w.Name != deleted {
			conditions = append(conditions, w.refuseIfFinal(now))
		}
		specs[i].Grace = nil // so that no period becomes final in the tables that are about to be replaced
	}
	if slices.ContainsFunc(settings.Windows, func(w WindowSpec) bool { return record.WindowIDs[w.Name] != b.WindowIDs[w.Name] }) {
		record.Pending = &Pending{settings, record.WindowIDs}
		record.Settings, record.WindowIDs = settings.withRulesOf(&b.Settings), b.WindowIDs
		record.Windows = specs
	}
	next, err := b.followedBy(record, now)
	return next, conditions, err
}

// ChangeOver returns the revision in which the pending settings have become the board's own.
func (b *Board) ChangeOver(now time.Time) (*Board, error) {
	record := b.Record
	record.Rev, record.Settings, record.WindowIDs, record.Pending = b.Rev+1, b.Pending.Settings, b.Pending.WindowIDs, nil
	return b.followedBy(record, now)
}

// lendTables gives the windows of next the ids of those of b that have the same rows.
func (b *Board) lendTables(next *Board, ids map[string]string) {
	for _, sums := range []bool{false, true} {
		for _, w := range next.Windows {
			old, err := b.Window(w.Name)
			if err != nil || sums != (w.Kind == Summed) || !old.sameRule(w) || sums && ids[w.Sum] != old.Source.ID {
				continue
			}
			// A window that keeps more periods than before is filled again, unless some may be final.
			if old.Keep == nil || w.Keep != nil && *w.Keep <= *old.Keep || old.HasSeal() {
				ids[w.Name] = old.ID
			}
		}
	}
}

// withRulesOf returns the settings, with those that stored rows depend on taken from old.
func (s Settings) withRulesOf(old *Settings) Settings {
	if s.Decimals != old.Decimals { // the new amounts may need the new decimals
		s.Bounds, s.Events, s.Round = old.Bounds, old.Events, old.Round
	}
	s.Order, s.Operator, s.Decimals, s.Tiebreak, s.Ties = old.Order, old.Operator, old.Decimals, old.Tiebreak, old.Ties
	s.Timezone, s.History, s.CountBest, s.MinScores = old.Timezone, old.History, old.CountBest, old.MinScores
	return s
}

// checkStillOpen refuses a record that makes a period final in a window whose tables are about to be replaced.
func (b *Board) checkStillOpen(record *Record) error {
	for _, w := range b.Windows {
		if record.Pending != nil && record.Pending.WindowIDs[w.Name] != w.ID && record.FinalBefore[w.ID] > b.FinalBefore[w.ID] {
			return fault.Overloaded.New("the board is being ranked again; try again once its settings no longer say settling")
		}
	}
	return nil
}

// refuseIfFinal returns the precondition for replacing the window's tables: none of them may be a final period's.
func (w *Window) refuseIfFinal(now time.Time) Precondition {
	condition := Precondition{
		Prefixes: w.SlotPrefixes(),
		more:     []store.Query{{Op: store.Get, Table: w.Progress(), ID: SealID}},
		Refusal: fault.Closed.New("window %q has final results, which this change would rank again or remove; "+
			"to give them up, first DELETE …/windows/%[1]s or reset the board", w.Name),
	}
	condition.applies = func(answers []store.Answer) bool {
		before := max(w.SealAt(now).Before, ParseSeal(answers[len(answers)-1].Value).Before)
		return slices.ContainsFunc(answers, func(a store.Answer) bool { return len(a.Rows) > 0 && w.SlotOf(a.Rows[0].ID).Period < before })
	}
	return condition
}
