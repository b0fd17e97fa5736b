package sqlstore

import (
	"context"
	"database/sql"
	"errors"
)

// A Tx is a transaction, bound to its context. It is for one goroutine.
type Tx struct {
	ctx context.Context
	tx  querier
	db  *DB
	err error // of the first Exec that failed
}

// A querier is a *sql.Tx, or a *sql.DB for statements outside a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// reader runs each query on its own, outside any transaction.
func (db *DB) reader(ctx context.Context) *Tx { return &Tx{ctx: ctx, tx: db.readers, db: db} }

// writer commits each statement on its own.
func (db *DB) writer(ctx context.Context) *Tx { return &Tx{ctx: ctx, tx: db.pool, db: db} }

// Write runs do in a READ COMMITTED transaction, and returns nil once that is durable. If a statement
// fails, Write rolls back and returns its error. Otherwise, if do fails, it rolls back and returns that error.
//
// Keep transactions short: SQLite has one writer, which scores wait for, and
// PostgreSQL ends a transaction that is idle for ten seconds.
func (db *DB) Write(ctx context.Context, do func(*Tx) error) error {
	return db.transact(ctx, db.pool, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, do)
}

// Each runs a query, scans each row into fields, and calls row after each.
func (db *DB) Each(ctx context.Context, fields []any, row func(), query string, args ...any) error {
	return db.reader(ctx).each(fields, func() error { row(); return nil }, query, args...)
}

// read runs do on a read-only snapshot of the database. It may take long without blocking writes.
func (db *DB) read(ctx context.Context, do func(*Tx) error) error {
	return db.transact(ctx, db.readers, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, do)
}

func (db *DB) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, do func(*Tx) error) error {
	tx, err := pool.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // has nothing to add to the error that caused it
	t := &Tx{ctx: ctx, tx: tx, db: db}
	if err = do(t); t.err != nil && !errors.Is(err, t.err) {
		return t.err
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

// Exec runs a statement, and returns how many rows it changed. Once a statement
// has failed, Exec does nothing and returns 0, and [DB.Write] returns the error.
func (t *Tx) Exec(query string, args ...any) (rows int64) {
	switch prepared, ok := t.db.prepared.Load(query); {
	case t.err != nil:
	case ok:
		rows, t.err = rowsAffected(t.tx.(*sql.Tx).StmtContext(t.ctx, prepared.(*sql.Stmt)).ExecContext(t.ctx, args...))
	default:
		rows, t.err = rowsAffected(t.tx.ExecContext(t.ctx, query, args...))
	}
	return rows
}

// exec is Exec for a caller who needs the error at once. It reports whether any row changed.
func (t *Tx) exec(query string, args ...any) (bool, error) {
	rows := t.Exec(query, args...)
	return rows > 0, t.err
}

func rowsAffected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// A callback of each returns errStop to end the query early without an error.
var errStop = errors.New("enough rows")

// each runs a query, scans each row into fields, and calls row after each. Once an Exec has failed, it returns that error.
func (t *Tx) each(fields []any, row func() error, query string, args ...any) error {
	if t.err != nil {
		return t.err
	}
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := row(); errors.Is(err, errStop) {
			break
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// first scans the first row of a query into fields, and reports whether there was one.
func (t *Tx) first(fields []any, query string, args ...any) (found bool, err error) {
	err = t.each(fields, func() error { found = true; return errStop }, query, args...)
	return found, err
}

// exists reports whether a query of one column finds a row.
func (t *Tx) exists(query string, args ...any) (bool, error) {
	return t.first([]any{new(any)}, query, args...)
}

func (t *Tx) hasTable(name string) (bool, error) {
	if t.db.dialect == SQLite {
		return t.exists(`SELECT 1 FROM sqlite_schema WHERE name = $1`, name)
	}
	return t.exists(`SELECT 1 WHERE to_regclass($1) IS NOT NULL`, name)
}
