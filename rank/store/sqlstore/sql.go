package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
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
// a server ends a transaction that is idle for ten seconds.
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
		query, args = t.db.translate(query, args)
		rows, t.err = rowsAffected(t.tx.ExecContext(t.ctx, query, args...))
	}
	return rows
}

// DeleteSome deletes up to limit rows of a table, and returns how many. The condition may end in ORDER BY.
func (t *Tx) DeleteSome(table string, limit int, where string, args ...any) (rows int64) {
	some := fmt.Sprintf(`FROM %s WHERE %s LIMIT $%d`, table, where, len(args)+1)
	switch t.db.dialect {
	case PostgreSQL:
		some = `FROM ` + table + ` WHERE ctid = ANY(ARRAY(SELECT ctid ` + some + `))`
	case SQLite:
		some = `FROM ` + table + ` WHERE rowid IN (SELECT rowid ` + some + `)`
	case MySQL:
	}
	return t.Exec(`DELETE `+some, append(args, limit)...)
}

func (db *DB) translate(query string, args []any) (string, []any) {
	if db.dialect == MySQL {
		return toMySQL(query, args)
	}
	return query, args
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
	query, args = t.db.translate(query, args)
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

// findTable finds the table or view of a name.
var findTable = map[Dialect]string{
	SQLite:     `SELECT 1 FROM sqlite_schema WHERE name = $1`,
	PostgreSQL: `SELECT 1 WHERE to_regclass($1) IS NOT NULL`,
	MySQL:      `SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = $1`,
}

func (t *Tx) hasTable(name string) (bool, error) { return t.exists(findTable[t.db.dialect], name) }
