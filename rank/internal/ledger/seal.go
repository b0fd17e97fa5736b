package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// maxCatchUp is the most that catchUpWithSeals moves an op's time. It covers a wait in the
// queue, and the difference between two nodes' clocks.
const maxCatchUp = 2 * maxClockSkew

func (p *PlayerTx) seal(w *board.Window) board.Seal {
	return board.ParseSeal(p.Get(w.Progress(), board.SealID))
}

// catchUpWithSeals moves Now to the start of the next period if its own period was sealed while the op waited.
func (p *PlayerTx) catchUpWithSeals() {
	for _, w := range p.Board.Windows {
		if w.HasSeal() {
			if open := time.Unix(p.seal(w).Before, 0); p.Now.Before(open) && open.Sub(p.Now) <= maxCatchUp {
				p.Now = open
			}
		}
	}
}

// Accepts refuses a score that is dated when the board is closed, or in a final period, or that an
// OnAccept hook refuses. The zero time means now. Add makes the same checks.
func (p *PlayerTx) Accepts(at time.Time) error { return p.accepts(at, false) }

func (p *PlayerTx) accepts(at time.Time, exempt bool) error {
	if !exempt {
		if err := p.ledger.Accepts(p.Board); err != nil {
			return err
		}
	}
	b, dated := p.Board, !at.IsZero()
	if !dated {
		at = p.Now
	}
	if err := b.Accepts(at, p.Now); err != nil {
		return err
	}
	for _, w := range b.Windows {
		if !w.HasSeal() {
			continue
		}
		switch seal := p.seal(w); {
		case at.Unix() < seal.Before:
			return w.ErrFinal(at)
		case !dated && b.ClosesAt != nil && seal.ClosesAt == b.ClosesAt.UnixNano():
			return b.ErrClosed()
		}
	}
	return nil
}
