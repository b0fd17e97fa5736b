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

// A walk hides, shows or erases a player by visiting every slot in which they may have a row, a
// few in each commit: past periods first, oldest first, then the current slots, with the whole
// board's last. The rows that they have as a team's member go before the slots of their own.
// It moves each row that it does not erase to the visible or the hidden table, as the player's
// state says. So any walk also completes one that is in progress or was abandoned.
type walk struct {
	begin  func(*ledger.PlayerTx) error
	erases func(segment string) bool // the whole board is ""

	before []func(context.Context, *board.Board, string) (found bool, err error) // just before the last op
	end    []func(*ledger.PlayerTx) (found bool, err error)                      // in the last op; may change State
}

const (
	walkTries    = 8
	tablesAtOnce = 100
	slotsAtOnce  = 2000 // more than a player has in one period
	cellsInSlot  = 6    // about how many a visit touches, besides the sources of a sum
)

// ErrPlayerChanged restarts an erase, or the hiding or showing of a player. After a few restarts the caller gets it.
var ErrPlayerChanged = fault.Overloaded.New("the player keeps changing; try again")

// walk runs w, and reports whether it erased anything or any of its hooks found anything.
func (h *Host) walk(ctx context.Context, b *board.Board, player string, w walk) (found bool, err error) {
	err = h.whenThawed(func() error {
		more, err := h.walkUntilDone(ctx, b, player, w)
		found = found || more
		return err
	})
	return found, err
}

// walkUntilDone starts the walk again each time that a write changes its token.
func (h *Host) walkUntilDone(ctx context.Context, b *board.Board, player string, w walk) (found bool, err error) {
	for try := range walkTries {
		var state board.PlayerState
		token := 1 + rand.Int64N(1<<48)
		err = h.Do(ctx, b, &PlayerOp{Player: player, Run: func(p *ledger.PlayerTx) error {
			// A retry adopts the token of any other walk. Otherwise the two would restart each other for ever.
			if try == 0 || p.State.WalkToken == 0 {
				p.State.WalkToken = token
				ledger.SaveState(p)
			}
			var err error
			if try == 0 && w.begin != nil {
				err = w.begin(p)
			}
			state = p.State
			return cmp.Or(err, h.checkRecent(p, w.changes))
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

func (w *walk) erasesSegment(segment string) bool { return w.erases != nil && w.erases(segment) }

func (w *walk) visit(p *ledger.PlayerTx, slot board.Slot) (erased bool) {
	if w.erasesSegment(slot.Segment) {
		return ledger.EraseRow(p, slot)
	}
	ledger.MoveRow(p, slot)
	return false
}

// slotsOf returns the whole board's slot, and the same slot in each of a player's segments.
func slotsOf(state board.PlayerState, whole board.Slot) []board.Slot {
	slots := []board.Slot{whole}
	for _, segment := range state.Segments {
		slots = append(slots, whole.In(segment))
	}
	return slots
}

func currentSlots(b *board.Board, state board.PlayerState, now time.Time) (slots []board.Slot) {
	for _, window := range b.AllWindows() {
		slots = append(slots, slotsOf(state, window.Current(now))...)
	}
	return slots
}

func (h *Host) walkOnce(ctx context.Context, b *board.Board, player string, state board.PlayerState, w walk) (found bool, err error) {
	began := h.now()
	if found, err = h.walkPast(ctx, b, player, state, w, began); err != nil {
		return false, err
	}
	if err = h.walkMembers(ctx, b, player, currentSlots(b, state, began), w); err != nil {
		return found, err
	}
	var early []string // segments that the last op has no room for
	if room := segmentsAtOnce(b); len(state.Segments) >= room {
		early = state.Segments
		for some := range slices.Chunk(early, room) {
			erased, err := h.walkStep(ctx, b, player, state.WalkToken, func(p *ledger.PlayerTx) (bool, error) { return w.visitCurrent(p, some, began), nil })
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
	more, err := h.walkStep(ctx, b, player, state.WalkToken, func(p *ledger.PlayerTx) (bool, error) {
		if err := h.checkRecent(p, w.changes); err != nil {
			return false, err
		}
		return w.finish(p, early, began)
	})
	return found || more, err
}

// segmentsAtOnce is how many segments' current slots fit in one commit.
func segmentsAtOnce(b *board.Board) int {
	cells := 0
	for _, window := range b.AllWindows() {
		cells += cellsInSlot + 2*len(window.Factors)
	}
	return max(1, batch.MaxCells/cells)
}

// walkStep runs one op of a walk, unless the walk's token has changed. The op takes a whole
// batch, so that none of this node's writes comes between its queries and its changes.
func (h *Host) walkStep(ctx context.Context, b *board.Board, player string, token int64, run func(*ledger.PlayerTx) (bool, error)) (bool, error) {
	found, now := false, h.Stamp()
	op := &batch.Op{Cells: batch.MaxCells, Run: func(tx *batch.Tx) (err error) {
		p := h.ledger.Open(tx, b, player, now)
		if p.State.WalkToken != token {
			return ErrPlayerChanged
		}
		found, err = run(p)
		ledger.SaveState(p)
		return err
	}}
	err := h.Shard(b, b.ShardOf(player)).Write(ctx, op)
	err = cmp.Or(err, op.Err)
	return found && err == nil, err
}

// visitCurrent visits some segments in every slot that has been current since a time. It removes
// the segments that it erases from the player's state.
func (w *walk) visitCurrent(p *ledger.PlayerTx, segments []string, since time.Time) (erased bool) {
	for _, window := range p.Board.AllWindows() {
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
	p.State.Segments = slices.DeleteFunc(p.State.Segments, func(s string) bool { return w.erasesSegment(s) && slices.Contains(segments, s) })
	return erased || len(p.State.Segments) < before
}

// finish is the walk's last op. It skips the segments that were moved early, because later writes keep them correct.
// A segment that was erased early is in State only if a new score has put it back, and is then erased again.
func (w *walk) finish(p *ledger.PlayerTx, early []string, since time.Time) (found bool, err error) {
	left := slices.DeleteFunc(slices.Clone(p.State.Segments), func(s string) bool { return !w.erasesSegment(s) && slices.Contains(early, s) })
	found = w.visitCurrent(p, append(left, ""), since)
	p.State.WalkToken = 0
	for _, end := range w.end {
		more, err := end(p)
		if found = found || more; err != nil {
			return false, err
		}
	}
	return found, nil
}

// walkPast visits the periods that are not current. Meanwhile the rollover task may carry the
// player's rows into periods that had no table, so an erase repeats until no new period appears.
func (h *Host) walkPast(ctx context.Context, b *board.Board, player string, state board.PlayerState, w walk, now time.Time) (found bool, err error) {
	visited := map[*board.Window][]int64{}
	for round := range walkTries {
		foundNew := false
		for _, window := range b.AllWindows() {
			if round > 0 && (w.erases == nil || window.Kind != board.Carried) {
				continue
			}
			periods, err := h.storedPeriods(ctx, window, player, state.Hidden, now)
			if err != nil {
				return found, err
			}
			if slices.Equal(periods, visited[window]) {
				continue
			}
			visited[window], foundNew = periods, true
			for some := range slices.Chunk(periods, slotsAtOnce/(1+len(state.Segments))) {
				erased, err := h.visitPeriods(ctx, b, window, some, player, state, w)
				if err != nil {
					return found, err
				}
				found = found || erased
			}
		}
		if !foundNew {
			break
		}
	}
	return found, nil
}

// visitPeriods reports whether it erased anything.
func (h *Host) visitPeriods(ctx context.Context, b *board.Board, window *board.Window, periods []int64, player string, state board.PlayerState, w walk) (bool, error) {
	var slots []board.Slot
	for _, period := range periods {
		slots = append(slots, slotsOf(state, board.Slot{Window: window, Period: period})...)
	}
	if err := h.walkMembers(ctx, b, player, slots, w); err != nil {
		return false, err
	}
	return h.visitEach(ctx, b, player, slots, w)
}

// visitEach visits each slot in an op of its own, and reports whether it erased anything.
func (h *Host) visitEach(ctx context.Context, b *board.Board, player string, slots []board.Slot, w walk) (bool, error) {
	ops, erased := make([]*PlayerOp, len(slots)), make([]bool, len(slots))
	for i, slot := range slots {
		ops[i] = &PlayerOp{Player: player, Run: func(p *ledger.PlayerTx) error {
			err := h.checkFrozen(p, slot, w.changes)
			erased[i] = err == nil && w.visit(p, slot)
			return err
		}}
		if slot.Team != "" {
			ops[i].cells = ledger.CellsOfMember
		}
	}
	err := h.DoAll(ctx, b, ops...)
	for _, op := range ops {
		err = cmp.Or(err, op.Err)
	}
	return slices.Contains(erased, true), err
}

// storedPeriods returns, oldest first, the periods of a window that have any table in a player's
// shard, except the current one. It lists every kind of table, because a carry or a drop can leave
// only a segment's. In a carried window it adds the period after each, where a carry may be due.
func (h *Host) storedPeriods(ctx context.Context, w *board.Window, player string, hidden bool, now time.Time) (periods []int64, err error) {
	if !w.HasPeriods() {
		return nil, nil
	}
	// Rows may move between visible and hidden tables meanwhile, so the tables that they leave are listed first.
	prefixes, current := w.SlotPrefixes(), w.Current(now).Period
	if !hidden {
		slices.Reverse(prefixes)
	}
	read := func(queries ...store.Query) ([]store.Answer, error) {
		if last := queries[0].ID; last != "" {
			queries[0].ID = w.AfterSegments(last) // one table is enough to show that a period exists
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
