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

// importAll copies the index into a new database. It first destroys the shards that an interrupted attempt left.
func (s *Store) importAll(ctx context.Context, left []shardRow) error {
	for _, shard := range left {
		if _, err := s.queue.save(ctx, &saveRequest{shard: shard.name, destroy: true}); err != nil {
			return err
		}
	}
	// The first shard lists the others. Once it is fenced, a node that runs without a database can add no shard.
	if err := s.importShard(ctx, s.first); err != nil {
		return err
	}
	shards, err := s.index.Shards(ctx)
	if err != nil {
		return err
	}
	slices.Sort(shards)
	for _, shard := range slices.Compact(shards) {
		if shard != s.first {
			if err := s.importShard(ctx, shard); err != nil {
				return err
			}
		}
	}
	return s.db.Write(ctx, func(t *Tx) error { return t.setIdentity(identity{id: s.databaseID}) })
}

func (s *Store) importShard(ctx context.Context, shard store.Shard) error {
	state, err := s.fenceShard(ctx, shard)
	if err != nil || state.Head.Rev == 0 {
		return err
	}

	cells, err := s.dumpShard(ctx, shard, state, shardRow{id: state.Incarnation, name: shard})
	if err == nil {
		err = s.db.Write(ctx, func(t *Tx) error { return t.setCheckpointedHead(state.Incarnation, shard, state.Head) })
	}
	if err != nil {
		return fmt.Errorf("copy shard %s from Redis: %w", shard, err)
	}
	s.log.Info("copied Redis into the database", "shard", shard, "cells", cells)
	return nil
}

// dumpShard copies a shard's cells from the index to the pages of an empty shard in the journal. It
// fails unless the shard keeps the given state throughout.
func (s *Store) dumpShard(ctx context.Context, shard store.Shard, state store.ShardState, into shardRow) (cells int, err error) {
	c := &checkpoint{db: s.db, limits: s.limits, shard: into}
	c.limits.step *= 16 // speed matters more than short transactions
	era, renew := s.index.Era(), c.leaseRenewer(ctx)
	changes, bytes, logged := delta{}, 0, time.Now()
	err = s.index.Dump(ctx, shard, func(cell store.Cell) (err error) {
		changes.Put(cell)
		if cells++; cells%1024 == 0 && time.Since(logged) >= progressInterval {
			logged = time.Now()
			s.log.Info("copying Redis into the database", "shard", shard, "cells", cells)
		}
		if bytes += (pair{cell.ID, cell.Value}).size(); bytes >= s.limits.maxCheckpoint {
			changes, bytes, err = delta{}, 0, c.apply(ctx, changes)
		}
		return cmp.Or(err, renew())
	})
	if err == nil {
		err = s.checkUnchanged(ctx, shard, state, era)
	}
	if err == nil {
		err = c.apply(ctx, changes)
	}
	return cells, err
}

// fenceShard gives an existing shard an incarnation in the index. Nodes that run without a database then cannot write to it.
func (s *Store) fenceShard(ctx context.Context, shard store.Shard) (store.ShardState, error) {
	for incarnation := int64(0); ; {
		tail, err := s.index.Tail(ctx, shard)
		if err != nil || tail.Head.Rev == 0 {
			return store.ShardState{}, err
		}
		if incarnation == 0 {
			v, err := s.queue.save(ctx, &saveRequest{shard: shard, create: true})
			if incarnation = v.incarnation; err != nil {
				return store.ShardState{}, err
			}
		}
		to := confirmedState(incarnation, tail.Head)
		if err = s.index.Repair(ctx, shard, store.Step{From: tail.ShardState, To: to}); !errors.Is(err, store.ErrMoved) {
			return to, err
		}
	}
}

// checkUnchanged returns errIndexChanged if a shard's state or the index's era is no longer the given one.
func (s *Store) checkUnchanged(ctx context.Context, shard store.Shard, state store.ShardState, era uint64) error {
	tail, err := s.index.Tail(ctx, shard)
	if err == nil && (tail.ShardState != state || s.index.Era() != era) {
		return errIndexChanged
	}
	return err
}
