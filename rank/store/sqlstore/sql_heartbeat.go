package sqlstore

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

// Behind a pooler a node has no session in which to hold the node lock, and MySQL has no shared
// locks of that kind. There the node renews a row every second instead.
const (
	heartbeatTTL        = 10 * time.Second
	heartbeatTimeout    = heartbeatTTL / 2
	endHeartbeatTimeout = 2 * time.Second // it delays a node's exit

	postgresNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`
	mysqlNow    = `(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)`
)

// now is an SQL expression for the server's time, in Unix milliseconds.
func (db *DB) now() string {
	if db.dialect == MySQL {
		return mysqlNow
	}
	return postgresNow
}

// heartbeat shows that a node without the node lock is using the database.
func (db *DB) heartbeat(ctx context.Context) error {
	return db.writeHeartbeat(ctx, heartbeatTimeout, func(t *Tx) {
		args := []any{db.node, heartbeatTTL.Milliseconds()}
		if t.Exec(`UPDATE rankcast_nodes SET expires = `+db.now()+` + $2 WHERE node = $1`, args...) == 0 {
			t.Exec(`INSERT INTO rankcast_nodes VALUES ($1, `+db.now()+` + $2) ON CONFLICT (node) DO NOTHING`, args...)
		}
	})
}

// endHeartbeat removes the node's row, and those of nodes that were killed.
func (db *DB) endHeartbeat(ctx context.Context) error {
	return db.writeHeartbeat(ctx, endHeartbeatTimeout, func(t *Tx) {
		t.Exec(`DELETE FROM rankcast_nodes WHERE node = $1 OR expires < `+db.now(), db.node)
	})
}

func (db *DB) writeHeartbeat(ctx context.Context, timeout time.Duration, write func(*Tx)) error {
	if db.dialect != MySQL && !db.pooled.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return db.Write(ctx, func(t *Tx) error { write(t); return nil })
}

// checkNoHeartbeat returns errSourceInUse if a node renews its row. It waits for the row of a killed node to expire.
func (db *DB) checkNoHeartbeat(ctx context.Context) error {
	t := db.reader(ctx)
	if exists, err := t.hasTable("rankcast_nodes"); !exists {
		return err
	}
	for first := int64(0); ; wait.For(ctx, lockPoll) {
		var latest int64
		alive, err := t.first([]any{&latest}, `SELECT expires FROM rankcast_nodes WHERE expires > `+db.now()+` ORDER BY expires DESC`)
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
