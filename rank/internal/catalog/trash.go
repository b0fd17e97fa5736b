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

// trash lists the shards that no board has, by when to destroy them. Shards are
// in it before they are made and after they are left, so none is ever forgotten.
var trash = store.Table{Name: "trash", Kind: store.Plain}

// lease is how long shards wait for a board to take them.
const lease = time.Hour

var errAbandoned = fault.Overloaded.New("the new standings took more than %s to fill, and were thrown away", lease)

func trashID(b *board.Board) string { return fmt.Sprintf("%s/%d", b.Generation, b.Shards) }

// open makes a board's shards, or raises their revision, and renews their lease.
func (c *Catalog) open(ctx context.Context, b *board.Board) error {
	err := c.batcher.Shard(targetFor(b)).Update(ctx, func(tx *batch.Tx) error {
		tx.Put(trash, trashID(b), store.IntKey(c.now().Add(lease).Unix()))
		return nil
	})
	if err != nil {
		return err
	}
	return c.raise(ctx, b, b.Rev, true)
}

// EmptyTrash destroys the shards that a failure left behind, and the shards and drafts that had expired by a time.
func (c *Catalog) EmptyTrash(ctx context.Context, by time.Time) error {
	answers, _, err := c.batcher.Shard(Target).ReadOrStale(ctx, store.Query{Op: store.Range, Table: trash, Limit: 1000})
	if err != nil {
		return err
	}
	for _, row := range answers[0].Rows {
		if store.KeyInt(row.Key) > by.Unix() {
			break
		}
		if err := c.destroy(ctx, row.ID); err != nil {
			return err
		}
	}
	return c.discardExpired(ctx, by)
}

func (c *Catalog) destroy(ctx context.Context, id string) error {
	data, count, _ := strings.Cut(id, "/")
	shards, _ := strconv.Atoi(count) // written by trashID
	err := batch.Each(shards, func(shard int) error {
		return batch.Call(func(ctx context.Context) error { return c.store.Destroy(ctx, board.ShardName(data, shard)) })
	})
	if err != nil {
		return err
	}
	target := Target
	target.Purpose = store.Upkeep
	return c.batcher.Shard(target).Update(ctx, func(tx *batch.Tx) error {
		tx.Put(trash, id, "")
		return nil
	})
}
