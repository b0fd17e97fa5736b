package sqlstore

import (
	"context"
	"database/sql"
	"errors"
)

// A txn is a transaction, bound to its context. Its methods are the package's SQL.
type txn struct {
	ctx context.Context
	tx  querier
	db  *database
}

// A querier is a *sql.Tx, or for a lone statement a pool.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// write runs do in a transaction, which is durable if there is no error.
func (db *database) write(ctx context.Context, do func(txn) error) error {
	return db.transact(ctx, db.pool, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, do)
}

// read shows do the database at one instant, for as long as it likes.
func (db *database) read(ctx context.Context, do func(txn) error) error {
	return db.transact(ctx, db.readers, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, do)
}

func (db *database) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, do func(txn) error) error {
	tx, err := pool.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // has nothing to add to the error that caused it
	if err := do(txn{ctx, tx, db}); err != nil {
		return err
	}
	return tx.Commit()
}

// exec runs a statement, and tells whether it changed any row.
func (t txn) exec(query string, args ...any) (bool, error) {
	return changed(t.tx.ExecContext(t.ctx, query, args...))
}

// A statement is a query that is parsed once. SQLite's is prepared. PostgreSQL's
// driver prepares queries by itself, where a pooler does not forbid it.
type statement struct {
	query    string
	prepared *sql.Stmt
}

func (db *database) newStatement(ctx context.Context, query string) (s statement, err error) {
	if s.query = query; db.dialect == SQLite {
		s.prepared, err = db.pool.PrepareContext(ctx, query)
	}
	return s, err
}

// run is exec for a statement.
func (t txn) run(s statement, args ...any) (bool, error) {
	if s.prepared == nil {
		return t.exec(s.query, args...)
	}
	return changed(t.tx.(*sql.Tx).StmtContext(t.ctx, s.prepared).ExecContext(t.ctx, args...))
}

func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// errEnough, from the callback of each, ends the query early and is no failure.
var errEnough = errors.New("enough rows")

func (t txn) each(fields []any, row func() error, query string, args ...any) error {
	return EachRow(t.ctx, t.tx, fields, row, query, args...)
}

// EachRow runs a query on a transaction or a pool, scans every row into fields, and calls row after each.
func EachRow(ctx context.Context, on querier, fields []any, row func() error, query string, args ...any) error {
	rows, err := on.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := row(); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// first scans the first row of a query into fields, and tells whether there was one.
func (t txn) first(fields []any, query string, args ...any) (found bool, err error) {
	err = t.each(fields, func() error { found = true; return errEnough }, query, args...)
	return found, err
}
