package archive

import (
	"context"
	"errors"
	"fmt"
)

// limits are the sizes, in bytes, that pace the background work.
type limits struct {
	page    int // a page is split above this, and joined to the next below a quarter of it
	step    int // what one transaction reads or writes, and so how long a commit may wait
	minFold int // the least journal that is worth a fold
	maxFold int // the most journal that a fold takes into memory
}

var defaultLimits = limits{page: 32 << 10, step: 128 << 10, minFold: 64 << 10, maxFold: 64 << 20}

// due tells whether a shard's journal has reached half the size of its pages. A
// fold may rewrite them all, so this keeps its cost for each write constant,
// and the size of the journal in proportion.
func (l limits) due(shard shardState) bool {
	return shard.journalBytes >= min(max(shard.pageBytes/2, l.minFold), l.maxFold)
}

// tidy clears destroyed shards and folds those that are due, or with thorough
// all that have entries. A shard that fails does not hold back the others.
func (db *database) tidy(ctx context.Context, l limits, thorough bool) error {
	if thorough {
		l.minFold = 1
	}
	var shards []shardState
	failure := db.read(ctx, func(t txn) (err error) {
		shards, err = t.untidyShards(l.minFold)
		return err
	})
	for _, shard := range shards {
		var err error
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case shard.name == "":
			err = db.clear(ctx, l, shard)
		case thorough || l.due(shard):
			err = (&fold{db: db, limits: l, shard: shard}).run(ctx)
		}
		if err != nil && !errors.Is(err, errOvertaken) && failure == nil {
			failure = fmt.Errorf("shard %q: %w", shard.name, err)
		}
	}
	return failure
}

func (db *database) clear(ctx context.Context, l limits, shard shardState) error {
	// Freeing a page costs far less than writing it.
	rows := 4 * l.step / l.page
	for more := true; more; {
		err := db.write(ctx, func(t txn) (err error) {
			more, err = t.clear(shard, rows)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
