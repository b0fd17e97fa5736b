package sqlview

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

const (
	// restRatio is how many times longer than a step the rest after it is. A
	// database that is busy makes steps slow, and so is left alone for longer.
	restRatio = 3

	// stepTimeout ends a transaction that waits for a user's lock, or for a server that is gone.
	stepTimeout = 10 * time.Second
)

var errReplaced = errors.New("another node has taken over the standings, or the database has gone back")

// tables are a node's way to the standings in SQL.
type tables struct {
	pool    *sql.DB
	dialect sqlstore.Dialect
	lease   time.Duration
	holder  string
	turn    sync.Mutex // held for a step and the rest after it

	// committed is an expiry that this node has committed. A database that has an earlier
	// one has gone back, and lacks standings that the node takes to be there.
	committed atomic.Int64
}

func newTables(database Database, lease time.Duration) *tables {
	pool, dialect := database.SQL()
	return &tables{pool: pool, dialect: dialect, lease: lease, holder: rand.Text()}
}

// takeLease reports whether this node now holds the lease. A wrong clock can
// move the lease early, but never lets two nodes write.
func (db *tables) takeLease(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	now := time.Now()
	db.committed.Store(now.Add(db.lease).UnixMilli())
	n, err := affected(db.pool.ExecContext(ctx, `UPDATE rankcast_standings_lease SET holder = $1, expires = $2 WHERE holder = $1 OR expires < $3`,
		db.holder, db.committed.Load(), now.UnixMilli()))
	return n > 0, err
}

func (db *tables) releaseLease(ctx context.Context) error {
	_, err := db.pool.ExecContext(ctx, `UPDATE rankcast_standings_lease SET expires = 0 WHERE holder = $1`, db.holder)
	return err
}

func affected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// A txn is a transaction that does nothing more once a statement has failed.
type txn struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

// exec returns how many rows a statement changed.
func (t *txn) exec(query string, args ...any) (n int64) {
	if t.err == nil {
		n, t.err = affected(t.tx.ExecContext(t.ctx, query, args...))
	}
	return n
}

// transact renews the lease and runs do, if there is one. The lease's row stays
// locked until the commit, so no other node can take over in between.
func (db *tables) transact(ctx context.Context, do func(*txn)) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	tx, err := db.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // has nothing to add to the error that caused it
	t := &txn{ctx: ctx, tx: tx}
	expires := time.Now().Add(db.lease).UnixMilli()
	renewed := t.exec(`UPDATE rankcast_standings_lease SET expires = CASE WHEN expires < $2 THEN $2 ELSE expires END
		WHERE holder = $1 AND expires >= $3`, db.holder, expires, db.committed.Load())
	if t.err == nil && renewed == 0 {
		return errReplaced
	}
	if do != nil {
		do(t)
	}
	if t.err != nil {
		return t.err
	}
	if err = tx.Commit(); err == nil {
		db.committed.Store(expires)
	}
	return err
}

// step is transact, one at a time and with a rest after each.
func (db *tables) step(ctx context.Context, do func(*txn)) error {
	db.turn.Lock()
	defer db.turn.Unlock()
	defer wait.Pace(ctx, restRatio)()
	return db.transact(ctx, do)
}

// each scans every row of a query into fields, and calls row after each.
func (db *tables) each(ctx context.Context, fields []any, row func(), query string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return sqlstore.EachRow(ctx, db.pool, fields, func() error { row(); return nil }, query, args...)
}
