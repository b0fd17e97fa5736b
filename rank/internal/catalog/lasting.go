package catalog

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// CreateLasting creates a board's lasting shard, unless it exists. It returns store.ErrStale if the board has been deleted.
func (c *Catalog) CreateLasting(ctx context.Context, b *board.Board) error {
	ctx = context.WithoutCancel(ctx)
	target := b.LastingTarget()
	target.Create = true
	if err := c.batcher.Shard(target).Update(ctx, func(*batch.Tx) error { return nil }); err != nil {
		return err
	}
	// A deletion that commits after this load destroys the shard itself.
	switch current, err := c.Load(ctx, b.Name); {
	case fault.Is(err, fault.NoBoard) || err == nil && current.ID != b.ID:
		return cmp.Or(c.Destroy(ctx, lastingKey(b)), store.ErrStale)
	default:
		return err
	}
}

// lastingKey is the key of the DestroyTask for a board's lasting shard.
func lastingKey(b *board.Board) string { return b.LastingGeneration() + "/1" }
