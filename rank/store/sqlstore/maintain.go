package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// maintain deletes destroyed shards, abandoned drafts and expired entries, and checkpoints the shards that
// are due. With full, every shard that has entries is due. A shard that fails does not stop the others.
func (db *DB) maintain(ctx context.Context, l limits, full bool) error {
	if full {
		l.minCheckpoint = 1
	}
	shards, failure := db.reader(ctx).shardsToMaintain(l.minCheckpoint, time.Now())
	for _, shard := range shards {
		var err error
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case shard.name == "":
			// A step deletes more pages than a checkpoint's step rewrites, as deleting is cheaper.
			err = db.writeInSteps(ctx, l, func(t *Tx) bool { return t.deleteDestroyed(shard, 4*l.step/l.page) })
		case isDraft(shard.name):
			err = db.Write(ctx, func(t *Tx) error { t.destroyAbandonedDraft(shard.name); return nil })
		case full && shard.journalBytes > 0 || shard.journalBytes >= l.checkpointThreshold(shard):
			if err = (&checkpoint{db: db, limits: l, shard: shard, restRatio: l.restRatioFor(shard)}).run(ctx); err == nil {
				err = db.expire(ctx, l, shard.name)
			}
		case shard.hasExpired() || shard.needsExpiry():
			err = db.expire(ctx, l, shard.name)
		}
		if err != nil && !errors.Is(err, errConflict) && failure == nil {
			failure = fmt.Errorf("shard %q: %w", shard.name, err)
		}
	}
	return failure
}

func (s shardRow) hasExpired() bool { return s.expires != 0 && s.expires <= time.Now().Unix() }

// needsExpiry reports whether the shard has checkpointed entries, and no time is set for deleting any.
func (s shardRow) needsExpiry() bool { return s.expires == 0 && s.checkpointed > s.expiring }

// expire deletes a shard's entries whose retention is over, and starts the retention of those checkpointed since.
func (db *DB) expire(ctx context.Context, l limits, name store.Shard) error {
	const rows = 100
	for {
		shard, err := db.shard(ctx, name)
		switch {
		case err != nil:
			return err
		case shard.hasExpired():
			err = db.writeInSteps(ctx, l, func(t *Tx) bool { return t.deleteExpired(shard, rows) })
		case !shard.needsExpiry():
			return nil
		}
		if err == nil {
			err = db.Write(ctx, func(t *Tx) error { return t.setExpiry(shard, time.Now().Add(l.retention)) })
		}
		if err != nil {
			return err
		}
	}
}

// writeInSteps runs step in one transaction after another, with pauses, until it reports that nothing is left.
func (db *DB) writeInSteps(ctx context.Context, l limits, step func(*Tx) (more bool)) error {
	for rest := wait.Pace(ctx, l.restRatio); ; rest() {
		var more bool
		err := db.Write(ctx, func(t *Tx) error {
			more = step(t)
			return nil
		})
		if err != nil || !more {
			return err
		}
	}
}
