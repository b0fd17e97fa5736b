package catalog

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// DestroyTask is the kind of task that destroys shards which no board has. It is scheduled before
// shards are made, and in the commit that removes them from their board, so none is ever forgotten.
const DestroyTask = "destroy"

const (
	// orphanTimeout is how long new shards are kept if no board's record comes to name them.
	orphanTimeout = time.Hour

	// destroyDelay leaves the node that removed some shards time to destroy them itself.
	destroyDelay = 5 * time.Second
)

var errOrphaned = fault.Overloaded.New("the new standings took more than %s to fill, and were thrown away", orphanTimeout)

func destroyKey(b *board.Board) string { return fmt.Sprintf("%s/%d", b.Generation, b.Shards) }

// createShards creates a board's shards, after scheduling their destruction in case the change fails.
func (c *Catalog) createShards(ctx context.Context, b *board.Board) error {
	err := c.batcher.Shard(targetFor(b)).Update(ctx, func(tx *batch.Tx) error {
		tx.Schedule(DestroyTask, destroyKey(b), c.now().Add(orphanTimeout))
		return nil
	})
	if err != nil {
		return err
	}
	return c.setRevision(ctx, b, b.Rev, true)
}

// Destroy does the work of a DestroyTask.
func (c *Catalog) Destroy(ctx context.Context, key string) error {
	generation, count, _ := strings.Cut(key, "/")
	shards, _ := strconv.Atoi(count) // written by destroyKey
	err := batch.Each(shards, func(shard int) error {
		return batch.Call(func(ctx context.Context) error { return c.store.Destroy(ctx, board.ShardName(generation, shard)) })
	})
	if err != nil {
		return err
	}
	return c.batcher.Shard(Target).For(store.Upkeep).Update(ctx, func(tx *batch.Tx) error {
		tx.Unschedule(DestroyTask, key)
		return nil
	})
}

// UpgradeTrash turns the list of shards to destroy that release 0.1.0 kept into tasks.
func (c *Catalog) UpgradeTrash(ctx context.Context) error {
	trash, catalog := store.Table{Name: "trash", Kind: store.Plain}, c.batcher.Shard(Target).For(store.Upkeep)
	for rows, err := range catalog.Pages(ctx, store.Query{Op: store.Range, Table: trash, Limit: 100}) {
		if err == nil {
			err = catalog.Update(ctx, func(tx *batch.Tx) error {
				for _, row := range rows {
					if tx.Put(trash, row.ID, "") {
						tx.Schedule(DestroyTask, row.ID, time.Unix(store.KeyInt(row.Key), 0))
					}
				}
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
