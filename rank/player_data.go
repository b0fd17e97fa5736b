package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// OwnedTable names a feature's table that belongs to one player, in that player's shard. The feature's Eraser must empty it.
func OwnedTable(player string, table store.Table) store.Table {
	table.Name = board.OwnedBy(player) + table.Name
	return table
}

// IsHidden reports whether a moderator has hidden a player. In an op, read PlayerTx.State.Hidden instead.
func (h *Host) IsHidden(ctx context.Context, b *Board, player string) (bool, error) {
	state, err := h.standings.Cell(ctx, b, board.States, player)
	return board.ParseState(state).Hidden, err
}

// RequestContent encodes what a request asks for, as Request.Content. A retry must have the same content.
func RequestContent(text string, numbers ...int64) []byte { return ledger.Content(text, numbers...) }
