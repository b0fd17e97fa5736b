package rank

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A walk visits every slot in which a player may have a row: past periods
// first, oldest first and a few at a time, and then all that is current at once.
type walk struct {
	segment string // if set, no other is visited
	begin   func(*ledger.Player) error
	visit   func(*ledger.Player, board.Slot) (found bool)
	end     func(*ledger.Player) (found bool) // may change State
}

const (
	walkTries    = 8
	tablesAtOnce = 100
)

var errDisturbed = fault.Overloaded.New("the player keeps changing; try again")

// walk reports whether visit or end found anything.
func (e *Engine) walk(b *board.Board, player string, w walk) (found bool, err error) {
	var state board.State
	token := 1 + rand.Int64N(1<<48)
	err = e.Do(b, &Act{Player: player, Run: func(p *ledger.Player) error {
		p.State.Walk = token
		p.SaveState()
		if w.begin != nil {
			return w.begin(p)
		}
		return nil
	}})
	for tries := 0; err == nil && tries < walkTries; tries++ {
		if state, err = e.state(b, player); err != nil {
			break
		}
		var more bool
		more, err = e.walkOnce(b, player, state, w)
		if found = found || more; !errors.Is(err, errDisturbed) {
			return found, err
		}
		err = nil
	}
	if err == nil {
		err = errDisturbed
	}
	return found, err
}

func (e *Engine) state(b *board.Board, player string) (board.State, error) {
	answers, _, err := e.Merger.Read(b.Target(b.ShardOf(player)), store.Query{Op: store.Get, Table: board.States, ID: player})
	if err != nil {
		return board.State{}, err
	}
	return board.ParseState(answers[0].Value), nil
}

func (w *walk) segments(state board.State) []string {
	if w.segment != "" {
		return []string{w.segment}
	}
	return append([]string{""}, state.Segments...)
}

func (e *Engine) walkOnce(b *board.Board, player string, state board.State, w walk) (bool, error) {
	began := e.Now()
	var slots []board.Slot
	for _, window := range b.Windows {
		periods, err := e.periods(window, player)
		if err != nil {
			return false, err
		}
		for _, period := range periods {
			for _, segment := range w.segments(state) {
				if period != window.Current(began).Period {
					slots = append(slots, board.Slot{Window: window, Period: period, Segment: segment})
				}
			}
		}
	}
	found, acts := make([]bool, len(slots)+1), make([]*Act, len(slots))
	for i, slot := range slots {
		acts[i] = &Act{Player: player, Run: func(p *ledger.Player) error {
			found[i] = w.visit(p, slot)
			return nil
		}}
	}
	if err := e.Act(b, acts...); err != nil {
		return false, err
	}

	err := e.Do(b, &Act{Player: player, Run: func(p *ledger.Player) error {
		had := false
		for _, window := range b.Windows {
			for slot := window.Current(began); ; slot = slot.Next() {
				for _, segment := range w.segments(p.State) {
					had = w.visit(p, slot.In(segment)) || had
				}
				if slot.Period >= window.Current(p.Now).Period {
					break
				}
			}
		}
		if p.State.Walk != state.Walk {
			return errDisturbed
		}
		p.State.Walk = 0
		found[len(slots)] = w.end != nil && w.end(p) || had
		p.SaveState()
		return nil
	}})
	if err != nil {
		found = found[:len(slots)]
	}
	return slices.Contains(found, true), err
}

// periods lists, oldest first, those of a window that have players in one player's shard.
func (e *Engine) periods(w *board.Window, player string) (periods []int64, err error) {
	if !w.HasPeriods() {
		return nil, nil
	}
	for _, prefix := range w.PeriodPrefixes() {
		err = e.eachTables(w.Board, player, prefix, func(tables []string) error {
			for _, table := range tables {
				periods = append(periods, w.SlotOf(table).Period)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(periods)
	return slices.Compact(periods), nil
}

// eachTables passes on, a few at a time, the names with a prefix in a player's shard.
func (e *Engine) eachTables(b *board.Board, player, prefix string, visit func([]string) error) error {
	for query := (store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: tablesAtOnce}); ; {
		answers, _, err := e.Merger.Read(b.Target(b.ShardOf(player)), query)
		if err != nil || len(answers[0].Rows) == 0 {
			return err
		}
		var tables []string
		for _, table := range answers[0].Rows {
			tables, query.ID = append(tables, table.ID), table.ID
		}
		if err = visit(tables); err != nil || len(tables) < query.Limit {
			return err
		}
	}
}
