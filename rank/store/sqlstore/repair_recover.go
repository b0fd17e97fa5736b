package sqlstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// recover copies a shard from the index into a journal that has lost acknowledged batches, as after a
// failover. The journal keeps its old shard until the copy is complete. Meanwhile reads go on, and
// each node that has noticed the loss makes its writes wait.
func (r *repair) recover(ctx context.Context, old saveResult) error {
	if owner, err := r.index.Owner(ctx, ""); err != nil {
		return err
	} else if owner != "" && owner != r.databaseID {
		return errOtherOwner
	}
	draft := shardRow{id: newIncarnation(), name: draftOf(r.shard)}
	err := r.db.Write(ctx, func(t *Tx) error { return t.beginDraft(draft, r.limits.lease) })
	if errors.Is(err, errConflict) {
		wait.For(ctx, rebuildPoll)
		return ctx.Err()
	}
	if err != nil {
		return err
	}

	cells, err := r.dumpShard(ctx, r.shard, r.seen, draft)
	if err == nil {
		err = r.db.Write(ctx, func(t *Tx) error { return t.publishDraft(draft, r.shard, old, r.seen.Head) })
	}
	if err != nil {
		r.dropDraft(ctx, draft)
		if errors.Is(err, errConflict) || errors.Is(err, errIndexChanged) {
			return store.ErrMoved
		}
		return err
	}
	r.pending.checkAll.Store(true)
	r.log.Warn("the database had gone back, as after a failover; what it lacked was taken back from Redis",
		"shard", r.shard, "redis", r.seen.Head.Position.Version, "database", old.head.Position.Version, "cells", cells)
	return nil
}

// dropDraft destroys a draft, so that the next attempt need not wait for its lease. If that fails, the lease expires.
func (r *repair) dropDraft(ctx context.Context, draft shardRow) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = r.db.Write(ctx, func(t *Tx) error {
		t.destroyShards(`id = $1 AND name = $2`, draft.id, string(draft.name))
		return nil
	})
}

// isRecoveredFrom reports whether the journal's shard has the index's history under a different
// incarnation, which is what recover leaves. The index then needs only the new incarnation.
func (v saveResult) isRecoveredFrom(tail store.Tail) bool {
	return tail.Incarnation != 0 && v.incarnation != tail.Incarnation && v.head.Rev != 0 &&
		(v.head == tail.Head || slices.ContainsFunc(tail.Moves, func(move store.Move) bool { return move.From == v.head }))
}
