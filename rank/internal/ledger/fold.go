package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/internal/window"
)

// A Fold is a player's cells in one slot, in memory. Every score changes them by the same step. A post
// loads the cells, takes one step and stores them. NewFold starts from nothing, so that the cells can be
// made again from the player's scores. The result depends only on the steps and their order.
type Fold struct {
	p    *PlayerTx
	slot board.Slot
	foldState

	changedTeams map[string]bool // unless nil, the members' rows of other teams are as stored
}

type foldState struct {
	has   bool            // a score has counted; unused in a sliding window
	total board.Aggregate // of the scores that count, before any carry or average
	tally board.Tally

	best    []board.Aggregate // the scores that count under count_best, best first
	buckets []bucket          // of a sliding window, oldest first
	decayed window.EpochScore // takes the place of total.Score in a decaying window

	members      []memberFold // the team that was last scored for is last; a post leaves this empty
	tooManyTeams bool         // a score was left out of members
}

// clone returns a state that steps can change without changing this one.
func (s foldState) clone() foldState {
	s.best, s.buckets, s.members = slices.Clone(s.best), slices.Clone(s.buckets), slices.Clone(s.members)
	for i := range s.members {
		s.members[i].foldState = s.members[i].clone()
	}
	return s
}

// clamp holds the totals at the ends of the range.
func (s *foldState) clamp() {
	s.total.Score = points.Clamp(s.total.Score)
	for i, n := range s.total.Tiebreak {
		s.total.Tiebreak[i] = points.Clamp(n)
	}
	for i := range s.members {
		s.members[i].clamp()
	}
}

// NewFold returns the cells of a player who has no score in a slot. Give it their scores, corrections and removals in the
// order in which they were received, and then call Store. Fold a summed window after its source: it needs only Store.
func NewFold(p *PlayerTx, slot board.Slot) *Fold { return &Fold{p: p, slot: slot} }

// Add counts a score, unless it belongs to another period or lacks the slot's segment. Received is the PlayerTx.Now at
// which it was posted. The score's At must be as it was then, which is zero for a score that had no date.
func (f *Fold) Add(score *Points, received time.Time) {
	s := f.p.pending(score, received)
	if f.slot.Segment != "" && !slices.Contains(score.Segments, f.slot.Segment) || f.slot.Current(s.at).Period != f.slot.Period {
		return
	}
	if f.slot.Window != f.p.Board.Windows[0] {
		s.start = 0
	}
	f.step(&s)
	f.stepMember(&s)
}

// Clear forgets all that came before, as taking the player out of the slot's segment does.
func (f *Fold) Clear() { f.foldState = foldState{} }

// Store replaces the player's cells in the slot, and recomputes the carries and sums that depend on them. It ignores seals,
// leaves the player's list of segments as it is, and does nothing in a period that is no longer kept.
func (f *Fold) Store() error {
	p, slot := f.p, f.slot
	if slot.HasPeriods() && !p.touchPeriod(slot) {
		return nil
	}
	at := p.Now
	if slot.HasPeriods() {
		at = time.Unix(slot.Period, 0)
	} else if slot.Kind == board.Sliding {
		if f.expireBuckets(p.ledger.SlidingExpiry(p.Now)); len(f.buckets) > 0 {
			at = time.Unix(f.buckets[0].step, 0)
		}
	}
	p.scheduleFor(slot.Window, at)
	return cmp.Or(f.store(), f.storeMembers())
}

// step counts one score. Its cost does not grow with the number of scores before it.
func (f *Fold) step(s *pendingScore) {
	b := f.p.Board
	if s.status != "" {
		f.noteStatus(s)
		return
	}
	if f.slot.Kind == board.Sliding {
		f.addToBucket(s)
		return
	}
	if b.KeepsAll() {
		f.tally.Played++
	}
	score := s.Aggregate
	if !needsTimes(b) {
		score.At = 0 // as it is in stored cells
	}
	switch {
	case f.slot.Kind == board.Decaying:
		f.addDecaying(score, s.at)
	case b.CountBest > 0:
		f.addToBest(score)
	case f.has:
		merge(b, &f.total, &f.tally.Details, score, s)
	default:
		f.total, f.tally.Details = score, s.details
		if f.slot.ListsUnranked() && f.slot.Team == "" { // a team has only what was scored for it
			f.total.Score += s.start
		}
	}
	f.has = true
}

// needsTimes reports whether the board's rules depend on when a score was reached.
func needsTimes(b *board.Board) bool { return b.Operator == board.Latest || b.Ties == board.First }

// merge combines a score with a total, and keeps the details of the score that stands. An undated score
// always counts as the latest, even if the node that took the previous score had a faster clock.
func merge(b *board.Board, total *board.Aggregate, details *string, score board.Aggregate, s *pendingScore) {
	if !s.dated && b.Operator == board.Latest {
		score.At = max(score.At, total.At)
	}
	if !b.PicksOne() {
		*total = b.Merge(*total, score)
	} else if b.Displaces(&score, total) {
		*total, *details = score, s.details
	}
}

// noteStatus keeps the latest status.
func (f *Fold) noteStatus(s *pendingScore) {
	if at := s.at.UnixNano(); f.slot.ListsUnranked() && (!s.dated || at >= f.tally.StatusAt) {
		f.tally.Status, f.tally.StatusAt = s.status, max(at, f.tally.StatusAt)
	}
}

func (f *Fold) addDecaying(score board.Aggregate, at time.Time) {
	value := f.slot.DecayRate.AtEpoch(float64(score.Score), at)
	if f.has {
		value, score.At = f.decayed.Plus(value), board.ReachedAt(f.total.At, score.At)
	}
	f.decayed, f.total.At = value, score.At
}

// addToBest counts a score if it is among the player's best, and takes out the one that it displaces.
// It changes the total by the difference, so that a correction of the total still holds.
func (f *Fold) addToBest(score board.Aggregate) {
	b := f.p.Board
	i, _ := slices.BinarySearchFunc(f.best, score, func(t, u board.Aggregate) int { return b.Compare(&t, &u) })
	if i >= b.CountBest {
		return
	}
	f.best, f.total = slices.Insert(f.best, i, score), b.Merge(f.total, score)
	if len(f.best) > b.CountBest {
		worst := f.best[b.CountBest]
		f.best, f.total = f.best[:b.CountBest], b.Merge(f.total, board.Aggregate{Score: -worst.Score, Tiebreak: worst.Tiebreak.Neg()})
	}
	f.total.At = f.best[0].At
	for i := range f.best {
		f.total.At = board.ReachedAt(f.total.At, f.best[i].At)
	}
}

// divisor is the number by which the total is divided to give the row's score.
func (f *Fold) divisor() int64 {
	switch b := f.p.Board; {
	case b.Operator != board.Average:
		return 1
	case b.CountBest > 0:
		return int64(len(f.best))
	}
	return max(1, int64(f.tally.Played)) // an op may run with a blank tally
}

// row returns the aggregate by which the player is ranked. A mean is rounded half away from zero.
func (f *Fold) row() board.Aggregate {
	t := f.total
	if n := f.divisor(); n > 1 && t.Score < 0 {
		t.Score = (2*t.Score - n) / (2 * n)
	} else if n > 1 {
		t.Score = (2*t.Score + n) / (2 * n)
	}
	return t
}
