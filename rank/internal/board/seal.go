package board

import (
	"maps"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A Seal records which scores one shard of a window refuses. A score commits only if the seal is
// unchanged, so once a reader has seen a seal, no score that it excludes can still arrive.
type Seal struct {
	Before   int64 // the periods that start before this Unix second take no score
	ClosesAt int64 // if this equals the board's closes_at, in Unix nanoseconds, undated scores are refused
}

// Forever is the Before of an all-time window that has ended.
const Forever = never

// SealID is the id of the Seal in a window's Progress.
const SealID = "seal"

// ParseSeal reads a seal's record, which may be empty.
func ParseSeal(record string) Seal {
	if record == "" {
		return Seal{}
	}
	return Seal{store.KeyInt(record), store.KeyInt(record[store.IntKeyLen:])}
}

// Record is the inverse of ParseSeal.
func (s Seal) Record() string { return store.IntKey(s.Before) + store.IntKey(s.ClosesAt) }

// HasSeal reports whether a window's shards may have a seal.
func (w *Window) HasSeal() bool {
	_, hadGrace := w.Board.FinalBefore[w.ID]
	return w.Grace != nil || hadGrace || w.Board.ClosesAt != nil
}

// Ended reports whether an admin has ended an all-time window.
func (w *Window) Ended() bool { return w.Board.FinalBefore[w.ID] == Forever }

// CanBeFinal reports whether the window's slots can be final: it has periods, or is all time.
func (w *Window) CanBeFinal() bool { return w.HasPeriods() || w.Kind == AllTime }

// Label names the slot's period, or is empty if its window has none.
func (s Slot) Label() string {
	if !s.HasPeriods() {
		return ""
	}
	return s.Calendar.Label(s.Calendar.At(s.Period))
}

// MakeFinal makes final the periods of a window that start before a Unix second.
func (r *Record) MakeFinal(windowID string, before int64) {
	final := map[string]int64{}
	maps.Copy(final, r.FinalBefore)
	final[windowID] = max(final[windowID], before)
	r.FinalBefore = final
}

// SealAt returns the seal that the window should have at a time.
func (w *Window) SealAt(now time.Time) Seal {
	seal := Seal{Before: w.Board.FinalBefore[w.ID]}
	if w.Grace != nil {
		seal.Before = max(seal.Before, w.Calendar.At(max(0, now.Add(-w.Grace.Duration).Unix())).Start)
	}
	if closes := w.Board.ClosesAt; closes != nil && !now.Before(closes.Time) {
		seal.ClosesAt = closes.UnixNano()
	}
	return seal
}

// AwaitsSeal reports whether a shard's seal is behind the clock, so that the slot could still take a score that is too late.
func (s Slot) AwaitsSeal(seal Seal, now time.Time) bool {
	due := s.SealAt(now)
	return s.CanBeFinal() && seal.Before <= s.Period && s.Period < due.Before || due.ClosesAt != 0 && due.ClosesAt != seal.ClosesAt
}

// FinalAt returns when a period stops taking scores. The window must have a grace.
func (w *Window) FinalAt(period int64) time.Time {
	return time.Unix(w.Calendar.At(period).End, 0).Add(w.Grace.Duration)
}

// Accepts refuses a score that is dated outside opens_at and closes_at, or in a period whose grace
// has passed. It goes by the clock alone: an op calls PlayerTx.Accepts, which also checks the seals.
func (b *Board) Accepts(at, now time.Time) error {
	if err := b.CheckOpen(at); err != nil {
		return err
	}
	for _, w := range b.Windows {
		if w.HasSeal() && at.Unix() < w.SealAt(now).Before {
			return w.ErrFinal(at)
		}
	}
	return nil
}

// CheckOpen refuses a date outside opens_at and closes_at.
func (b *Board) CheckOpen(at time.Time) error {
	if b.OpensAt != nil && at.Before(b.OpensAt.Time) {
		return fault.Closed.New("the board takes no score dated before opens_at, %s", b.OpensAt.Format(time.RFC3339))
	}
	if b.ClosesAt != nil && !at.Before(b.ClosesAt.Time) {
		return b.ErrClosed()
	}
	return nil
}

// ErrClosed returns the error for a score at or after closes_at.
func (b *Board) ErrClosed() error {
	return fault.Closed.New("the board takes no score dated from closes_at, %s", b.ClosesAt.Format(time.RFC3339))
}

// ErrFinal returns the error for a score that is dated in a final period.
func (w *Window) ErrFinal(at time.Time) error {
	if !w.HasPeriods() {
		return fault.Closed.New("window %q has ended and is final; reset the board to start again", w.Name)
	}
	return fault.Closed.New("at is in period %s of window %q, which is final", w.Current(at).Label(), w.Name)
}

// keepFinal returns the FinalBefore of the board's next revision. New standings reopen an all-time window.
func (b *Board) keepFinal(next *Board, now time.Time) map[string]int64 {
	kept := map[string]int64{}
	for _, w := range b.Windows {
		revised, err := next.Window(w.Name)
		if err != nil || revised.ID != w.ID || w.Ended() && next.Generation != b.Generation {
			continue
		}
		if before, has := next.FinalBefore[w.ID]; has {
			kept[w.ID] = before
		}
		if w.Grace != nil && (revised.Grace == nil || revised.Grace.Duration > w.Grace.Duration) {
			kept[w.ID] = max(kept[w.ID], w.SealAt(now).Before)
		}
	}
	return kept
}
