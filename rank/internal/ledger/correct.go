package ledger

import (
	"cmp"
	"math"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// ErrSettling refuses a correction of a row whose carry may not have been computed yet.
var ErrSettling = fault.Overloaded.New("the window is settling, so the score there is not yet known; try again")

// A Correction sets a player's score in one slot. It has all that Fold.Correct needs to repeat it.
type Correction struct {
	Units    int64
	Tiebreak *board.TiebreakUnits // nil to leave them
	At       time.Time            // when it was made
	Carry    int64                // the part of the row that was then carried from the period before
}

// Correct sets the player's score in one slot, and the tie-breaks unless they are nil. The row
// keeps the time at which it was reached, and so the player keeps their place in a tie.
func Correct(p *PlayerTx, slot board.Slot, units int64, tiebreak *board.TiebreakUnits) error {
	if slot.Kind == board.Summed {
		return fault.Invalid.New("window %q is a sum; correct its source, window %q, in the period that is wrong", slot.Name, slot.Sum)
	}
	f, c := Fold{p: p, slot: slot}, Correction{Units: units, Tiebreak: tiebreak, At: p.Now}
	if f.load(); slot.Kind == board.Carried {
		if !slot.Settled(p.AskAll(slot.ProgressQueries()), p.Now) {
			return ErrSettling
		}
		if row, has := p.aggregate(slot); has {
			c.Carry = row.Score - f.total.Score
		}
		p.scheduleFor(slot.Window, p.Now) // the carry may now last for more periods
	}
	f.loadMembers()
	t, corrected := f.correct(&c)
	if !corrected || slot.HasPeriods() && !p.touchPeriod(slot) {
		return fault.NoPlayer.New("player %.64q has no score there to correct", p.ID)
	}
	p.addHistory(t, HistoryEntry{At: p.Now, Corrects: correctedSlot(slot)})
	return cmp.Or(f.store(), f.storeMembers())
}

// Correct repeats a correction of the fold's slot. It does nothing if there is no score to correct.
func (f *Fold) Correct(c *Correction) {
	if f.slot.Kind == board.Sliding {
		f.expireBuckets(c.At)
	}
	f.correct(c)
}

// correct returns the corrected score and tie-breaks. Played stays, and the details go with the score that had them.
func (f *Fold) correct(c *Correction) (t board.Aggregate, corrected bool) {
	total := &f.total
	switch {
	case len(f.buckets) > 0:
		// One bucket replaces them all. A difference added to any one of them would be wrong once another expired.
		all, _ := f.p.mergeBuckets(f.buckets) // the total is about to be replaced
		all.details = ""
		f.buckets = []bucket{all}
		if total = &f.buckets[0].Aggregate; !needsTimes(f.p.Board) {
			total.At = all.step * 1e9
		}
	case !f.has && c.Carry != 0:
		f.has, total.At = true, math.MaxInt64 // with this At, the points do not change the player's place in a tie
	case !f.has:
		return t, false
	case f.slot.Kind == board.Decaying:
		f.decayed = f.slot.DecayRate.AtEpoch(float64(c.Units), c.At)
	}
	f.correctMembers(f.row().Score, c)

	// A mean is corrected as if each score that counts had been that mean. The limit keeps the product from wrapping.
	limit := points.Max/f.divisor() + 1
	total.Score, f.tally.Details = max(-limit, min(c.Units, limit))*f.divisor()-c.Carry, ""
	if c.Tiebreak != nil {
		total.Tiebreak = *c.Tiebreak
	}
	return board.Aggregate{Score: c.Units, Tiebreak: total.Tiebreak}, true
}
