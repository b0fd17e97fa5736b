package rank

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A walk visits every slot in which a player may have a row: past periods
// first, oldest first and a few at a time, and then all that is current at once.
// Whatever it does not erase it moves to the right twin, so that any walk
// finishes one that is under way or was given up.
type walk struct {
	begin  func(*ledger.Player) error
	erases func(board.Slot) bool
	end    func(*ledger.Player) (found bool) // may change State
}

const (
	walkTries    = 8
	tablesAtOnce = 100
	slotsAtOnce  = 2000 // more than a player has in one period
)

var errDisturbed = fault.Overloaded.New("the player keeps changing; try again")

// walk reports whether it erased anything, or end found anything.
func (e *Engine) walk(b *board.Board, player string, w walk) (found bool, err error) {
	for try := range walkTries {
		var state board.State
		token := 1 + rand.Int64N(1<<48)
		err = e.Do(b, &Act{Player: player, Run: func(p *ledger.Player) error {
			// A later try joins any other walk, or the two would disturb each other for ever.
			if try == 0 || p.State.Walk == 0 {
				p.State.Walk = token
				p.SaveState()
			}
			var err error
			if try == 0 && w.begin != nil {
				err = w.begin(p)
			}
			state = p.State
			return err
		}})
		if err != nil {
			return found, err
		}
		var more bool
		more, err = e.walkOnce(b, player, state, w)
		if found = found || more; !errors.Is(err, errDisturbed) {
			break
		}
	}
	return found, err
}

func (w *walk) visit(p *ledger.Player, slot board.Slot) (erased bool) {
	if w.erases != nil && w.erases(slot) {
		return p.Erase(slot)
	}
	p.Move(slot)
	return false
}

// slotsOf returns a player's slots in one period, from the whole board's.
func slotsOf(state board.State, whole board.Slot) []board.Slot {
	slots := []board.Slot{whole}
	for _, segment := range state.Segments {
		slots = append(slots, whole.In(segment))
	}
	return slots
}

func (e *Engine) walkOnce(b *board.Board, player string, state board.State, w walk) (bool, error) {
	began := e.Now()
	past, err := e.walkPast(b, player, state, w, began)
	if err != nil {
		return false, err
	}
	var found bool
	err = e.Do(b, &Act{Player: player, Run: func(p *ledger.Player) error {
		had := false
		for _, window := range b.Windows {
			for whole := window.Current(began); ; whole = whole.Next() {
				for _, slot := range slotsOf(p.State, whole) {
					had = w.visit(p, slot) || had
				}
				if whole.Period >= window.Current(p.Now).Period {
					break
				}
			}
		}
		if p.State.Walk != state.Walk {
			return errDisturbed
		}
		p.State.Walk = 0
		found = w.end != nil && w.end(p) || had
		p.SaveState()
		return nil
	}})
	return past || found && err == nil, err
}

// walkPast visits the periods that are not current. Meanwhile a job may carry the player's rows
// into periods that had no table, so an erase goes round again while those keep appearing.
func (e *Engine) walkPast(b *board.Board, player string, state board.State, w walk, now time.Time) (found bool, err error) {
	visited := map[*board.Window][]int64{}
	for round := range walkTries {
		news := false
		for _, window := range b.Windows {
			if round > 0 && (w.erases == nil || window.Kind != board.Carried) {
				continue
			}
			periods, err := e.periods(window, player, state.Hidden, now)
			if err != nil {
				return found, err
			}
			if slices.Equal(periods, visited[window]) {
				continue
			}
			visited[window], news = periods, true
			for some := range slices.Chunk(periods, slotsAtOnce/(1+len(state.Segments))) {
				erased, err := e.visitPeriods(window, some, player, state, w)
				if err != nil {
					return found, err
				}
				found = found || erased
			}
		}
		if !news {
			break
		}
	}
	return found, nil
}

// visitPeriods reports whether it erased anything.
func (e *Engine) visitPeriods(window *board.Window, periods []int64, player string, state board.State, w walk) (bool, error) {
	var acts []*Act
	var erased []bool
	for _, period := range periods {
		for _, slot := range slotsOf(state, board.Slot{Window: window, Period: period}) {
			i := len(acts)
			erased, acts = append(erased, false), append(acts, &Act{Player: player, Run: func(p *ledger.Player) error {
				erased[i] = w.visit(p, slot)
				return nil
			}})
		}
	}
	err := e.Act(window.Board, acts...)
	return slices.Contains(erased, true), err
}

// periods lists, oldest first, those of a window that have any table in one
// player's shard, but for the current one. A carry or a drop can leave a segment's
// table and no other, and a carry may be due in the period after a table.
func (e *Engine) periods(w *board.Window, player string, hidden bool, now time.Time) (periods []int64, err error) {
	if !w.HasPeriods() {
		return nil, nil
	}
	// Rows may move meanwhile, so the twins that they leave are listed first.
	prefixes, current := w.SlotPrefixes(), w.Current(now).Period
	if !hidden {
		slices.Reverse(prefixes)
	}
	for _, prefix := range prefixes {
		query := store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: tablesAtOnce}
		for more := true; more; {
			answers, _, err := e.Merger.Read(w.Board.Target(w.Board.ShardOf(player)), query)
			if err != nil {
				return nil, err
			}
			for _, table := range answers[0].Rows {
				slot := w.SlotOf(table.ID)
				periods, query.ID = append(periods, slot.Period), w.PastSegments(table.ID)
				if w.Kind == board.Carried && slot.Period < current {
					periods = append(periods, slot.Next().Period)
				}
			}
			more = len(answers[0].Rows) == query.Limit
		}
	}
	slices.Sort(periods)
	return slices.DeleteFunc(slices.Compact(periods), func(period int64) bool { return period == current }), nil
}
