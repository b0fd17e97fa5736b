package board

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// A WindowKind is a way of counting scores over time.
type WindowKind uint8

// The kinds of window.
const (
	AllTime WindowKind = iota
	Fixed
	Carried // Fixed, with a carry
	Sliding
	Decaying
	Summed
)

// A Window is a compiled WindowSpec. Fields that its Kind does not use are zero.
//
// A feature needs HasPeriods, Current, Find, Oldest, FinalAt and ScoreOf. The other methods are
// the engine's: they name its tables and check its seals.
type Window struct {
	WindowSpec
	Board *Board
	ID    string
	Kind  WindowKind

	// IsFilling says that the window is among a board's Filling. Its Board is then the Newest.
	IsFilling bool

	Calendar    *window.Calendar // of the periods, the steps, or the source's periods
	CarryFactor window.Factor    // carried into the next period
	Steps       int
	DecayRate   window.Decay
	Source      *Window
	Factors     []window.Factor // of the source's closed periods, oldest first
	TotalWeight window.Factor   // the sum of the factors' magnitudes
	Sums        []*Window       // that have this window as their source

	every   string      // Every or Step, in one spelling
	rows    store.Table // the whole board's, if there are no periods
	tallies store.Table // likewise
	recent  atomic.Pointer[[]int64]
}

// HasPeriods reports whether the window has a set of tables for each period.
func (w *Window) HasPeriods() bool { return w.Kind == Fixed || w.Kind == Carried }

// IsDerived reports whether the window is carried, sliding or summed. The rollover task must
// recompute such a window's rows as time passes.
func (w *Window) IsDerived() bool { return w.Kind == Carried || w.Kind == Sliding || w.Kind == Summed }

// Current returns the whole board's slot that contains a time.
func (w *Window) Current(now time.Time) Slot {
	if !w.HasPeriods() {
		return Slot{Window: w}
	}
	return Slot{Window: w, Period: w.Calendar.At(now.Unix()).Start}
}

// Find returns the whole board's slot for a period's label. The label may also be "previous", or
// empty for the current period.
func (w *Window) Find(label string, now time.Time) (Slot, error) {
	slot := w.Current(now)
	switch {
	case label == "":
		return slot, nil
	case !w.HasPeriods():
		return slot, fault.Invalid.New("period is for windows with every, and %q has none", w.Name)
	case label == "previous":
		slot = slot.Previous()
	default:
		period, err := w.Calendar.Parse(label)
		if err != nil {
			return slot, err
		}
		slot.Period = period.Start
	}
	if slot.Period < w.Oldest(now) {
		return slot, fault.NoPeriod.New("period %.64q is gone: window %q keeps %d", label, w.Name, *w.Keep)
	}
	return slot, nil
}

// Oldest returns the start of the oldest period that is kept, or of the oldest step that a sliding window counts.
func (w *Window) Oldest(now time.Time) int64 {
	switch {
	case w.Kind == Sliding:
		return w.PeriodStarts(now.Unix(), w.Steps-1)[0]
	case w.Keep != nil:
		return w.PeriodStarts(now.Unix(), *w.Keep-1)[0]
	default:
		return math.MinInt64
	}
}

// PeriodStarts returns the starts of the period that contains a Unix second and of the n before
// it, oldest first. The result is cached, so all calls on one window must pass the same n.
func (w *Window) PeriodStarts(unix int64, n int) []int64 {
	last := w.Calendar.At(unix).Start
	if known := w.recent.Load(); known != nil && (*known)[n] == last {
		return *known
	}
	starts := make([]int64, n+1)
	starts[n] = last
	for i := n; i > 0; i-- {
		if starts[i-1] = starts[i] - 1; starts[i] > 0 { // nothing is dated before 1970
			starts[i-1] = w.Calendar.At(starts[i] - 1).Start
		}
	}
	w.recent.Store(&starts)
	return starts
}
