package sqlstore

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// postgresSettings apply to one transaction only, because a pooler gives the session to other clients
	// afterwards. They make the commit wait for the disk and any synchronous standby, and warn if that wait is
	// cancelled. They also have the server end a frozen node's transaction, whose locks would block the other nodes.
	// The first two columns report whether the transaction is read-only, and whether there is a synchronous standby.
	postgresSettings = `SELECT current_setting('transaction_read_only') = 'on', current_setting('synchronous_standby_names') <> '',
		CASE WHEN current_setting('synchronous_commit') NOT LIKE 'remote%' THEN set_config('synchronous_commit', 'on', true) END,
		set_config('client_min_messages', 'warning', true), set_config('idle_in_transaction_session_timeout', '10s', true)`

	// postgresLongTimeouts is for a transaction that locks no row, and may be long.
	postgresLongTimeouts = `SET LOCAL idle_in_transaction_session_timeout = '10min'; SET LOCAL statement_timeout = 0`

	postgresBeginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED`
	postgresBeginRead  = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` + postgresSettings + `; ` + postgresLongTimeouts

	// postgresBarrier writes to the log, without changing a row or blocking anybody. PostgreSQL waits
	// for its standby only at the commit of a transaction that wrote to the log.
	postgresBarrier = `SELECT FROM rankcast_migrations WHERE version = 1 FOR KEY SHARE`

	readOnlyTransaction = "25006" // an SQLSTATE

	// waitCancelled is the key of a flag in a connection's custom data.
	waitCancelled = "rankcast.waitCancelled"
)

var errUnreplicated = errors.New("PostgreSQL's synchronous standby did not confirm the commit")

// noteCancelledWait records the server's warning, which is the only sign that a COMMIT did not wait for the standby.
func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[waitCancelled] = true
	}
}

// A postgresConn applies postgresSettings to every transaction, without an extra round trip. A write
// transaction is READ COMMITTED, and a read-only one is REPEATABLE READ.
type postgresConn struct {
	*stdlib.Conn
	pgx        *pgx.Conn
	hasStandby *atomic.Bool // as of the pool's latest transaction
	wrote      bool         // the open transaction has changed a row
}

// beginWrite begins a transaction, and leaves it open even if the server is read-only. When the caller
// then closes the connection, a pooler drops its own connection to that server too.
func beginWrite(ctx context.Context, conn *pgconn.PgConn) (hasStandby bool, err error) {
	results, err := conn.Exec(ctx, postgresBeginWrite+"; "+postgresSettings).ReadAll()
	if err != nil {
		return false, err
	}
	row := results[1].Rows[0]
	if string(row[0]) == "t" {
		return false, errReadOnlyServer
	}
	return string(row[1]) == "t", nil
}

// BeginTx implements [driver.ConnBeginTx].
func (c *postgresConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if options.ReadOnly {
		if _, err := c.pgx.Exec(ctx, postgresBeginRead); err != nil {
			return nil, c.discard(err)
		}
		return postgresTx{ctx: ctx, conn: c}, nil
	}
	hasStandby, err := beginWrite(ctx, c.pgx.PgConn())
	if err != nil {
		return nil, c.discard(err)
	}
	c.hasStandby.Store(hasStandby)
	c.wrote = false
	return postgresTx{ctx: ctx, conn: c, awaitsStandby: hasStandby}, nil
}

// ExecContext implements [driver.ExecerContext]. It wraps a statement that is outside a transaction in
// one, in a single round trip.
func (c *postgresConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if c.pgx.PgConn().TxStatus() != 'I' {
		result, err := c.Conn.ExecContext(ctx, query, args)
		if rows, _ := rowsAffected(result, err); rows > 0 {
			c.wrote = true
		}
		return result, err
	}

	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Value
	}
	var batch pgx.Batch
	var rows int64
	batch.Queue(postgresBeginWrite)
	batch.Queue(postgresSettings)
	batch.Queue(query, values...).Exec(func(tag pgconn.CommandTag) error {
		rows = tag.RowsAffected()
		return nil
	})
	batch.Queue("COMMIT")
	return driver.RowsAffected(rows), c.committed(c.pgx.SendBatch(ctx, &batch).Close(), c.hasStandby.Load())
}

// committed turns the driver's result of a commit into an error unless the commit is known to be durable.
func (c *postgresConn) committed(err error, awaitsStandby bool) error {
	_, cancelled := c.pgx.PgConn().CustomData()[waitCancelled]
	switch {
	case cancelled:
		return c.discard(errUnreplicated)
	case awaitsStandby && pgconn.Timeout(err):
		return c.discard(fmt.Errorf("%w in time, or the primary did not answer: %w", errUnreplicated, err))
	case err != nil:
		return c.discard(err)
	}
	return nil
}

// discard closes a connection that has failed, which ends its transaction, and returns the cause.
func (c *postgresConn) discard(cause error) error {
	wasClosed := c.pgx.IsClosed()
	_ = c.Close() // has nothing to add to the cause
	var refusal *pgconn.PgError
	switch {
	case errors.Is(cause, errReadOnlyServer), errors.As(cause, &refusal) && refusal.Code == readOnlyTransaction:
		return readOnlyConnError{}
	case wasClosed && pgconn.SafeToRetry(cause):
		return fmt.Errorf("%w: %w", driver.ErrBadConn, cause)
	}
	return cause
}

type postgresTx struct {
	ctx           context.Context
	conn          *postgresConn
	awaitsStandby bool
}

func (t postgresTx) Commit() error {
	query := "COMMIT"
	if t.awaitsStandby && !t.conn.wrote && needsBarrier(t.ctx) {
		query = postgresBarrier + "; COMMIT"
	}
	tag, err := t.conn.pgx.Exec(t.ctx, query)
	if err == nil && tag.String() == "ROLLBACK" {
		err = pgx.ErrTxCommitRollback
	}
	return t.conn.committed(err, t.awaitsStandby)
}

func (t postgresTx) Rollback() error {
	if _, err := t.conn.pgx.Exec(t.ctx, "ROLLBACK"); err != nil {
		return t.conn.discard(err)
	}
	return nil
}
