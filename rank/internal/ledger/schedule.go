package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// The kinds of task that a player's writes schedule. These names are a stored format.
const (
	SealTask     = "seal"     // seals a window's periods; the key is the window's id
	RolloverTask = "rollover" // recomputes a derived window and drops old periods; the key is the window's id
	ExpiryTask   = "expiry"   // drops expired idempotency keys, and the tables of deleted windows
	TeamsTask    = "teams"    // empties a window's outbox; the key is the window's id
	GuestsTask   = "guests"   // forgets idle guests
)

// RolloverTime returns when to run a RolloverTask whose work is due at a time: at least a minute from now. A
// reader starts the task early if it needs the result, so a window of short periods need not run it for each.
func RolloverTime(due, now time.Time) time.Time {
	if earliest := now.Add(time.Minute); due.Before(earliest) {
		return earliest
	}
	return due
}

// scheduleFor schedules the seal and rollover tasks that a window needs after a change dated at a time.
func (p *PlayerTx) scheduleFor(w *board.Window, at time.Time) {
	if w.Grace != nil {
		p.Schedule(SealTask, w.ID, w.FinalAt(at.Unix()))
	}
	var due time.Time
	switch {
	case w.Kind == board.Sliding:
		due = time.Unix(w.Calendar.At(at.Unix()).Start, 0).Add(w.Last.Duration)
	case w.IsDerived() || w.Keep != nil:
		due = time.Unix(w.Calendar.At(p.Now.Unix()).End, 0)
	default:
		return
	}
	p.Schedule(RolloverTask, w.ID, RolloverTime(due, p.Now))
}
