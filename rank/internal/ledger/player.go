// Package ledger owns the rules that change one player's data: how a score counts in each kind
// of window, how rows are recomputed as time passes, and how a retry is recognised. Every rule
// runs inside a batch.Tx, so all of an op's changes are committed, or none.
//
// The methods of PlayerTx are public API, as rank.PlayerTx. What only the engine may do to a
// player, such as MoveRow and Correct, is a function of this package instead.
package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// A PlayerTx reads and changes one player's data inside an op. Every method is for features.
//
// A write that a client sends usually calls Once, to recognise a retry; then UpdateProfile or LimitRate; and then Add.
// Row, Profile and Segments read the player. The embedded Tx has Get, Put and Schedule for the feature's own tables.
type PlayerTx struct {
	*batch.Tx
	Board *board.Board
	ID    string
	Now   time.Time

	// State is read-only for features. The engine calls SaveState after changing it.
	State board.PlayerState

	ledger         *Ledger
	kept           string // the id of the last score kept
	recomputingDue bool   // an entry of Due, whose row a walk may have left in either table
	mentioned      bool
	invalidated    bool // for a change to a tally

	inRowHook, inScoreHook bool
}

// Other returns a PlayerTx for another player of the same shard, in the same op.
func (p *PlayerTx) Other(id string) *PlayerTx { return p.ledger.Open(p.Tx, p.Board, id, p.Now) }

// SaveState stores the player's State.
func SaveState(p *PlayerTx) { p.Put(board.States, p.ID, p.State.Record()) }

func (p *PlayerTx) mayBeInEitherTable() bool { return p.State.WalkToken != 0 || p.recomputingDue }

// Row returns the key of the player's row in a slot, visible or hidden, or "" if there is none. Window.ScoreOf decodes it.
func (p *PlayerTx) Row(slot board.Slot) string {
	key := p.Get(slot.Rows(p.State.Hidden), p.ID)
	if p.mayBeInEitherTable() {
		key = max(key, p.Get(slot.Rows(!p.State.Hidden), p.ID))
	}
	return key
}

// setRow stores the row in the visible or the hidden table, as State says, and reports whether anything changed.
func (p *PlayerTx) setRow(slot board.Slot, key string) bool {
	if slot.Team != "" {
		return p.setMemberRow(slot, key)
	}
	p.callRowHooks(slot, key)
	return p.putRow(slot, key)
}

// putRow is setRow without the hooks.
func (p *PlayerTx) putRow(slot board.Slot, key string) bool {
	changed := p.Put(slot.Rows(p.State.Hidden), p.ID, key)
	if changed = p.mayBeInEitherTable() && p.Put(slot.Rows(!p.State.Hidden), p.ID, "") || changed; changed {
		p.mention()
	}
	return changed
}

// mention adds the player to the commit's note, once. Exports rely on the note to name every player whose row moves.
func (p *PlayerTx) mention() {
	if !p.mentioned {
		p.mentioned = true
		p.ReportMove(p.ID)
	}
}

// Profile returns the player's name and meta.
func (p *PlayerTx) Profile() board.Profile { return board.ParseProfile(p.Get(board.Profiles, p.ID)) }

// SetProfile sets the player's name and meta, even if they are locked. A nil value is left unchanged.
func SetProfile(p *PlayerTx, name *string, meta []byte) {
	if name == nil && meta == nil {
		return
	}
	profile := p.Profile()
	oldName := profile.Name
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
	if profile.Name != oldName {
		for _, hook := range p.ledger.OnRename {
			hook(p, oldName)
		}
	}
}

// UpdateProfile sets the player's name and meta, except one that is nil or that a moderator has locked.
// If own is set, the write came with the player's token, and UpdateProfile also calls LimitRate.
func (p *PlayerTx) UpdateProfile(own bool, name *string, meta []byte) error {
	if err := p.CheckBlock(p.ID); err != nil {
		return err
	}
	if p.State.NameLocked {
		name = nil
	}
	if p.State.MetaLocked {
		meta = nil
	}
	if SetProfile(p, name, meta); own {
		return p.LimitRate()
	}
	return nil
}

// RecomputeRow recomputes the player's row in a slot of a derived window. It is safe to call at any time.
func RecomputeRow(p *PlayerTx, slot board.Slot) {
	switch slot.Kind {
	case board.Carried:
		p.carry(slot)
	case board.Summed:
		p.sum(slot)
	case board.Sliding:
		_ = p.slide(slot, nil) // what is left was checked when it was added
	}
}

// MoveRow moves the player's row in a slot to the visible or the hidden table, as State says. The caller must
// afterwards do the same in the slot's Sums: recomputing them for each period would take quadratic time.
// The caller must also move the player's row in each slot of members.
func MoveRow(p *PlayerTx, slot board.Slot) {
	defer p.under(slot.Window)()
	if p.setRow(slot, p.Row(slot)) {
		p.InvalidatePlayer(p.ID)
	}
	if tally := p.tally(slot); tally.UnrankedKey != "" {
		p.setTally(slot, &tally, false)
	}
	if slot.Kind == board.Summed {
		p.sum(slot) // the rollover task may already have scanned the table that the row moves to
	}
	p.carryForward(slot)
}

// EraseRow deletes the player's cells in a slot, and reports whether there was a row, ranked or not. Like
// MoveRow, it leaves the slot's Sums to the caller.
func EraseRow(p *PlayerTx, slot board.Slot) bool {
	defer p.under(slot.Window)()
	had := p.setRow(slot, "")
	if had {
		p.InvalidatePlayer(p.ID) // invalidates every cached page that shows the player, even a stale one
	}
	had = p.setTally(slot, &board.Tally{}, had) || had
	p.Put(slot.Parts(), p.ID, "")
	p.eraseMembers(slot)
	if slot.Kind == board.Sliding || slot.Kind == board.Carried {
		p.Put(slot.Due(), p.dueID(slot), "")
	}
	p.carryForward(slot)
	return had
}

// carryForward recomputes the periods after a slot, if its window has a carry.
func (p *PlayerTx) carryForward(slot board.Slot) {
	if slot.Kind == board.Carried {
		p.carry(slot.Next())
	}
}

// updateSums recomputes the summed windows that include the player's row in a slot.
func (p *PlayerTx) updateSums(slot board.Slot) {
	if slot.Team != "" {
		return
	}
	for _, sum := range slot.Sums {
		if watermarks, _ := p.watermarks(sum); slot.Period < watermarks.Goal {
			p.sum(board.Slot{Window: sum, Segment: slot.Segment})
		}
	}
}

func (p *PlayerTx) watermarks(w *board.Window) (board.Watermarks, bool) {
	return board.ParseWatermarks(p.Get(w.Progress(), board.WatermarksID))
}
