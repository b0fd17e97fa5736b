package ledger

import (
	"math"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// ErrSettling refuses a correction of a row whose carry may not have been computed yet.
var ErrSettling = fault.Overloaded.New("the window is settling, so the score there is not yet known; try again")

// Correct sets the player's score in one slot, and the tie-break unless that is nil. The row
// keeps the time at which it was reached, and so the player keeps their place in a tie.
func Correct(p *PlayerTx, slot board.Slot, units int64, tiebreak *board.TiebreakUnits) error {
	if slot.Kind == board.Summed {
		return fault.Invalid.New("window %q is a sum; correct its source, window %q, in the period that is wrong", slot.Name, slot.Sum)
	}
	if slot.Kind == board.Carried && !slot.Settled(p.AskAll(slot.ProgressQueries()), p.Now) {
		return ErrSettling
	}
	old, has := p.rowToCorrect(slot)
	if !has || slot.HasPeriods() && !p.touchPeriod(slot) {
		return fault.NoPlayer.New("player %.64q has no score there to correct", p.ID)
	}
	t := old
	if t.Score = units; tiebreak != nil {
		t.Tiebreak = *tiebreak
	}
	p.addHistory(t, HistoryEntry{At: p.Now, Corrects: correctedSlot(slot)})
	switch slot.Kind {
	case board.Carried:
		p.scheduleFor(slot.Window, p.Now) // the carry may now last for more periods
		// With this At, the difference does not change the player's place in a tie.
		return p.addToCarried(slot, board.Aggregate{Score: units - old.Score, At: math.MaxInt64})
	case board.Sliding:
		// One bucket replaces them all. A difference added to any one of them would be wrong once another expired.
		buckets := p.buckets(slot)
		return p.setBuckets(slot, []bucket{{buckets[len(buckets)-1].step, t}})
	case board.Decaying:
		p.setRow(slot, p.Board.DecayKey(slot.DecayRate.AtEpoch(float64(units), p.Now), t.At))
		return nil
	default:
		return p.setAggregate(slot, t)
	}
}

// rowToCorrect returns the player's aggregate in a slot. In a decaying window it has only the time.
func (p *PlayerTx) rowToCorrect(slot board.Slot) (t board.Aggregate, has bool) {
	switch slot.Kind {
	case board.Sliding: // the stored row may still count buckets that have expired
		buckets := p.buckets(slot)
		if len(buckets) == 0 {
			return t, false
		}
		t = buckets[0].Aggregate
		for _, b := range buckets[1:] {
			t = p.Board.Merge(t, b.Aggregate)
		}
		return t, true
	case board.Decaying:
		key := p.Row(slot)
		if key == "" {
			return t, false
		}
		return board.Aggregate{At: p.Board.KeyTime(key)}, true
	default:
		return p.aggregate(slot)
	}
}
