package board

import (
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
	return s.HasPeriods() && seal.Before <= s.Period && s.Period < due.Before || due.ClosesAt != 0 && due.ClosesAt != seal.ClosesAt
}

// FinalAt returns when a period stops taking scores. The window must have a grace.
func (w *Window) FinalAt(period int64) time.Time {
	return time.Unix(w.Calendar.At(period).End, 0).Add(w.Grace.Duration)
}

// Accepts refuses a score that is dated outside opens_at and closes_at, or in a period whose grace
// has passed. It goes by the clock alone: an op calls PlayerTx.Accepts, which also checks the seals.
func (b *Board) Accepts(at, now time.Time) error {
	if b.OpensAt != nil && at.Before(b.OpensAt.Time) {
		return fault.Closed.New("the board takes no score dated before opens_at, %s", b.OpensAt.Format(time.RFC3339))
	}
	if b.ClosesAt != nil && !at.Before(b.ClosesAt.Time) {
		return b.ErrClosed()
	}
	for _, w := range b.Windows {
		if w.HasSeal() && at.Unix() < w.SealAt(now).Before {
			return w.ErrFinal(at)
		}
	}
	return nil
}

// ErrClosed returns the error for a score at or after closes_at.
func (b *Board) ErrClosed() error {
	return fault.Closed.New("the board takes no score dated from closes_at, %s", b.ClosesAt.Format(time.RFC3339))
}

// ErrFinal returns the error for a score that is dated in a final period.
func (w *Window) ErrFinal(at time.Time) error {
	return fault.Closed.New("at is in period %s of window %q, which is final: its grace has passed", w.Calendar.Label(w.Calendar.At(at.Unix())), w.Name)
}

// keepFinal returns the FinalBefore of the board's next revision.
func (b *Board) keepFinal(next *Board, now time.Time) map[string]int64 {
	kept := map[string]int64{}
	for _, w := range b.Windows {
		revised, err := next.Window(w.Name)
		if err != nil || revised.ID != w.ID {
			continue
		}
		if w.Grace != nil && (revised.Grace == nil || revised.Grace.Duration > w.Grace.Duration) {
			kept[w.ID] = w.SealAt(now).Before
		} else if before, had := b.FinalBefore[w.ID]; had {
			kept[w.ID] = before
		}
	}
	return kept
}
