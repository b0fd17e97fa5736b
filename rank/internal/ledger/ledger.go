package ledger

import (
	"cmp"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// A Ledger holds the engine's options and hooks for this package. It must not change once it is in use.
type Ledger struct {
	// RetryWindow is how long, at least, a request's id is remembered.
	RetryWindow time.Duration

	// SlidingExpiry returns the time to use for expiring scores from sliding windows: now, unless the clock has jumped.
	SlidingExpiry func(now time.Time) time.Time

	// OnAccept may refuse all of a board's scores but those of PlayerTx.AddAsSource.
	OnAccept []func(*board.Board) error

	Teams TeamRules

	// These hooks run inside the op that makes the change.
	OnSeal          []func(*batch.Tx, *board.Window)
	OnScore         []func(*PlayerTx, Points) error
	OnRowChange     []func(*PlayerTx, RowChange)
	OnRowFill       []func(*PlayerTx, RowChange)
	OnTallyChange   []func(*PlayerTx, board.Slot)
	OnProfileChange []func(*PlayerTx)
	OnKeep          []func(*PlayerTx, *Entry)
	OnRewrite       []func(p *PlayerTx, before, after *Entry)
	OnStatus        []func(*PlayerTx)
	OnRename        []func(p *PlayerTx, before string)
}

// Open returns a PlayerTx for a player. tx must be on the player's shard.
func (l *Ledger) Open(tx *batch.Tx, b *board.Board, id string, now time.Time) *PlayerTx {
	p := &PlayerTx{Tx: tx, Board: b, ID: id, Now: now, State: board.ParseState(tx.Get(board.States, id)), ledger: l}
	p.catchUpWithSeals()
	return p
}

// Accepts returns the first refusal of an OnAccept hook.
func (l *Ledger) Accepts(b *board.Board) error {
	for _, hook := range l.OnAccept {
		if err := hook(b); err != nil {
			return err
		}
	}
	return nil
}

// A RowChange is a change to a player's visible row in a slot. From and To are the row's
// keys, which Window.ScoreOf turns into scores. One is empty if the row arrives or leaves.
type RowChange struct {
	Slot     board.Slot
	From, To string
}

// callRowHooks must be called just before the player's row in a slot is set to key.
func (p *PlayerTx) callRowHooks(slot board.Slot, key string) {
	hooks := p.ledger.OnRowChange
	if slot.IsFilling {
		hooks = p.ledger.OnRowFill
	}
	if len(hooks) == 0 {
		return
	}
	if p.State.Hidden {
		key = ""
	}
	if change := (RowChange{slot, p.Get(slot.Rows(false), p.ID), key}); change.From != change.To {
		p.inRowHook = true
		for _, hook := range hooks {
			hook(p, change)
		}
		p.inRowHook = false
	}
}

// callScoreHooks is called once a score has counted. The points that a hook adds call no hook, so there is no loop.
func (p *PlayerTx) callScoreHooks(score *Points, at time.Time) (err error) {
	if score.Status != "" {
		for _, hook := range p.ledger.OnStatus {
			hook(p)
		}
		return nil
	}
	if len(p.ledger.OnScore) == 0 || p.inScoreHook {
		return nil
	}
	dated := *score
	dated.At, p.inScoreHook = at, true
	for _, hook := range p.ledger.OnScore {
		err = cmp.Or(err, hook(p, dated))
	}
	p.inScoreHook = false
	return err
}
