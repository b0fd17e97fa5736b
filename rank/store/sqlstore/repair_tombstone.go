package sqlstore

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A destroyed shard leaves a tombstone in the index, so that a database that goes back to before
// the destruction cannot bring the shard back. A tombstone is the state of a rebuild that
// never ends, so the index refuses reads and writes of it. Its token is this prefix and a Unix time.
const tombstonePrefix = "destroyed."

// tombstoneTTL is how long a tombstone stays, at least. A replica is seldom further behind.
const tombstoneTTL = time.Hour

func newTombstone(incarnation int64) store.ShardState {
	return store.ShardState{Incarnation: incarnation, Rebuild: tombstonePrefix + strconv.FormatInt(time.Now().Unix(), 10)}
}

func isTombstone(state store.ShardState) bool {
	return strings.HasPrefix(state.Rebuild, tombstonePrefix)
}

// resolveTombstone deals with a tombstone of a shard that lives in the journal. A journal that knows of
// the destruction has made the shard again. Any other has gone back, and must destroy the shard once more.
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

// isGone tells whether the index has a destroyed shard as it should: not at all, or as a recent tombstone.
func isGone(state store.ShardState) bool {
	if !isTombstone(state) {
		return state == store.ShardState{}
	}
	made, err := strconv.ParseInt(strings.TrimPrefix(state.Rebuild, tombstonePrefix), 10, 64)
	return err == nil && time.Since(time.Unix(made, 0)) < tombstoneTTL
}
