package queue

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// positions is a table in each of a board's shards. For each partition, it has the position of the last message that the shard counted or refused.
func (c *consumer) positions() store.Table {
	return rank.FeatureTable(store.Table{Name: "queue/positions/" + c.Name})
}

// refusals is a table in each of a board's shards, with the reason for each message that the shard refused, until that is listed.
func (c *consumer) refusals() store.Table {
	return rank.FeatureTable(store.Table{Name: "queue/refusals/" + c.Name})
}

func (p Position) key() string { return store.IntKey(int64(p.Major)) + store.IntKey(int64(p.Minor)) }

func (c *consumer) getPosition(tx *rank.Tx, partition int32) Position {
	key := tx.Get(c.positions(), strconv.Itoa(int(partition)))
	if key == "" {
		return Position{}
	}
	return Position{uint64(store.KeyInt(key)), uint64(store.KeyInt(key[store.IntKeyLen:]))}
}

func (c *consumer) putPosition(tx *rank.Tx, partition int32, p Position) {
	tx.Put(c.positions(), strconv.Itoa(int(partition)), p.key())
}

// place identifies an item within its queue.
func (it *item) place() string { return strconv.Itoa(int(it.partition)) + "/" + it.Label }

// getRefusal returns the reason that the shard holds for an item, or nil.
func (c *consumer) getRefusal(tx *rank.Tx, it *item) (refusal *rank.Error, _ error) {
	err := decode(tx.Get(c.refusals(), it.place()), &refusal)
	return refusal, err
}

func (c *consumer) putRefusal(tx *rank.Tx, it *item) error {
	refusal := rank.ErrorOf(it.refusal)
	return put(tx, c.refusals(), it.place(), map[string]any{"code": refusal.Code, "message": refusal.Message})
}

// dropRefusals deletes the items' refusals from their shards.
func (c *consumer) dropRefusals(ctx context.Context, items []*item) error {
	byShard := map[*rank.Shard][]*item{}
	for _, it := range items {
		if it.refusedIn != nil {
			byShard[it.refusedIn] = append(byShard[it.refusedIn], it)
		}
	}
	for shard, items := range byShard {
		for part := range slices.Chunk(items, rank.MaxCells) {
			if err := c.dropRefusalsIn(ctx, *shard, part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *consumer) dropRefusalsIn(ctx context.Context, shard rank.Shard, items []*item) error {
	h := c.feature.host
	err := h.WithBoard(ctx, shard.Board, func(b *rank.Board) error {
		if b.Generation != rank.GenerationOf(shard.Shard) {
			return nil // the shard has gone
		}
		return h.Shard(b, b.ShardOf(string(items[0].score.Player))).For(store.Upkeep).Write(ctx, &rank.Op{Cells: len(items), Run: func(tx *rank.Tx) error {
			for _, it := range items {
				tx.Put(c.refusals(), it.place(), "")
			}
			return nil
		}})
	})
	return ignoreNoBoard(err)
}

// findHolder returns the name of a board that has a position in the queue, or "". It tries the likely one first, if there is one.
func (c *consumer) findHolder(ctx context.Context, likely string) (holder string, err error) {
	h, errFound := c.feature.host, errors.New("found")
	try := func(name string) error {
		return ignoreNoBoard(h.WithBoard(ctx, name, func(b *rank.Board) error {
			for shard := range b.Shards {
				answers, err := h.Shard(b, shard).Read(ctx, store.Query{Op: store.Size, Table: c.positions()})
				if err != nil {
					return err
				}
				if answers[0].Count > 0 {
					holder = name
					return errFound
				}
			}
			return nil
		}))
	}
	if likely != "" {
		err = try(likely)
	}
	if err == nil {
		err = h.EachBoard(ctx, func(b *rank.Board) error { return try(b.Name) })
	}
	if errors.Is(err, errFound) {
		err = nil
	}
	return holder, err
}

func ignoreNoBoard(err error) error {
	if rank.HasCode(err, rank.CodeNoBoard) {
		return nil
	}
	return err
}
