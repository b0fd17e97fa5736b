package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// A Ledger is what the rules need to know of their engine. It must not change once it is used.
type Ledger struct {
	// RetryWindow is how long, at least, a request's id is remembered.
	RetryWindow time.Duration

	// SlidingExpiry returns the time by which scores leave sliding windows: now, unless the clock has jumped.
	SlidingExpiry func(now time.Time) time.Time

	// These are called in the op that makes the change.
	OnRowChange     []func(*PlayerTx, RowChange)
	OnProfileChange []func(*PlayerTx)
}

// Open begins to change a player. The op must be on the player's shard.
func (l *Ledger) Open(tx *batch.Tx, b *board.Board, id string, now time.Time) *PlayerTx {
	p := &PlayerTx{Tx: tx, Board: b, ID: id, Now: now, State: board.ParseState(tx.Get(board.States, id)), ledger: l}
	p.catchUpWithSeals()
	return p
}

// A RowChange is a change to a player's visible row in a slot. From and To are the row's
// keys, which Slot.Shown turns into scores. One is empty if the row arrives or leaves.
type RowChange struct {
	Slot     board.Slot
	From, To string
}

// callRowHooks comes before the player's row in a slot gets a key.
func (p *PlayerTx) callRowHooks(slot board.Slot, key string) {
	if len(p.ledger.OnRowChange) == 0 {
		return
	}
	if p.State.Hidden {
		key = ""
	}
	if change := (RowChange{slot, p.Get(slot.Rows(false), p.ID), key}); change.From != change.To {
		for _, hook := range p.ledger.OnRowChange {
			hook(p, change)
		}
	}
}
