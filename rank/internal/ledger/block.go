package ledger

import (
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// CheckBlock refuses a player who is blocked on the board. They may belong to any shard. Add, Accepts, UpdateProfile
// and LimitRate call it for the op's own player. Call it before storing anything else under a player's id.
func (p *PlayerTx) CheckBlock(player string) error {
	if p.Board.HasBlocks && p.Get(board.Blocks, p.Board.BlockID(player)) != "" {
		return fault.Blocked.New("player %.64q was erased and is blocked on this board; a moderator can lift that with DELETE /v1/players/{player}/block", player)
	}
	return nil
}
