package ledger

import (
	"cmp"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// maxCatchUp is the most that catchUpWithSeals moves an op's time. It covers a wait in the
// queue, and the difference between two nodes' clocks.
const maxCatchUp = 2 * maxClockSkew

func (p *PlayerTx) seal(w *board.Window) board.Seal {
	return board.ParseSeal(p.Get(w.Progress(), board.SealID))
}

// Seal moves a shard's seal of a window as far as is due, and returns it. A seal cannot be undone,
// so after a jump of the clock it is delayed, as expiry is.
func (l *Ledger) Seal(tx *batch.Tx, w *board.Window, now time.Time) board.Seal {
	old, due := board.ParseSeal(tx.Get(w.Progress(), board.SealID)), w.SealAt(l.SlidingExpiry(now))
	seal := board.Seal{Before: max(old.Before, due.Before), ClosesAt: cmp.Or(due.ClosesAt, old.ClosesAt)}
	if tx.Put(w.Progress(), board.SealID, seal.Record()); seal.Before > old.Before {
		for _, hook := range l.OnSeal {
			hook(tx, w)
		}
	}
	return seal
}

// Seal seals the shard's periods whose grace has passed, in this op. It may then rely on no score entering them.
func (p *PlayerTx) Seal(w *board.Window) {
	if w.HasSeal() {
		p.ledger.Seal(p.Tx, w, p.Now)
	}
}

// FinalBefore returns a Unix second such that the window's periods which start before it take no score in this shard.
func (p *PlayerTx) FinalBefore(w *board.Window) int64 {
	if !w.HasSeal() {
		return 0
	}
	return max(p.seal(w).Before, w.SealAt(p.Now).Before)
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
// OnAccept hook refuses, or whose player is blocked. The zero time means now. Add makes the same checks.
func (p *PlayerTx) Accepts(at time.Time) error {
	return cmp.Or(p.ledger.Accepts(p.Board), p.checkOpen(at))
}

// checkOpen is Accepts without the hooks.
func (p *PlayerTx) checkOpen(at time.Time) error {
	if err := p.CheckBlock(p.ID); err != nil {
		return err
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
