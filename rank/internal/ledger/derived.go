package ledger

import (
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// maxCarryPeriods is how many periods one op carries a change through. The rollover task does the rest.
const reach = 16

// addToCarried adds to the points that the player scored in a period. Their row there is those
// points plus a share of their row in the period before.
func (p *PlayerTx) addToCarried(slot board.Slot, t board.Tally) error {
	current := slot.Current(p.Now).Period
	frontier, begun := p.frontier(slot.Window)
	if !begun {
		frontier = board.Frontier{Done: current, Floor: -1 << 40}
	}
	if slot.Period <= frontier.Floor {
		return nil
	}
	frontier.Horizon = max(frontier.Horizon, current, slot.Period)
	p.Put(slot.Progress(), board.FrontierID, frontier.Record())

	if own := p.Get(slot.Parts(), p.ID); own != "" {
		t = p.Board.Merge(p.Board.Tally(own), t)
	}
	p.Put(slot.Parts(), p.ID, p.Board.Key(t))
	if !p.carry(slot) || !points.Fits(t.Score) {
		return p.Board.Decimals.OutOfRange("the player's total score, with its carry,")
	}
	return nil
}

// carry recomputes the player's row in a slot, and in each later period until one does not
// change. It reports whether all the scores are in range.
func (p *PlayerTx) carry(slot board.Slot) (fits bool) {
	frontier, _ := p.frontier(slot.Window)
	fits = true
	for range reach {
		if slot.Period <= frontier.Floor || slot.Period > frontier.Horizon {
			return fits
		}
		if p.State.Walk != 0 { // an erase must not leave an entry in Due for a period that it empties
			p.Put(slot.Due(), p.dueID(slot), "")
		}
		t, has := p.tally(slot.Previous())
		t.Score = slot.Share.Of(t.Score)
		has = has && t.Score != 0
		if own := p.Get(slot.Parts(), p.ID); own != "" && has {
			t = p.Board.Merge(t, p.Board.Tally(own))
		} else if own != "" {
			t, has = p.Board.Tally(own), true
		}
		fits = fits && points.Fits(t.Score)
		if !p.setRow(slot, p.derivedKey(t, has)) {
			return fits
		}
		slot = slot.Next()
	}
	p.Put(slot.Due(), p.dueID(slot), store.IntKey(slot.Period))
	p.Schedule(RolloverTask, slot.ID, p.Now)
	return fits
}

// sum recomputes the player's row in a summed window, from the source's periods before the Goal watermark.
func (p *PlayerTx) sum(slot board.Slot) {
	frontier, begun := p.frontier(slot.Window)
	if !begun {
		return
	}
	var total board.Tally
	var has bool
	scores := make([]int64, len(slot.Factors))
	for i, period := range slot.Back(frontier.Horizon, len(scores))[:len(scores)] {
		t, scored := p.tally(board.Slot{Window: slot.Source, Period: period, Segment: slot.Segment})
		if scores[i] = t.Score; scored && has {
			total.At = board.Reached(total.At, t.At)
		} else if scored {
			total.At, has = t.At, true
		}
	}
	total.Score, _ = window.Weigh(slot.Factors, scores)
	p.setRow(slot, p.derivedKey(total, has))
}

// derivedKey returns a computed row's key, with the score clamped to the valid range. A write
// that would overflow is refused, but a task has no caller to refuse.
func (p *PlayerTx) derivedKey(t board.Tally, has bool) string {
	if !has {
		return ""
	}
	t.Score = max(-points.Max, min(t.Score, points.Max))
	return p.Board.Key(t)
}

// dueID is the id of the player's row in a window's Due.
func (p *PlayerTx) dueID(slot board.Slot) string {
	return p.ID + "\x00" + slot.Segment + "\x00" + strconv.FormatInt(slot.Period, 36)
}

// DuePlayer returns the player in the id of an entry of a window's Due table.
func DuePlayer(id string) string {
	player, _, _ := strings.Cut(id, "\x00")
	return player
}

// RecomputeDue removes an entry from a window's Due table, and recomputes the row that it names.
func (p *PlayerTx) Resume(w *board.Window, id string) {
	fields := strings.Split(id, "\x00")
	period, _ := strconv.ParseInt(fields[2], 36, 64) // written by dueID
	p.Put(w.Due(), id, "")
	p.resuming = w.Kind == board.Carried
	p.Refresh(board.Slot{Window: w, Period: period, Segment: fields[1]})
}
