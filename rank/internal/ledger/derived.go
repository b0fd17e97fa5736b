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
const maxCarryPeriods = 16

// storeCarried stores the points that the player scored in a period. Their row there is those
// points plus a share of their row in the period before.
func (f *Fold) storeCarried() error {
	p, slot := f.p, f.slot
	current := slot.Current(p.Now).Period
	watermarks, started := p.watermarks(slot.Window)
	if !started {
		watermarks = board.Watermarks{Done: current, Frozen: -1 << 40}
	}
	if slot.Period <= watermarks.Frozen {
		return nil
	}
	watermarks.Goal = max(watermarks.Goal, current, slot.Period)
	p.Put(slot.Progress(), board.WatermarksID, watermarks.Record())

	own, before := "", p.Row(slot)
	if f.has {
		own = p.Board.Key(f.total)
	}
	p.Put(slot.Parts(), p.ID, own)
	fits := p.carry(slot)
	if p.setTally(slot, &f.tally, p.Row(slot) != before); !fits || !points.Fits(f.total.Score) {
		return p.Board.Decimals.OutOfRange("the player's total score, with its carry,")
	}
	return nil
}

// carry recomputes the player's row in a slot, and in each later period until one does not
// change. It reports whether all the scores are in range.
func (p *PlayerTx) carry(slot board.Slot) (fits bool) {
	watermarks, _ := p.watermarks(slot.Window)
	fits = true
	for range maxCarryPeriods {
		if slot.Period <= watermarks.Frozen || slot.Period > watermarks.Goal {
			return fits
		}
		if p.State.WalkToken != 0 { // an erase must not leave an entry in Due for a period that it empties
			p.Put(slot.Due(), p.dueID(slot), "")
		}
		before, _ := p.aggregate(slot.Previous())
		t, has := withCarry(slot, before, p.Get(slot.Parts(), p.ID))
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

// withCarry returns a row of a carried window, from the row before, which may be zero, and the record of the player's own points.
func withCarry(slot board.Slot, before board.Aggregate, own string) (t board.Aggregate, has bool) {
	switch before.Score = slot.CarryFactor.Of(before.Score); {
	case own == "":
		return before, before.Score != 0
	case before.Score == 0:
		return slot.Board.ParseKey(own), true
	}
	return slot.Board.Merge(before, slot.Board.ParseKey(own)), true
}

// sum recomputes the player's row in a summed window, from the source's periods before the Goal watermark.
func (p *PlayerTx) sum(slot board.Slot) {
	watermarks, started := p.watermarks(slot.Window)
	if !started {
		return
	}
	var total board.Aggregate
	var has bool
	var tally board.Tally
	scores := make([]int64, len(slot.Factors))
	for i, period := range slot.PeriodStarts(watermarks.Goal, len(scores))[:len(scores)] {
		source := board.Slot{Window: slot.Source, Period: period, Segment: slot.Segment}
		if p.Board.KeepsAll() {
			tally.Played += p.tally(source).Played
		}
		t, scored := p.aggregate(source)
		if scores[i] = t.Score; scored && has {
			total.At = board.ReachedAt(total.At, t.At)
		} else if scored {
			total.At, has = t.At, true
		}
	}
	total.Score, _ = window.Weigh(slot.Factors, scores)
	p.setTally(slot, &tally, p.setRow(slot, p.derivedKey(total, has)))
}

// derivedKey returns a computed row's key, with the score clamped to the valid range. A write
// that would overflow is refused, but a task has no caller to refuse.
func (p *PlayerTx) derivedKey(t board.Aggregate, has bool) string {
	if !has {
		return ""
	}
	t.Score = points.Clamp(t.Score)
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
func RecomputeDue(p *PlayerTx, w *board.Window, id string) {
	fields := strings.Split(id, "\x00")
	period, _ := strconv.ParseInt(fields[2], 36, 64) // written by dueID
	p.Put(w.Due(), id, "")
	p.recomputingDue = w.Kind == board.Carried
	RecomputeRow(p, board.Slot{Window: w, Period: period, Segment: fields[1]})
}
