package archive

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/wait"
)

// limits pace the background work. Sizes are in bytes.
type limits struct {
	page    int // a page is split above this, and joined to the next below a quarter of it
	step    int // what one transaction reads or writes, and so how long a commit may wait
	minFold int // the least journal that is worth a fold
	maxFold int // the most journal that a fold takes into memory
	rest    int // how many times longer than a fold's step the pause after it is

	// These are for a journal that nodes share.
	keep   time.Duration // how long folded entries stay, at least, for a replay and against a resend
	lease  time.Duration // how long a fold that shows no progress is left alone
	stall  time.Duration // the same for a rebuild
	hurry  time.Duration // how long after a repair starts a reader would rather wait for it
	chunk  int           // how many cells a step of a repair puts
	copies int           // how much stored data is held for stale reads, in several times as much memory
}

var (
	defaultLimits = limits{page: 32 << 10, step: 128 << 10, minFold: 64 << 10, maxFold: 64 << 20, rest: 3}

	sharedLimits = func() limits {
		l := defaultLimits
		l.keep, l.lease, l.stall, l.hurry = 5*time.Minute, 20*time.Second, 3*time.Second, 500*time.Millisecond
		l.chunk, l.copies = 600, 32<<20
		return l
	}()
)

// dueAt is the size at which a shard's journal is folded: half that of its pages. A
// fold may rewrite them all, so this keeps its cost for each write constant,
// and the size of the journal in proportion.
func (l limits) dueAt(shard shardState) int { return min(max(shard.pageBytes/2, l.minFold), l.maxFold) }

// restFor leaves the database to scores for most of a fold, unless folds are falling behind.
func (l limits) restFor(shard shardState) int {
	if shard.journalBytes > l.dueAt(shard)*3/2 {
		return 0
	}
	return l.rest
}

// tidy clears destroyed shards and folds those that are due, or with thorough
// all that have entries. A shard that fails does not hold back the others.
func (db *database) tidy(ctx context.Context, l limits, thorough bool) error {
	if thorough {
		l.minFold = 1
	}
	var shards []shardState
	failure := db.read(ctx, func(t txn) (err error) {
		shards, err = t.untidyShards(l.minFold, time.Now())
		return err
	})
	for _, shard := range shards {
		var err error
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case shard.name == "":
			err = db.clear(ctx, l, shard)
		case thorough && shard.journalBytes > 0 || shard.journalBytes >= l.dueAt(shard):
			if err = (&fold{db: db, limits: l, shard: shard, rest: l.restFor(shard)}).run(ctx); err == nil {
				err = db.expire(ctx, l, shard.name)
			}
		case shard.hasExpired() || shard.needsExpiry():
			err = db.expire(ctx, l, shard.name)
		}
		if err != nil && !errors.Is(err, errOvertaken) && failure == nil {
			failure = fmt.Errorf("shard %q: %w", shard.name, err)
		}
	}
	return failure
}

func (s shardState) hasExpired() bool { return s.expires != 0 && s.expires <= time.Now().Unix() }

// needsExpiry tells whether entries are folded, and no time is set for any to go.
func (s shardState) needsExpiry() bool { return s.expires == 0 && s.folded > s.expiring }

// expire deletes a shard's folded entries, a generation at a time, once they have been kept long enough.
func (db *database) expire(ctx context.Context, l limits, name store.Shard) error {
	const rows = 100
	for {
		shard, err := db.shard(ctx, name)
		switch {
		case err != nil:
			return err
		case shard.hasExpired():
			err = db.until(ctx, l, func(t txn) (bool, error) { return t.expire(shard, rows) })
		case !shard.needsExpiry():
			return nil
		}
		if err == nil {
			err = db.write(ctx, func(t txn) error { return t.doom(shard, time.Now().Add(l.keep)) })
		}
		if err != nil {
			return err
		}
	}
}

func (db *database) clear(ctx context.Context, l limits, shard shardState) error {
	// Freeing a page costs less than rewriting it.
	return db.until(ctx, l, func(t txn) (bool, error) { return t.clear(shard, 4*l.step/l.page) })
}

// until runs step in one transaction after another, for as long as it says that there is more.
func (db *database) until(ctx context.Context, l limits, step func(txn) (more bool, err error)) error {
	for rest := wait.Pace(ctx, l.rest); ; rest() {
		var more bool
		err := db.write(ctx, func(t txn) (err error) {
			more, err = step(t)
			return err
		})
		if err != nil || !more {
			return err
		}
	}
}
