package rank

import (
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/store"
)

// A Feature adds to the engine, which knows of none by name. Engine.Use calls Register
// once. The feature registers its hooks, tasks and settings there, and keeps the host.
type Feature interface {
	Register(*Host)
}

// A FeatureFunc is a function that is a Feature.
type FeatureFunc func(*Host)

// Register calls the function.
func (f FeatureFunc) Register(h *Host) { f(h) }

// OnScore has hook called inside the op that counts a score, once every window has it. That includes a score
// of 0, a hidden player's, an imported one, and points from a feature. The score's At is always set. The hook
// may call Add, which calls no hook again, and its error refuses the score. Like the op, it may run
// several times, with blanks for the cells that are not yet loaded, so it must change nothing but the PlayerTx.
func (h *Host) OnScore(hook func(*PlayerTx, Points) error) {
	h.ledger.OnScore = append(h.ledger.OnScore, hook)
}

// OnAccept lets a feature be the only source of a board's scores. An error from hook refuses every score in
// Host.Prepare, PlayerTx.Accepts and PlayerTx.Add, but not in PlayerTx.AddAsSource. It runs for each score, so it must be fast.
func (h *Host) OnAccept(hook func(*Board) error) {
	h.ledger.OnAccept = append(h.ledger.OnAccept, hook)
}

// OnRowChange has hook called inside each op that changes a player's visible row, whatever the cause: a score,
// a correction, a carry, a sliding window's expiry, hiding, showing or an erase. It is not called when a period is
// dropped or a board is reset. It may run several times, as OnScore may, and it cannot call Add.
func (h *Host) OnRowChange(hook func(*PlayerTx, RowChange)) {
	h.ledger.OnRowChange = append(h.ledger.OnRowChange, hook)
}

// OnRowFill is OnRowChange for the new windows of a board that is being ranked again. Use it to keep
// tables of a feature's own for each window, so that they are ready when the board changes over.
func (h *Host) OnRowFill(hook func(*PlayerTx, RowChange)) {
	h.ledger.OnRowFill = append(h.ledger.OnRowFill, hook)
}

// OnTallyChange is OnRowChange for a change to a row's Extras, or to an unranked player's row, visible or not.
func (h *Host) OnTallyChange(hook func(*PlayerTx, Slot)) {
	h.ledger.OnTallyChange = append(h.ledger.OnTallyChange, hook)
}

// OnProfileChange is OnRowChange for a change to a player's name or meta.
func (h *Host) OnProfileChange(hook func(*PlayerTx)) {
	h.ledger.OnProfileChange = append(h.ledger.OnProfileChange, hook)
}

// OnStatus has hook called in place of OnScore's for a score with a status, which counts for nothing.
func (h *Host) OnStatus(hook func(*PlayerTx)) { h.ledger.OnStatus = append(h.ledger.OnStatus, hook) }

// OnRename is OnRowChange for a change to a player's name. The hook gets the name that they had, which may be empty.
func (h *Host) OnRename(hook func(p *PlayerTx, before string)) {
	h.ledger.OnRename = append(h.ledger.OnRename, hook)
}

// OnForget has hook called inside the op that deletes a player's profile, just before it does: when they
// are erased, and when an idle guest is deleted. The hook reports whether it found anything of theirs.
func (h *Host) OnForget(hook func(*PlayerTx) (found bool)) { h.onForget = append(h.onForget, hook) }

// OnBoardChange has hook called inside the catalog's commit that makes, revises, resets or deletes a
// board. Before is nil for a new board, and after for a deleted one. For each board that was stored
// before there were tasks, it is called once with both the same, so that it can schedule what is left to do.
func (h *Host) OnBoardChange(hook func(tx *Tx, before, after *Board)) {
	h.catalog.OnChange = append(h.catalog.OnChange, hook)
}

// OnCommit has hook called with the notice of each of this node's commits, before its writers are answered.
func (h *Host) OnCommit(hook func(store.Notice)) { h.onCommit = append(h.onCommit, hook) }

// PerPlayer names a feature's table in which each cell's ID is a player's, and is in that
// player's shard. Erasing a player deletes their cell, and the list of players covers the table.
func PerPlayer(table store.Table) store.Table { return board.PerPlayer(table) }

// FeatureTable names any other table of a feature in a board's shards. Like every
// table there, it goes when the board is reset, replaced or deleted.
func FeatureTable(table store.Table) store.Table {
	table.Name = board.FeaturePrefix + table.Name
	return table
}

// CatalogTable names a feature's table in the catalog, which lasts until the board is deleted.
func CatalogTable(record *BoardRecord, table store.Table) store.Table {
	table.Name = catalog.OwnedBy(&Board{Record: *record}) + table.Name
	return table
}
