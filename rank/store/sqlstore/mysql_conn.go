package sqlstore

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	// mysqlLongIdle is how many seconds a connection may be idle while it locks no row.
	mysqlLongIdle = "600"

	// During a write the server ends an idle connection sooner, because a frozen node's locks would block the other nodes.
	mysqlBeginWrite = `SET SESSION wait_timeout = 10; START TRANSACTION`
	mysqlAfterEnd   = `; SET SESSION wait_timeout = ` + mysqlLongIdle

	mysqlBeginRead = `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY`

	// mysqlBarrier changes a row, so that the commit syncs the log and with it all earlier commits. InnoDB can
	// show a commit to other connections before it is synced. Connections share out the rows, so that few wait.
	mysqlBarrier = `INSERT INTO rankcast_barriers VALUES (CONNECTION_ID() % 64, 0) ON DUPLICATE KEY UPDATE commits = commits + 1; `
)

// A mysqlConn checks the server's settings in every write transaction, without an extra round trip. A write
// transaction is READ COMMITTED, and a read-only one is REPEATABLE READ.
type mysqlConn struct {
	driverConn
	atomicWrites  bool      // the server's disk never tears a page
	checked       time.Time // when checkServer last passed
	inTransaction bool
}

// BeginTx implements [driver.ConnBeginTx].
func (c *mysqlConn) BeginTx(ctx context.Context, options driver.TxOptions) (_ driver.Tx, err error) {
	if options.ReadOnly {
		_, err = c.run(ctx, mysqlBeginRead)
	} else {
		err = c.beginWrite(ctx)
	}
	if err != nil {
		return nil, err
	}
	c.inTransaction = true
	return mysqlTx{ctx, c}, nil
}

func (c *mysqlConn) beginWrite(ctx context.Context) error {
	if err := c.checkServer(ctx); err != nil {
		return c.discard(err)
	}
	broken, err := c.pairs(ctx, mysqlBeginWrite+`; SELECT 'rule', `+mysqlBrokenRule)
	if err == nil {
		err = commitRuleError(broken["rule"])
	}
	return c.discard(err)
}

// ExecContext implements [driver.ExecerContext]. It wraps statements that are outside a transaction in
// one, in a single round trip, and counts the rows of the last.
func (c *mysqlConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if c.inTransaction {
		return c.driverConn.ExecContext(ctx, query, args)
	}
	if err := c.checkServer(ctx); err != nil {
		return nil, c.discard(err)
	}
	rows, err := c.run(ctx, `START TRANSACTION; `+query+`; COMMIT`, args...)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(rows[len(rows)-2]), nil
}

// run returns the rows that each statement changed. The server stops at one that fails, and run then closes the connection.
func (c *mysqlConn) run(ctx context.Context, statements string, args ...driver.NamedValue) (rows []int64, err error) {
	result, err := c.driverConn.ExecContext(ctx, statements, args)
	if err != nil {
		return nil, c.discard(err)
	}
	return result.(mysql.Result).AllRowsAffected(), nil
}

// pairs returns the rows of a query of two columns, as a map from the first to the second.
func (c *mysqlConn) pairs(ctx context.Context, query string) (map[string]string, error) {
	rows, err := c.QueryContext(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	row := make([]driver.Value, 2)
	for err = rows.Next(row); err == nil; err = rows.Next(row) {
		name, _ := row[0].([]byte)
		value, _ := row[1].([]byte) // empty for NULL
		found[string(name)] = string(value)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return found, errors.Join(err, rows.Close())
}

// discard closes the connection if there is an error, which ends its transaction, and returns the cause.
func (c *mysqlConn) discard(cause error) error {
	if cause == nil {
		return nil
	}
	_ = c.Close() // has nothing to add to the cause
	switch mysqlCode(cause) {
	case mysqlReadOnlyTable, mysqlPreventedByOption, mysqlReadOnlyTransaction, mysqlReadOnlyMode:
		return fmt.Errorf("%w: %w", readOnlyConnError{}, cause)
	}
	return cause
}

// A mysqlTx differs from the driver's transaction in that its end obeys the context.
type mysqlTx struct {
	ctx  context.Context
	conn *mysqlConn
}

func (t mysqlTx) Commit() error {
	if needsBarrier(t.ctx) {
		return t.end(mysqlBarrier + `COMMIT`)
	}
	return t.end(`COMMIT`)
}

func (t mysqlTx) Rollback() error { return t.end(`ROLLBACK`) }

func (t mysqlTx) end(statements string) error {
	t.conn.inTransaction = false
	_, err := t.conn.run(t.ctx, statements+mysqlAfterEnd)
	return err
}
