package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// Hiding and erasing visit only the segments in a player's State. So a segment is removed from State
// only after a look-up shows that the player has no cell left in it. The player's board.Dates tell
// which segments may be empty, and limit the periods that the look-up must cover.

const (
	// maxSegments is how many segments a player can be in.
	maxSegments = 256

	// slotsToCheck is about how many slots one score looks up to find empty segments.
	slotsToCheck = 200

	// maxUndropped is how many expired periods of a window such a look-up covers.
	// If more are waiting to be dropped, it is left to a later score.
	maxUndropped = 100
)

// Segments returns the segments in which the player has a score that has not expired.
func (p *PlayerTx) Segments() []string {
	return p.Board.CurrentSegments(p.State, p.Get(board.SegmentDates, p.ID), p.Now)
}

// joinSegments adds the player to a score's segments, and removes them from segments that are empty.
// Call it after counting the score, or it could mistake one of the score's segments for empty.
func (p *PlayerTx) joinSegments(segments []string, at time.Time) error {
	if len(segments) == 0 {
		return nil
	}
	var added []string
	for _, segment := range segments {
		if p.addSegment(segment) {
			added = append(added, segment)
		}
	}
	joined := len(p.State.Segments)
	if p.Board.SegmentsExpire() {
		p.dateSegments(segments, added, at)
	}
	if len(p.State.Segments) > maxSegments {
		return fault.Invalid.New("segments would put the player in more than %d; take them out of one with DELETE …?segment=", maxSegments)
	}
	if len(added) > 0 || len(p.State.Segments) < joined {
		SaveState(p)
	}
	return nil
}

// addSegment puts a segment in State, and reports whether it is new there.
func (p *PlayerTx) addSegment(segment string) bool {
	i, in := slices.BinarySearch(p.State.Segments, segment)
	if !in {
		p.State.Segments = slices.Insert(p.State.Segments, i, segment)
	}
	return !in
}

// dateSegments updates the dates of a score's segments, and removes the player from segments that have expired.
func (p *PlayerTx) dateSegments(segments, added []string, at time.Time) {
	dates, rev := board.ParseDates(p.Get(board.SegmentDates, p.ID), p.State.Segments)
	stored := maps.Clone(dates)
	if rev != p.Board.Rev {
		clear(dates) // scores under other settings may not have updated the dates
	}
	for _, segment := range segments {
		date, known := dates[segment]
		if slices.Contains(added, segment) {
			date = 0
		} else if !known {
			date = p.dateOf(p.Now)
		}
		dates[segment] = max(date, p.dateOf(at))
	}
	p.leaveEmpty(dates)
	if rev != p.Board.Rev || !maps.Equal(dates, stored) {
		p.Put(board.SegmentDates, p.ID, dates.Record(p.Board.Rev))
	}
}

// dateOf returns the start of the latest period or step that a score changes immediately.
// Storing this rather than the score's own time means that the record of dates seldom changes.
func (p *PlayerTx) dateOf(at time.Time) (date int64) {
	for _, w := range p.Board.Windows {
		if date = max(date, w.Calendar.At(at.Unix()).Start); w.Kind == board.Carried {
			date = max(date, w.Current(p.Now).Period)
		}
	}
	return date
}

// leaveEmpty checks some of the segments whose dates have expired or are unknown, and
// more while the player is in too many. It removes the empty ones, and dates the others.
func (p *PlayerTx) leaveEmpty(dates board.Dates) {
	var expired, undated []string
	for _, segment := range p.State.Segments {
		if date, known := dates[segment]; !known {
			undated = append(undated, segment)
		} else if !p.Board.StillCounts(date, p.Now) {
			expired = append(expired, segment)
		}
	}
	// An expired segment has no score in a kept period, but a carry would show in the oldest.
	p.leaveEmptyOf(expired, dates, func(w *board.Window) int64 { return w.Oldest(p.Now) })
	p.leaveEmptyOf(undated, dates, func(w *board.Window) int64 { return w.Current(p.Now).Period })
}

func (p *PlayerTx) leaveEmptyOf(segments []string, dates board.Dates, lastPeriod func(*board.Window) int64) {
	if len(segments) == 0 {
		return
	}
	slots, complete := p.storedSlots(lastPeriod)
	if !complete {
		return
	}
	for some := range slices.Chunk(segments, max(1, slotsToCheck/max(1, len(slots)))) {
		for _, segment := range some {
			if date, found := p.latestIn(segment, slots); found {
				dates[segment] = max(dates[segment], date)
				continue
			}
			delete(dates, segment)
			p.State.Segments = slices.DeleteFunc(p.State.Segments, func(s string) bool { return s == segment })
		}
		if len(p.State.Segments) <= maxSegments {
			return
		}
	}
}

// storedSlots returns the whole board's slots in every window. The periods run from the oldest
// that still has a table, expired or not, to the one after lastPeriod, which another node's
// clock may have reached. complete is false if there are too many to check.
func (p *PlayerTx) storedSlots(lastPeriod func(*board.Window) int64) (slots []board.Slot, complete bool) {
	for _, w := range p.Board.Windows {
		if !w.HasPeriods() {
			slots = append(slots, board.Slot{Window: w})
			continue
		}
		last := board.Slot{Window: w, Period: lastPeriod(w)}.Next()
		slot := last.Previous()
		for _, prefix := range w.SlotPrefixes() {
			for _, table := range p.Ask(store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: 1}).Rows {
				slot.Period = min(slot.Period, w.SlotOf(table.ID).Period)
			}
		}
		for count := 0; slot.Period <= last.Period; slot, count = slot.Next(), count+1 {
			if count > maxUndropped && slot.Period < w.Oldest(p.Now) {
				return nil, false
			}
			slots = append(slots, slot)
		}
	}
	return slots, true
}

// latestIn reports whether the player has any cell in a segment of some slots, and the segment's date.
func (p *PlayerTx) latestIn(segment string, slots []board.Slot) (date int64, found bool) {
	for _, whole := range slots {
		slot := whole.In(segment)
		if !p.hasCells(slot) {
			continue
		}
		found = true
		switch slot.Kind {
		case board.Sliding:
			for _, b := range p.appendBuckets(nil, slot) {
				date = max(date, b.step)
			}
		case board.Carried: // a period's tables stay for as long as the next one is kept
			date = max(date, slot.Next().Period)
		default:
			date = max(date, slot.Period)
		}
	}
	return date, found
}

// hasCells reports whether EraseRow would find anything in a slot.
func (p *PlayerTx) hasCells(slot board.Slot) bool {
	cells := p.Row(slot) + p.TallyRecord(slot)
	if slot.Kind == board.Sliding || slot.Kind == board.Carried {
		cells += p.Get(slot.Parts(), p.ID) + p.Get(slot.Due(), p.dueID(slot))
	} else if keepsDates(p.Board) {
		cells += p.Get(slot.Parts(), p.ID)
	}
	return cells != ""
}
