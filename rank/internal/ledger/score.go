package ledger

import (
	"errors"
	"math"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// Points are one score, ready for PlayerTx.Add. Units are in the board's smallest unit.
type Points struct {
	Units    int64
	Tiebreak board.TiebreakUnits
	At       time.Time // zero for now
	Segments []string  // without repeats

	ID, Event string // for the history

	// Status, such as "DNF", says that the player took part and that this score counts for nothing.
	Status string

	// Details is a compact JSON object that belongs to this score, or "".
	Details string

	// Start is the score from which a new row in the board's first window starts, if that window is all time or fixed.
	Start int64

	// Exempt says that the hooks of Host.OnAccept do not apply.
	Exempt bool
}

// A pendingScore is a score that Add is counting in each window.
type pendingScore struct {
	board.Aggregate
	at    time.Time
	dated bool
	start int64 // of a new row in the window that is being counted
}

// mergeInto combines the score with an earlier aggregate. An undated score always counts as the
// latest, even if the node that took the previous score had a faster clock.
func (s pendingScore) mergeInto(b *board.Board, old board.Aggregate) board.Aggregate {
	if !s.dated && b.Operator == board.Latest {
		s.At = max(s.At, old.At)
	}
	return b.Merge(old, s.Aggregate)
}

// errAddInRowHook refuses points that the row which is about to be set would overwrite.
var errAddInRowHook = errors.New("an OnRowChange hook cannot add points; use OnScore or a task")

// Add counts a score in every window, for the whole board and its segments.
func (p *PlayerTx) Add(score *Points) error {
	if p.inRowHook {
		return errAddInRowHook
	}
	s := pendingScore{at: score.At, dated: !score.At.IsZero(), start: score.Start}
	if !s.dated {
		s.at = p.Now
	}
	s.Aggregate = p.Board.NewAggregate(score.Units, score.Tiebreak, s.at)
	if err := p.accepts(score.At, score.Exempt); err != nil {
		return err
	}
	for _, w := range p.Board.Windows {
		p.scheduleFor(w, s.at)
		slot := w.Current(s.at)
		err := p.count(slot, s)
		for i := 0; err == nil && i < len(score.Segments); i++ {
			err = p.count(slot.In(score.Segments[i]), s)
		}
		if err != nil {
			return err
		}
		s.start = 0
	}
	if err := p.joinSegments(score.Segments, s.at); err != nil {
		return err
	}
	p.addHistory(s.Aggregate, HistoryEntry{At: s.at, Event: score.Event, ID: score.ID, Segments: score.Segments})
	p.mention()
	return p.callScoreHooks(score, s.at)
}

func (p *PlayerTx) count(slot board.Slot, s pendingScore) error {
	if slot.HasPeriods() && !p.touchPeriod(slot) {
		return nil
	}
	switch slot.Kind {
	case board.Summed:
		return nil // updated when its source is
	case board.Sliding:
		return p.addToBucket(slot, s)
	case board.Carried:
		return p.addToCarried(slot, s.Aggregate)
	case board.Decaying:
		return p.addDecaying(slot, s)
	default:
		aggregate, has := p.aggregate(slot)
		if has {
			s.Aggregate = s.mergeInto(p.Board, aggregate)
		} else {
			s.Score += s.start
		}
		return p.setAggregate(slot, s.Aggregate)
	}
}

// touchPeriod must precede a write to a period, and reports whether that period is still kept. It
// restarts any walk in progress, which may already have passed the period. That includes the current
// period if the player has no row there, because the walking node's clock may be in another period.
func (p *PlayerTx) touchPeriod(slot board.Slot) bool {
	if p.State.WalkToken != 0 && (slot.Period != slot.Current(p.Now).Period || p.Row(slot) == "") {
		p.State.WalkToken++
		SaveState(p)
	}
	return slot.Period >= slot.Oldest(p.Now)
}

// keepsDates reports whether a board must store each row's time in Parts, because it needs the time and its keys omit it.
func keepsDates(b *board.Board) bool { return b.Operator == board.Latest && b.Ties != board.First }

func (p *PlayerTx) aggregate(slot board.Slot) (t board.Aggregate, has bool) {
	key := p.Row(slot)
	if key == "" {
		return t, false
	}
	if t = p.Board.ParseKey(key); keepsDates(p.Board) {
		if date := p.Get(slot.Parts(), p.ID); date != "" {
			t.At = store.KeyInt(date)
		}
	}
	return t, true
}

func (p *PlayerTx) setAggregate(slot board.Slot, t board.Aggregate) error {
	if err := p.fits(t); err != nil {
		return err
	}
	for _, sum := range slot.Sums {
		if _, fits := window.Weigh([]window.Factor{sum.TotalWeight}, []int64{t.Score}); !fits {
			return p.Board.Decimals.OutOfRange("the player's total, were it the same in each period of window " + sum.Name + ",")
		}
	}
	if keepsDates(p.Board) {
		p.Put(slot.Parts(), p.ID, store.IntKey(t.At))
	}
	p.setRow(slot, p.Board.Key(t))
	p.updateSums(slot)
	return nil
}

func (p *PlayerTx) fits(t board.Aggregate) error {
	if !points.Fits(t.Score) {
		return p.Board.Decimals.OutOfRange("the player's total score")
	}
	return p.Board.Tiebreak.CheckTotals(&t.Tiebreak)
}

func (p *PlayerTx) addDecaying(slot board.Slot, s pendingScore) error {
	value := slot.DecayRate.AtEpoch(float64(s.Score), s.at)
	if key := p.Row(slot); key != "" {
		value, s.At = p.Board.ParseDecayKey(key).Plus(value), board.ReachedAt(p.Board.KeyTime(key), s.At)
	}
	// The margin allows for rounding, so that the largest valid score is accepted.
	if math.Abs(slot.DecayRate.Units(value, p.Now)) > points.Max*(1+1e-12) {
		return p.Board.Decimals.OutOfRange("the player's total score")
	}
	p.setRow(slot, p.Board.DecayKey(value, s.At))
	return nil
}
