package rank

import "context"

// Lasting returns a board's lasting shard. Unlike its other shards, this one outlives a reset or a replace, and goes
// only with the board. Unlike the catalog, it is the board's own, so it may be written often. It can hold tasks, whose
// Board may have old settings. Until CreateLasting is called, reading or writing it returns store.ErrStale.
func (h *Host) Lasting(b *Board) Shard { return h.batcher.Shard(b.LastingTarget()) }

// CreateLasting creates a board's lasting shard, unless it exists. Call it inside WithBoard.
func (h *Host) CreateLasting(ctx context.Context, b *Board) error {
	return h.catalog.CreateLasting(ctx, b)
}
