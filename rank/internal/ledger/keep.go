package ledger

import (
	"cmp"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// addKept is Add on a board that keeps every score. The score may be in the units of the board's newest settings.
func (p *PlayerTx) addKept(score *Points) error {
	e := EntryOf(score, p.Board)
	if !e.Dated {
		e.At = p.Now
	}
	if score.Rules != nil && p.Board.Pending != nil {
		score = new(e.Points(p.Board))
	}
	err := p.countEverywhere(score, p.pending(score, p.Now))
	if p.Board.Pending != nil {
		err = cmp.Or(err, p.Board.Newest().Accepts(e.At, p.Now), p.countInFilling(&e))
	}
	if err != nil {
		return err
	}
	for _, hook := range p.ledger.OnKeep {
		hook(p, &e)
	}
	if err = p.keep(&e, p.Now); !p.inScoreHook && !p.IsBlank() {
		p.kept = e.shownID()
	}
	if err != nil {
		return err
	}
	if e.By == ByToken && p.log().ownBytes > MaxOwnBytes {
		return fault.TooManyScores.New("a player's own tokens may add %d MiB of scores to a board that keeps them all", MaxOwnBytes>>20)
	}
	return p.callScoreHooks(score, e.At)
}

// KeptID returns the id of the score that Add last counted, or "" if the board does not keep every score.
func (p *PlayerTx) KeptID() string { return p.kept }

// countInFilling counts a new score in the windows that are being filled. If the player's rows there have
// not been computed yet, the result is wrong but does no harm, as their turn will overwrite it.
func (p *PlayerTx) countInFilling(e *Entry) (err error) {
	for _, w := range p.Board.Filling() {
		restore := p.under(w)
		s := p.pending(new(e.Points(w.Board)), e.At)
		if w != w.Board.Windows[0] {
			s.start = 0
		}
		for _, slot := range e.slotsIn(w, nil) {
			err = cmp.Or(err, p.count(slot, &s))
		}
		restore()
	}
	return err
}

// CorrectKept is Correct on a board that keeps every score. The amounts are in the units of its newest settings.
func CorrectKept(p *PlayerTx, slot board.Slot, units int64, tiebreak *board.TiebreakUnits) error {
	rules := p.Board.Newest()
	e := Entry{At: p.Now, By: ByKey, Score: rules.Decimals.Format(units), Corrects: correctedSlot(slot)}
	if tiebreak != nil {
		e.Tiebreak = rules.Tiebreak.Format(*tiebreak)
	}
	c := e.correction(p.Board)
	err := Correct(p, slot, c.Units, c.Tiebreak)
	for _, w := range p.Board.Filling() {
		restore, c := p.under(w), e.correction(w.Board)
		for _, slot := range e.slotsIn(w, nil) {
			if refusal := Correct(p, slot, c.Units, c.Tiebreak); !fault.Is(refusal, fault.NoPlayer) { // their turn may not have come
				err = cmp.Or(err, refusal)
			}
		}
		restore()
	}
	return cmp.Or(err, p.keep(&e, p.Now))
}

// under makes Board the one that a window belongs to, if the window is being filled. It returns the function that undoes this.
func (p *PlayerTx) under(w *board.Window) (restore func()) {
	own := p.Board
	if w.IsFilling {
		p.Board = w.Board
	}
	return func() { p.Board = own }
}

// isFinal reports whether a slot must be left as it is. A window that is being filled has no final period yet.
func (p *PlayerTx) isFinal(slot board.Slot) bool {
	return !slot.IsFilling && slot.CanBeFinal() && slot.HasSeal() && slot.Period < p.FinalBefore(slot.Window)
}

// KeepRemoval records that the player has been taken out of a segment, if the board keeps every score.
func KeepRemoval(p *PlayerTx, segment string) error {
	if !p.Board.KeepsAll() {
		return nil
	}
	return p.keep(&Entry{At: p.Now, By: ByKey, Leaves: segment}, p.Now)
}

// Restore adds an exported entry to the player's log, unless the log has it. It changes no row: a Replay must follow.
func Restore(p *PlayerTx, e Entry) (repeat bool, err error) {
	if e.Match != "" {
		for _, ref := range parseIDRecord(p.Get(matchIDs, e.Match)).refs {
			repeat = repeat || ref.Player == p.ID
		}
	} else if e.ID != "" {
		repeat, err = p.onceKept(Request{ID: e.ID, Content: e.content(), Own: e.By == ByToken})
	}
	if repeat || err != nil {
		return repeat, err
	}
	if err = p.keep(&e, e.Received.Truncate(2*time.Nanosecond)); err == nil {
		p.callRewriteHooks(nil, &e)
	}
	return false, err
}

func (p *PlayerTx) callRewriteHooks(before, after *Entry) {
	for _, hook := range p.ledger.OnRewrite {
		hook(p, before, after)
	}
}
