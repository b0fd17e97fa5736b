package sqlstore

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

// Behind a pooler a node has no session in which to hold the node lock. It renews a row every second instead.
const (
	heartbeatTTL     = 10 * time.Second
	heartbeatTimeout = 2 * time.Second

	postgresNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`
)

// heartbeat shows that a node behind a pooler is using the database.
func (db *DB) heartbeat(ctx context.Context) error {
	return db.execIfPooled(ctx, `INSERT INTO rankcast_nodes VALUES ($1, `+postgresNow+` + $2)
		ON CONFLICT (node) DO UPDATE SET expires = excluded.expires`, db.node, heartbeatTTL.Milliseconds())
}

// endHeartbeat removes the node's row, and those of nodes that were killed.
func (db *DB) endHeartbeat(ctx context.Context) error {
	return db.execIfPooled(ctx, `DELETE FROM rankcast_nodes WHERE node = $1 OR expires < `+postgresNow, db.node)
}

func (db *DB) execIfPooled(ctx context.Context, query string, args ...any) error {
	if !db.pooled.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	_, err := db.pool.ExecContext(ctx, query, args...)
	return err
}

// checkNoHeartbeat returns errSourceInUse if a node renews its row. It waits for the row of a killed node to expire.
func (db *DB) checkNoHeartbeat(ctx context.Context) error {
	t := db.reader(ctx)
	if exists, err := t.hasTable("rankcast_nodes"); !exists {
		return err
	}
	for first := int64(0); ; wait.For(ctx, lockPoll) {
		var latest int64
		alive, err := t.first([]any{&latest}, `SELECT expires FROM rankcast_nodes WHERE expires > `+postgresNow+` ORDER BY expires DESC`)
		switch {
		case !alive || err != nil:
			return err
		case first == 0:
			first = latest
		case latest > first:
			return errSourceInUse
		}
	}
}
