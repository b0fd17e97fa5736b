package archive

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// sqliteForWriting syncs every commit, through the drive's cache on macOS too.
// The commit that fills the log also copies it to the main file, so the log is
// kept short: 2 MB.
const sqliteForWriting = "_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)&_txlock=immediate" +
	"&_pragma=wal_autocheckpoint(500)&_pragma=journal_size_limit(8388608)"

// openSQLite opens a file for writing, and makes or migrates it as needed.
func openSQLite(ctx context.Context, path string) (*database, error) {
	// SQLite would let everyone read a new file. Its side files copy this one's mode.
	file, err := os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	// As durable as fsync, and quicker. A system that lacks it keeps fsync.
	_, _ = sqlite.Fdatasync(true)

	db, err := connectSQLite(path, sqliteForWriting)
	if err != nil {
		return nil, err
	}
	if err = db.write(ctx, txn.migrate); err == nil {
		err = db.prepare(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.pool.Close())
	}
	return db, nil
}

// readSQLite shows do a file at one instant, whether or not a server has it open.
func readSQLite(ctx context.Context, path string, do func(txn) error) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	// Under mode=ro, SQLite would make side files and be unable to remove them.
	db, err := connectSQLite(path, "_query_only=1")
	if err != nil {
		return err
	}
	defer db.pool.Close()
	return db.read(ctx, func(t txn) error {
		migrated, err := t.first([]any{new(int)}, `SELECT 1 FROM sqlite_schema WHERE name = 'rankcast_migrations'`)
		if err != nil {
			return err
		}
		if !migrated {
			return fs.ErrNotExist
		}
		if _, _, err := t.layout(); err != nil {
			return err
		}
		return do(t)
	})
}

func connectSQLite(path, settings string) (*database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), // a drive letter needs the slash too
		RawQuery: "mode=rw&_busy_timeout=5000&" + settings,
	}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	// SQLite has one writer. Queueing for the connection, unlike polling for its
	// lock, lets a commit in between any two steps of a fold.
	pool.SetMaxOpenConns(1)
	return &database{pool: pool}, nil
}
