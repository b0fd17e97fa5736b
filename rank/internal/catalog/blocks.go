package catalog

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

var blocksVersionQuery = store.Query{Op: store.Get, Table: board.BlocksVersion, ID: board.BlocksVersionID}

// copyBlocks copies a board's blocks to new generations of it, while it still takes writes. Call the function that it
// returns once the board is fenced. That returns store.ErrStale if the blocks changed meanwhile, so the change starts again.
func (c *Catalog) copyBlocks(ctx context.Context, old *board.Board, added []*board.Board) (check func() error, _ error) {
	if old == nil || !old.HasBlocks || len(added) == 0 {
		return func() error { return nil }, nil
	}
	// A change that reached only some shards has failed or will be repeated, so the first shard can stand for all.
	source := c.fencedOrNot(old, 0)
	before, err := source.Read(ctx, blocksVersionQuery)
	for i := 0; err == nil && i < len(added); i++ {
		err = c.copyBlocksTo(ctx, source, added[i])
	}
	return func() error {
		after, err := source.Read(ctx, blocksVersionQuery)
		if err == nil && after[0].Value != before[0].Value {
			return store.ErrStale
		}
		return err
	}, err
}

func (c *Catalog) copyBlocksTo(ctx context.Context, source batch.Shard, b *board.Board) error {
	updateAll := func(change func(*batch.Tx)) error {
		return batch.Each(b.Shards, func(shard int) error {
			return c.batcher.Shard(b.Target(shard)).Write(ctx, &batch.Op{Cells: batch.MaxCells, Run: func(tx *batch.Tx) error {
				change(tx)
				return nil
			}})
		})
	}
	err := updateAll(func(tx *batch.Tx) { tx.Drop(board.Blocks.Name) }) // a draft keeps its shards from an earlier try
	for scan := (store.Query{Op: store.Scan, Table: board.Blocks, Limit: batch.MaxCells}); err == nil; {
		var answers []store.Answer
		if answers, err = source.Read(ctx, scan); err != nil {
			break
		}
		err = updateAll(func(tx *batch.Tx) {
			for _, row := range answers[0].Rows {
				tx.Put(board.Blocks, row.ID, board.Blocked)
			}
		})
		if scan.ID = answers[0].Value; scan.ID == "" {
			break
		}
	}
	return err
}
