package archive

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

const (
	// sqliteForWriting syncs every commit, through the drive's cache on macOS too.
	// The commit that fills the log also copies it to the main file, so the log is
	// kept short: 2 MB.
	//
	// It zeroes what is deleted. FAST would skip pages that are freed whole, which
	// is where a long value is. Folds free those; a commit of scores only adds.
	sqliteForWriting = "_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)&_txlock=immediate" +
		"&_pragma=wal_autocheckpoint(500)&_pragma=journal_size_limit(8388608)&_pragma=secure_delete(ON)"

	// Under mode=ro, SQLite would make side files and be unable to remove them.
	sqliteForReading = "_query_only=1"

	sqliteBusyTimeout = "5000" // milliseconds

	sqliteReaders = 8
	lockPoll      = 20 * time.Millisecond
)

// createSQLite makes a file if there is none. SQLite would let everyone read it,
// and the side files, which copy its mode.
func createSQLite(path string) error {
	// Closing a file drops every lock that the process has on it, so one that exists is not opened.
	file, err := os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// connectSQLite opens a file that exists, whether or not another process has it open.
func connectSQLite(path string) (*database, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, err
	}
	// As durable as fsync, and quicker. A system that lacks it keeps fsync.
	_, _ = sqlite.Fdatasync(true)

	db := &database{name: path, dialect: SQLite}
	db.lock = func(ctx context.Context) (func() error, error) {
		lock := flock.New(absolute+".setup", flock.SetPermissions(0o600))
		_, err := lock.TryLockContext(ctx, lockPoll)
		return lock.Unlock, err
	}
	// SQLite has one writer. Queueing for the connection, unlike polling for its
	// lock, lets a commit in between any two steps of a fold.
	if db.pool, err = sqlitePool(absolute, sqliteForWriting, 1); err != nil {
		return nil, err
	}
	if db.readers, err = sqlitePool(absolute, sqliteForReading, sqliteReaders); err != nil {
		return nil, errors.Join(err, db.pool.Close())
	}
	return db, nil
}

func sqlitePool(path, settings string, connections int) (*sql.DB, error) {
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), // a drive letter needs the slash too
		RawQuery: "mode=rw&_busy_timeout=" + sqliteBusyTimeout + "&" + settings,
	}
	pool, err := sql.Open("sqlite", address.String())
	if err == nil {
		pool.SetMaxOpenConns(connections)
	}
	return pool, err
}

// emptyLog copies SQLite's log to the main file and truncates it: until then,
// either may have what was deleted. It reports whether that is done. Commits
// wait for it, so it gives up at once if a reader is in the way.
func (db *database) emptyLog(ctx context.Context) (done bool, err error) {
	if db.dialect != SQLite {
		return true, nil
	}
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	var busy bool
	if _, err = conn.ExecContext(ctx, `PRAGMA busy_timeout = 0`); err == nil {
		err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	}
	_, failure := conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA busy_timeout = `+sqliteBusyTimeout)
	return err == nil && !busy, errors.Join(err, failure)
}
