package ledger

import "github.com/rankcast/rankcast/rank/internal/board"

// hasTallies reports whether the player may have a tally in any slot. If not, a score reads and writes none.
func (p *PlayerTx) hasTallies() bool { return p.State.HasTallies || p.Board.KeepsAll() }

// TallyRecord returns the player's record of Slot.Tallies, which Board.ExtrasOf decodes.
func (p *PlayerTx) TallyRecord(slot board.Slot) string {
	if !p.hasTallies() {
		return ""
	}
	return p.Get(slot.Tallies(), p.ID)
}

func (p *PlayerTx) tally(slot board.Slot) board.Tally { return board.ParseTally(p.TallyRecord(slot)) }

// setTally stores the player's tally in a slot, and their unranked row as it says. It reports whether anything
// changed. Moved says that their ranked row has just changed, of which the commit's note already tells.
func (p *PlayerTx) setTally(slot board.Slot, t *board.Tally, moved bool) (changed bool) {
	record := t.Record()
	if !p.hasTallies() {
		if record == "" {
			return false
		}
		p.State.HasTallies = true
		SaveState(p)
	}
	table := slot.Tallies()
	wasUnranked := board.ParseTally(p.Get(table, p.ID)).UnrankedKey != ""
	changed = p.Put(table, p.ID, record)
	if key := t.UnrankedKey; key != "" || wasUnranked {
		if p.State.Hidden {
			key = ""
		}
		changed = p.Put(slot.Unranked(), p.ID, key) || changed
	}
	if !changed || slot.IsFilling {
		return changed
	}
	if p.mention(); !moved && !p.invalidated {
		p.invalidated = true
		p.InvalidatePlayer(p.ID)
	}
	if slot.Team != "" {
		return true
	}
	for _, hook := range p.ledger.OnTallyChange {
		hook(p, slot)
	}
	return true
}
