package archive

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// A database holds the journal and the pages. Its methods may be called at once.
type database struct {
	pool *sql.DB

	// Every commit runs these, so they are parsed once.
	advance, insert *sql.Stmt
}

// A txn is a transaction, bound to its context. Its methods are the package's SQL.
type txn struct {
	ctx context.Context
	tx  *sql.Tx
	db  *database
}

// write runs do in a transaction, which is durable if there is no error.
func (db *database) write(ctx context.Context, do func(txn) error) error {
	return db.transact(ctx, nil, do)
}

// read shows do the database at one instant.
func (db *database) read(ctx context.Context, do func(txn) error) error {
	return db.transact(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, do)
}

func (db *database) transact(ctx context.Context, options *sql.TxOptions, do func(txn) error) error {
	tx, err := db.pool.BeginTx(ctx, options)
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

// run is exec for a prepared statement.
func (t txn) run(statement *sql.Stmt, args ...any) (bool, error) {
	return changed(t.tx.StmtContext(t.ctx, statement).ExecContext(t.ctx, args...))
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

// each scans every row of a query into fields, and calls row after each.
func (t txn) each(fields []any, row func() error, query string, args ...any) error {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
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

// migrations are numbered from 1 by their names. Once released, none may change.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the layout up to date, all or nothing.
func (t txn) migrate() error {
	if _, err := t.exec(`CREATE TABLE IF NOT EXISTS rankcast_migrations (version BIGINT PRIMARY KEY)`); err != nil {
		return err
	}
	version, missing, err := t.layout()
	if err != nil {
		return err
	}
	for _, name := range missing {
		version++
		script, err := migrations.ReadFile(name)
		if err != nil {
			return err
		}
		if _, err := t.exec(string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if _, err := t.exec(`INSERT INTO rankcast_migrations VALUES ($1)`, version); err != nil {
			return err
		}
	}
	return nil
}

// layout returns the stored version and the migrations that it lacks. It
// refuses a version that this program does not know.
func (t txn) layout() (version int, missing []string, err error) {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return 0, nil, err
	}
	if _, err := t.first([]any{&version}, `SELECT COALESCE(MAX(version), 0) FROM rankcast_migrations`); err != nil {
		return 0, nil, err
	}
	if version > len(names) {
		return 0, nil, fmt.Errorf("a newer Rankcast wrote this data (layout %d; this one reads up to %d): "+
			"upgrade Rankcast, or restore a backup from before the upgrade", version, len(names))
	}
	return version, names[version:], nil
}
