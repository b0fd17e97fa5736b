package rank

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

var errHasBlocks = errors.New("the board checks for blocks already")

// Block makes a board refuse, with CodeBlocked, whatever would store something under a player's id. It stores only a hash
// of the id, which outlasts resets and replaces. It removes nothing, so call Erase next. If it fails, call it again.
func (e *Engine) Block(ctx context.Context, name, player string) error {
	if err := CheckPlayer("player", player); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return e.host.WithBoard(ctx, name, func(b *Board) (err error) {
		if !b.HasBlocks {
			b, err = e.host.checkForBlocks(ctx, name)
		}
		if err == nil {
			_, err = e.host.putBlock(ctx, b, player, board.Blocked)
		}
		return err
	})
}

// checkForBlocks makes every later write to a board look for a block. It raises the revision, so no write that did not look can still commit.
func (h *Host) checkForBlocks(ctx context.Context, name string) (*Board, error) {
	b, err := h.Amend(ctx, name, func(record *BoardRecord) (func(*Tx) error, error) {
		if record.HasBlocks {
			return nil, errHasBlocks
		}
		record.HasBlocks = true
		return nil, nil
	})
	if errors.Is(err, errHasBlocks) {
		return nil, store.ErrStale // so that WithBoard loads the board again
	}
	return b, err
}

// Unblock lifts a player's block, and reports whether there was one. If it fails, call it again.
func (e *Engine) Unblock(ctx context.Context, name, player string) (wasBlocked bool, _ error) {
	if err := CheckPlayer("player", player); err != nil {
		return false, err
	}
	ctx = context.WithoutCancel(ctx)
	err := e.host.WithBoard(ctx, name, func(b *Board) error {
		if !b.HasBlocks {
			_, err := e.host.Shard(b, 0).Position(ctx) // only the store can tell that the settings are current
			return err
		}
		changed, err := e.host.putBlock(ctx, b, player, "")
		wasBlocked = wasBlocked || changed
		return err
	})
	return wasBlocked, err
}

// putBlock sets a player's record of board.Blocks in every shard of a board and of its drafts, and reports whether any changed.
func (h *Host) putBlock(ctx context.Context, b *Board, player, record string) (bool, error) {
	var changed atomic.Bool
	id, version := b.BlockID(player), board.NewID()
	err := h.moderate(ctx, b.For(store.Upkeep), player, draftEdits{}, func(target *Board) error {
		return EachShard(target, func(shard int) error {
			var differs bool
			err := h.Shard(target, shard).Update(ctx, func(tx *Tx) error {
				if differs = tx.Put(board.Blocks, id, record); differs {
					tx.Put(board.BlocksVersion, board.BlocksVersionID, version)
				}
				return nil
			})
			if differs && err == nil {
				changed.Store(true)
			}
			return err
		})
	})
	return changed.Load(), err
}
