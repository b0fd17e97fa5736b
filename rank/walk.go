package rank

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A walk visits every slot in which a player may have a row, a few at a time:
// past periods first, oldest first, and then all that is current, the whole board last.
// Whatever it does not erase it moves to the right twin, so that any walk
// finishes one that is under way or was given up.
type walk struct {
	begin  func(*ledger.PlayerTx) error
	erases func(segment string) bool // the whole board is ""

	before []func(context.Context, *board.Board, string) (found bool, err error) // just before the last act
	end    []func(*ledger.PlayerTx) (found bool, err error)                      // in it; may change State
}

const (
	walkTries    = 8
	tablesAtOnce = 100
	slotsAtOnce  = 2000 // more than a player has in one period
	cellsInSlot  = 6    // about how many a visit touches, besides the sources of a sum
)

// ErrPlayerChanged makes a walk start again, a few times.
var ErrPlayerChanged = fault.Overloaded.New("the player keeps changing; try again")

// walk reports whether it erased anything, or before or end found anything.
func (h *Host) walk(ctx context.Context, b *board.Board, player string, w walk) (found bool, err error) {
	for try := range walkTries {
		var state board.PlayerState
		token := 1 + rand.Int64N(1<<48)
		err = h.Do(ctx, b, &PlayerOp{Player: player, Run: func(p *ledger.PlayerTx) error {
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
		more, err = h.walkOnce(ctx, b, player, state, w)
		if found = found || more; !errors.Is(err, ErrPlayerChanged) {
			break
		}
	}
	return found, err
}

func (w *walk) leaves(segment string) bool { return w.erases != nil && w.erases(segment) }

func (w *walk) visit(p *ledger.PlayerTx, slot board.Slot) (erased bool) {
	if w.leaves(slot.Segment) {
		return p.Erase(slot)
	}
	p.Move(slot)
	return false
}

// slotsOf returns a player's slots in one period, from the whole board's.
func slotsOf(state board.PlayerState, whole board.Slot) []board.Slot {
	slots := []board.Slot{whole}
	for _, segment := range state.Segments {
		slots = append(slots, whole.In(segment))
	}
	return slots
}

func (h *Host) walkOnce(ctx context.Context, b *board.Board, player string, state board.PlayerState, w walk) (found bool, err error) {
	began := h.now()
	if found, err = h.walkPast(ctx, b, player, state, w, began); err != nil {
		return false, err
	}
	var early []string // segments that the last act has no room for
	if room := segmentsAtOnce(b); len(state.Segments) >= room {
		early = state.Segments
		for some := range slices.Chunk(early, room) {
			erased, err := h.step(ctx, b, player, state.Walk, func(p *ledger.PlayerTx) (bool, error) { return w.visitCurrent(p, some, began), nil })
			if found = found || erased; err != nil {
				return found, err
			}
		}
	}
	for _, before := range w.before {
		more, err := before(ctx, b, player)
		if found = found || more; err != nil {
			return found, err
		}
	}
	more, err := h.step(ctx, b, player, state.Walk, func(p *ledger.PlayerTx) (bool, error) { return w.finish(p, early, began) })
	return found || more, err
}

// segmentsAtOnce is how many segments' current slots fit in one commit.
func segmentsAtOnce(b *board.Board) int {
	cells := 0
	for _, window := range b.Windows {
		cells += cellsInSlot + 2*len(window.Factors)
	}
	return max(1, batch.MaxCells/cells)
}

// step changes a player, unless their walk has been disturbed. It fills a batch,
// so that no write comes between what it asks and what it puts but another node's.
func (h *Host) step(ctx context.Context, b *board.Board, player string, token int64, run func(*ledger.PlayerTx) (bool, error)) (bool, error) {
	found, now := false, h.Stamp()
	op := &batch.Op{Cells: batch.MaxCells, Run: func(tx *batch.Tx) (err error) {
		p := h.ledger.Open(tx, b, player, now)
		if p.State.Walk != token {
			return ErrPlayerChanged
		}
		found, err = run(p)
		p.SaveState()
		return err
	}}
	err := h.Shard(b, b.ShardOf(player)).Write(ctx, op)
	err = cmp.Or(err, op.Err)
	return found && err == nil, err
}

// visitCurrent visits some segments in all that has been current since a time,
// and takes the player out of those that it erases.
func (w *walk) visitCurrent(p *ledger.PlayerTx, segments []string, since time.Time) (erased bool) {
	for _, window := range p.Board.Windows {
		for whole := window.Current(since); ; whole = whole.Next() {
			for _, segment := range segments {
				erased = w.visit(p, whole.In(segment)) || erased
			}
			if whole.Period >= window.Current(p.Now).Period {
				break
			}
		}
	}
	before := len(p.State.Segments)
	p.State.Segments = slices.DeleteFunc(p.State.Segments, func(s string) bool { return w.leaves(s) && slices.Contains(segments, s) })
	return erased || len(p.State.Segments) < before
}

// finish is the last act. A segment that was moved early stays right, whatever is
// written there. One that was erased early is in State only if a score has put it back.
func (w *walk) finish(p *ledger.PlayerTx, early []string, since time.Time) (found bool, err error) {
	left := slices.DeleteFunc(slices.Clone(p.State.Segments), func(s string) bool { return !w.leaves(s) && slices.Contains(early, s) })
	found = w.visitCurrent(p, append(left, ""), since)
	p.State.Walk = 0
	for _, end := range w.end {
		more, err := end(p)
		if found = found || more; err != nil {
			return false, err
		}
	}
	return found, nil
}

// walkPast visits the periods that are not current. Meanwhile a job may carry the player's rows
// into periods that had no table, so an erase goes round again while those keep appearing.
func (h *Host) walkPast(ctx context.Context, b *board.Board, player string, state board.PlayerState, w walk, now time.Time) (found bool, err error) {
	visited := map[*board.Window][]int64{}
	for round := range walkTries {
		news := false
		for _, window := range b.Windows {
			if round > 0 && (w.erases == nil || window.Kind != board.Carried) {
				continue
			}
			periods, err := h.periods(ctx, window, player, state.Hidden, now)
			if err != nil {
				return found, err
			}
			if slices.Equal(periods, visited[window]) {
				continue
			}
			visited[window], news = periods, true
			for some := range slices.Chunk(periods, slotsAtOnce/(1+len(state.Segments))) {
				erased, err := h.visitPeriods(ctx, b, window, some, player, state, w)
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
func (h *Host) visitPeriods(ctx context.Context, b *board.Board, window *board.Window, periods []int64, player string, state board.PlayerState, w walk) (bool, error) {
	var acts []*PlayerOp
	var erased []bool
	for _, period := range periods {
		for _, slot := range slotsOf(state, board.Slot{Window: window, Period: period}) {
			i := len(acts)
			erased, acts = append(erased, false), append(acts, &PlayerOp{Player: player, Run: func(p *ledger.PlayerTx) error {
				erased[i] = w.visit(p, slot)
				return nil
			}})
		}
	}
	err := h.DoAll(ctx, b, acts...)
	return slices.Contains(erased, true), err
}

// periods lists, oldest first, those of a window that have any table in one
// player's shard, but for the current one. A carry or a drop can leave a segment's
// table and no other, and a carry may be due in the period after a table.
func (h *Host) periods(ctx context.Context, w *board.Window, player string, hidden bool, now time.Time) (periods []int64, err error) {
	if !w.HasPeriods() {
		return nil, nil
	}
	// Rows may move meanwhile, so the twins that they leave are listed first.
	prefixes, current := w.SlotPrefixes(), w.Current(now).Period
	if !hidden {
		slices.Reverse(prefixes)
	}
	read := func(queries ...store.Query) ([]store.Answer, error) {
		if last := queries[0].ID; last != "" {
			queries[0].ID = w.PastSegments(last) // one table is enough to show that a period exists
		}
		answers, _, err := h.Shard(w.Board, w.Board.ShardOf(player)).ReadOrStale(ctx, queries...)
		return answers, err
	}
	for _, prefix := range prefixes {
		for tables, err := range batch.Pages(store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: tablesAtOnce}, read) {
			if err != nil {
				return nil, err
			}
			for _, table := range tables {
				slot := w.SlotOf(table.ID)
				if periods = append(periods, slot.Period); w.Kind == board.Carried && slot.Period < current {
					periods = append(periods, slot.Next().Period)
				}
			}
		}
	}
	slices.Sort(periods)
	return slices.DeleteFunc(slices.Compact(periods), func(period int64) bool { return period == current }), nil
}
