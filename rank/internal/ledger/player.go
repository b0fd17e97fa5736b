// Package ledger has the rules by which one player's cells change: how a score
// counts in each kind of window, what time does to a row, and what guards a
// retry. Each rule runs inside a batch.Tx, so whatever is done to a PlayerTx
// takes effect whole or not at all.
package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// A PlayerTx is one player's cells, within an op.
type PlayerTx struct {
	*batch.Tx
	Board *board.Board
	ID    string
	Now   time.Time

	// State may be read. After a change to it, call SaveState.
	State board.PlayerState

	ledger    *Ledger
	resuming  bool // work that a walk may have left to a job
	mentioned bool
}

// Other begins to change another player of the same shard, in the same op.
func (p *PlayerTx) Other(id string) *PlayerTx { return p.ledger.Open(p.Tx, p.Board, id, p.Now) }

// SaveState puts the player's State.
func (p *PlayerTx) SaveState() { p.Put(board.States, p.ID, p.State.Record()) }

func (p *PlayerTx) inEitherTwin() bool { return p.State.Walk != 0 || p.resuming }

// Row returns the key of the player's row in a slot, hidden or not.
func (p *PlayerTx) Row(slot board.Slot) string {
	key := p.Get(slot.Rows(p.State.Hidden), p.ID)
	if p.inEitherTwin() {
		key = max(key, p.Get(slot.Rows(!p.State.Hidden), p.ID))
	}
	return key
}

// setRow puts the row in the twin where it belongs, and reports whether that is a change.
func (p *PlayerTx) setRow(slot board.Slot, key string) bool {
	p.callRowHooks(slot, key)
	changed := p.Put(slot.Rows(p.State.Hidden), p.ID, key)
	if changed = p.inEitherTwin() && p.Put(slot.Rows(!p.State.Hidden), p.ID, "") || changed; changed {
		p.mention()
	}
	return changed
}

// mention puts the player in the batch's note, once. An export relies on it for every row that moves.
func (p *PlayerTx) mention() {
	if !p.mentioned {
		p.mentioned = true
		p.ReportMove(p.ID)
	}
}

// Profile returns how the player is shown.
func (p *PlayerTx) Profile() board.Profile { return board.ParseProfile(p.Get(board.Profiles, p.ID)) }

// Describe sets the player's name and meta, or leaves one that is nil as it is.
func (p *PlayerTx) Describe(name *string, meta []byte) {
	if name == nil && meta == nil {
		return
	}
	profile := p.Profile()
	if name != nil {
		profile.Name = *name
	}
	if meta != nil {
		profile.Meta = meta
	}
	if p.Put(board.Profiles, p.ID, profile.Record()) {
		p.InvalidatePlayer(p.ID)
		for _, hook := range p.ledger.OnProfileChange {
			hook(p)
		}
	}
}

// Introduce is Describe for every write but a moderator's: it leaves a locked name or meta as it is.
// A write that the player makes with their own token counts against their rate.
func (p *PlayerTx) Introduce(own bool, name *string, meta []byte) error {
	if p.State.NameLocked {
		name = nil
	}
	if p.State.MetaLocked {
		meta = nil
	}
	if p.Describe(name, meta); own {
		return p.Pace()
	}
	return nil
}

// Refresh works out the player's row in a slot again. It is always safe.
func (p *PlayerTx) Refresh(slot board.Slot) {
	switch slot.Kind {
	case board.Carried:
		p.carry(slot)
	case board.Summed:
		p.sum(slot)
	case board.Sliding:
		_ = p.setBuckets(slot, p.buckets(slot)) // what is left was checked when it was added
	}
}

// Move puts the player's row in a slot into the twin where it belongs. The caller must then
// Move the slot's Sums: to work them out for each period would take the square of their length.
func (p *PlayerTx) Move(slot board.Slot) {
	if p.setRow(slot, p.Row(slot)) {
		p.InvalidatePlayer(p.ID)
	}
	if slot.Kind == board.Summed {
		p.sum(slot) // a pass may have been through the twin that the row comes to
	}
	p.carryOn(slot)
}

// Erase deletes what the player has in a slot, and reports whether there was a row.
// Like Move, it leaves the slot's Sums to the caller.
func (p *PlayerTx) Erase(slot board.Slot) bool {
	had := p.setRow(slot, "")
	if had {
		p.InvalidatePlayer(p.ID) // which ends even a stale page that shows them
	}
	p.Put(slot.Parts(), p.ID, "")
	if slot.Kind == board.Sliding || slot.Kind == board.Carried {
		p.Put(slot.Due(), p.dueID(slot), "")
	}
	p.carryOn(slot)
	return had
}

// carryOn works out the later periods of a carried slot.
func (p *PlayerTx) carryOn(slot board.Slot) {
	if slot.Kind == board.Carried {
		p.carry(slot.Next())
	}
}

// passOn works out the sums that rest on the player's row in a slot.
func (p *PlayerTx) passOn(slot board.Slot) {
	for _, sum := range slot.Sums {
		if frontier, _ := p.frontier(sum); slot.Period < frontier.Horizon {
			p.sum(board.Slot{Window: sum, Segment: slot.Segment})
		}
	}
}

func (p *PlayerTx) frontier(w *board.Window) (board.Frontier, bool) {
	return board.ParseFrontier(p.Get(w.Progress(), board.FrontierID))
}
