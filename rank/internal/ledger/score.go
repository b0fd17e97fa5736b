package ledger

import (
	"cmp"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// Points are one score, ready for PlayerTx.Add. Units are in the board's smallest unit.
type Points struct {
	Units    int64
	Tiebreak board.TiebreakUnits
	At       time.Time // zero for now
	Segments []string  // without repeats

	// Team is the team that the score names. If it is empty, the score counts for the player's present team.
	Team string

	// Amends says that these points add to or take back an earlier score, whose PlayerTx.Team is in Team.
	// They count for that team, or for none, and the player stays in their present one.
	Amends bool

	// These are for the history. Count goes with Event, and By is one of the values of Entry.By.
	ID, Event string
	Count     int64
	By, Key   string

	// Match and Import name the scores with which this one can be struck, on a board that keeps every score.
	Match, Import string

	// Rules is set by Host.Compile on such a board, to its Newest settings. The amounts are in their units.
	Rules *board.Board

	// Status, such as "DNF", says that the player took part and that this score counts for nothing.
	Status string

	// Details is a compact JSON object that belongs to this score, or "".
	Details string

	// Start is the score from which a new row in the board's first window starts, if that window is all time or fixed.
	Start int64
}

func (s *Points) details() jsontext.Value {
	if s.Details == "" {
		return nil
	}
	return jsontext.Value(s.Details)
}

// CheckBounds refuses a score that is outside a board's bounds, unless it counts for nothing.
func (s *Points) CheckBounds(b *board.Board) error {
	if s.Status != "" {
		return nil
	}
	return cmp.Or(s.Rules, b).CheckBounds(s.Units)
}

// A pendingScore is a score that Add is counting in each window.
type pendingScore struct {
	board.Aggregate
	at    time.Time
	dated bool
	start int64 // of a new row in the window that is being counted

	team            string
	amends          bool
	status, details string // details only if a row can show them
}

// pending returns a score that was received at a time, ready to be counted in the board's first window.
func (p *PlayerTx) pending(score *Points, received time.Time) pendingScore {
	s := pendingScore{at: score.At, dated: !score.At.IsZero(), start: score.Start, team: score.Team, amends: score.Amends, status: score.Status}
	if !s.dated {
		s.at = received
	}
	if p.Board.PicksOne() {
		s.details = score.Details
	}
	s.Aggregate = p.Board.NewAggregate(score.Units, score.Tiebreak, s.at)
	return s
}

// errAddInRowHook refuses points that the row which is about to be set would overwrite.
var errAddInRowHook = errors.New("an OnRowChange hook cannot add points; use OnScore or a task")

// Add counts a score in every window, for the whole board and its segments.
func (p *PlayerTx) Add(score *Points) error {
	if err := p.ledger.Accepts(p.Board); err != nil {
		return err
	}
	return p.AddAsSource(score)
}

// AddAsSource is Add without the hooks of Host.OnAccept. It is for the feature whose hook makes it the only source of a board's scores.
func (p *PlayerTx) AddAsSource(score *Points) error {
	if p.inRowHook {
		return errAddInRowHook
	}
	if score = p.assignTeam(score); p.Board.KeepsAll() {
		return p.addKept(score)
	}
	s := p.pending(score, p.Now)
	if err := p.countEverywhere(score, s); err != nil {
		return err
	}
	p.addHistory(s.Aggregate, HistoryEntry{
		At: s.at, Event: score.Event, ID: score.ID, Segments: score.Segments, Status: score.Status, Details: score.details(),
	})
	return p.callScoreHooks(score, s.at)
}

// countEverywhere counts a score in each of its slots, unless the board refuses it.
func (p *PlayerTx) countEverywhere(score *Points, s pendingScore) error {
	if err := p.checkOpen(score.At); err != nil {
		return err
	}
	for _, w := range p.Board.Windows {
		p.scheduleFor(w, s.at)
		slot := w.Current(s.at)
		err := p.count(slot, &s)
		for i := 0; err == nil && i < len(score.Segments); i++ {
			err = p.count(slot.In(score.Segments[i]), &s)
		}
		if err != nil {
			return err
		}
		s.start = 0
	}
	p.mention()
	return p.joinSegments(score.Segments, s.at)
}

// count takes one step in a slot.
func (p *PlayerTx) count(slot board.Slot, s *pendingScore) error {
	switch {
	case slot.Kind == board.Summed: // updated when its source is
	case s.status != "" && !slot.ListsUnranked():
	case slot.HasPeriods() && !p.touchPeriod(slot):
	case slot.Kind == board.Sliding && s.at.Unix() < slot.Oldest(p.ledger.SlidingExpiry(p.Now)):
	case slot.Kind == board.Sliding:
		return p.slide(slot, s)
	default:
		f := Fold{p: p, slot: slot}
		f.load()
		f.step(s)
		return cmp.Or(f.store(), p.countForTeam(slot, s))
	}
	return nil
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
