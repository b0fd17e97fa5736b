package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

var errIndexChanged = errors.New("it changed while it was read; start the node again")

// adoptAll copies the index into a new database, in place of what an interrupted attempt left.
func (a *Archive) adoptAll(ctx context.Context, left []shardState) error {
	for _, shard := range left {
		if _, err := a.queue.save(ctx, &run{shard: shard.name, ends: true}); err != nil {
			return err
		}
	}
	// Once the first shard is taken, a node with no journal can add no other.
	if err := a.adopt(ctx, a.first); err != nil {
		return err
	}
	shards, err := a.index.Shards(ctx)
	if err != nil {
		return err
	}
	slices.Sort(shards)
	for _, shard := range slices.Compact(shards) {
		if shard != a.first {
			if err := a.adopt(ctx, shard); err != nil {
				return err
			}
		}
	}
	return a.db.Write(ctx, func(t *Tx) error { return t.setSite(site{id: a.site}) })
}

func (a *Archive) adopt(ctx context.Context, shard store.Shard) error {
	state, err := a.freeze(ctx, shard)
	if err != nil || state.Head.Rev == 0 {
		return err
	}

	cells, err := a.copyShard(ctx, shard, state, shardState{id: state.Incarnation, name: shard})
	if err == nil {
		err = a.db.Write(ctx, func(t *Tx) error { return t.setFoldedHead(state.Incarnation, state.Head) })
	}
	if err != nil {
		return fmt.Errorf("copy shard %s from Redis: %w", shard, err)
	}
	a.log.Info("copied Redis into the database", "shard", shard, "cells", cells)
	return nil
}

// copyShard writes the cells of a shard of the index to the pages of an empty shard
// of the journal. It fails unless the index has the shard in the given state throughout.
func (a *Archive) copyShard(ctx context.Context, shard store.Shard, state store.ShardState, into shardState) (cells int, err error) {
	f := &fold{db: a.db, limits: a.limits, shard: into}
	f.limits.step *= 16 // speed matters more than short transactions
	era, renew := a.index.Era(), f.renewer(ctx)
	changes, bytes, logged := delta{}, 0, time.Now()
	err = a.index.Dump(ctx, shard, func(cell store.Cell) (err error) {
		changes.Put(cell)
		if cells++; cells%1024 == 0 && time.Since(logged) >= progressEvery {
			logged = time.Now()
			a.log.Info("copying Redis into the database", "shard", shard, "cells", cells)
		}
		if bytes += (pair{cell.ID, cell.Value}).size(); bytes >= a.limits.maxFold {
			changes, bytes, err = delta{}, 0, f.apply(ctx, changes)
		}
		return cmp.Or(err, renew())
	})
	if err == nil {
		err = a.checkStill(ctx, shard, state, era)
	}
	if err == nil {
		err = f.apply(ctx, changes)
	}
	return cells, err
}

// freeze gives a shard that exists a new life, which shuts out the nodes that have no journal.
func (a *Archive) freeze(ctx context.Context, shard store.Shard) (store.ShardState, error) {
	for life := int64(0); ; {
		tail, err := a.index.Tail(ctx, shard)
		if err != nil || tail.Head.Rev == 0 {
			return store.ShardState{}, err
		}
		if life == 0 {
			v, err := a.queue.save(ctx, &run{shard: shard, begins: true})
			if life = v.life; err != nil {
				return store.ShardState{}, err
			}
		}
		to := store.ShardState{Incarnation: life, Head: tail.Head, Confirmed: tail.Head.Position.Version}
		if err = a.index.Repair(ctx, shard, store.Step{From: tail.ShardState, To: to}); !errors.Is(err, store.ErrMoved) {
			return to, err
		}
	}
}

// checkStill finds fault with a shard that changed while it was being read, or whose server did.
func (a *Archive) checkStill(ctx context.Context, shard store.Shard, state store.ShardState, era uint64) error {
	tail, err := a.index.Tail(ctx, shard)
	if err == nil && (tail.ShardState != state || a.index.Era() != era) {
		return errIndexChanged
	}
	return err
}
