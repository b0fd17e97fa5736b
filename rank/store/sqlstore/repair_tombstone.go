package sqlstore

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A destroyed shard leaves a tombstone in the index, so that a database that is rolled back cannot
// bring the shard back. A tombstone looks like a rebuild that never ends, so the index refuses to read
// or write the shard. Its rebuild token is this prefix and a Unix time.
const tombstonePrefix = "destroyed."

// tombstoneTTL is the least time that a tombstone stays. A database replica is seldom further behind.
const tombstoneTTL = time.Hour

func newTombstone(incarnation int64) store.ShardState {
	return store.ShardState{Incarnation: incarnation, Rebuild: tombstonePrefix + strconv.FormatInt(time.Now().Unix(), 10)}
}

func isTombstone(state store.ShardState) bool {
	return strings.HasPrefix(state.Rebuild, tombstonePrefix)
}

// resolveTombstone handles a tombstone for a shard that exists in the journal. If the journal recorded the destruction,
// the shard was created again since, and is rebuilt. Otherwise the journal was rolled back, and destroys it again.
func (r *repair) resolveTombstone(ctx context.Context, incarnation int64) error {
	destroyed, err := r.db.reader(ctx).wasDestroyed(r.shard)
	if err != nil {
		return err
	}
	if destroyed && incarnation != r.seen.Incarnation {
		return r.rebuild(ctx)
	}
	if _, err = r.queue.save(ctx, &saveRequest{shard: r.shard, incarnation: incarnation, destroy: true, recordDestroy: true}); err == nil {
		r.logRepair("the database had gone back, as after a failover; a shard that it brought back was destroyed again")
	}
	return err
}

// isGone reports whether a state in the index is right for a destroyed shard: no state, or a recent tombstone.
func isGone(state store.ShardState) bool {
	if !isTombstone(state) {
		return state == store.ShardState{}
	}
	made, err := strconv.ParseInt(strings.TrimPrefix(state.Rebuild, tombstonePrefix), 10, 64)
	return err == nil && time.Since(time.Unix(made, 0)) < tombstoneTTL
}
