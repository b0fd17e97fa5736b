package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// sqliteForWriting syncs every commit, through the drive's cache on macOS too. The commit that fills
	// SQLite's log also copies it to the main file, so the log is kept to 2 MB.
	//
	// It also zeroes deleted data. secure_delete(FAST) would skip the overflow pages that hold long
	// values. Only checkpoints free those, so a commit of scores pays nothing for it.
	sqliteForWriting = "_journal_mode=WAL&_synchronous=FULL&_pragma=fullfsync(1)&_txlock=immediate" +
		"&_pragma=wal_autocheckpoint(500)&_pragma=journal_size_limit(8388608)&_pragma=secure_delete(ON)"

	// With mode=ro, SQLite would create its -wal and -shm files and be unable to remove them.
	sqliteForReading = "_query_only=1"

	// With an exclusive lock, SQLite keeps its log's index in memory, and needs no -shm file.
	sqliteForReadingAlone = "_pragma=locking_mode(EXCLUSIVE)&" + sqliteForReading

	sqliteBusyTimeout = "5000" // milliseconds

	sqliteReaders = 8
	lockPoll      = 20 * time.Millisecond
)

// usedSuffix names an empty file beside a shared SQLite database. It shows that the database was set
// up, so that a lost database is not mistaken for a new one.
const usedSuffix = ".used"

func isMissingOrEmpty(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0
}

// createSQLite creates the file, unless there has been one before. SQLite itself would make it
// readable by everyone, and with it the -wal and -shm files, which copy its mode.
func createSQLite(path string) error {
	if _, err := os.Stat(path + usedSuffix); err == nil && isMissingOrEmpty(path) {
		return damaged("%[1]s is missing or empty, though it has been used (to start afresh, delete %[1]s%[2]s)", path, usedSuffix)
	}
	// O_EXCL avoids opening an existing file, because closing it would drop every lock that the process has on it.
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
func connectSQLite(path string) (*DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := findFile(absolute)
	if err != nil {
		return nil, err
	}
	// As durable as fsync, and quicker. A system that lacks it keeps fsync.
	_, _ = sqlite.Fdatasync(true)

	db := &DB{name: path, dialect: SQLite}
	db.lock = func(ctx context.Context) (func() error, error) {
		lock := flock.New(absolute+".setup", flock.SetPermissions(0o600))
		_, err := lock.TryLockContext(ctx, lockPoll)
		return func() error {
			if isMissingOrEmpty(absolute) { // setting it up failed
				return lock.Unlock()
			}
			return errors.Join(os.WriteFile(absolute+usedSuffix, nil, 0o600), lock.Unlock())
		}, err
	}
	// SQLite has one writer. With a single connection, writers queue instead of polling for the lock, so a
	// commit gets in between any two steps of a checkpoint.
	db.pool = sqlitePool(file, connectWriter, 1)
	db.readers = sqlitePool(file, connectReader, sqliteReaders)
	return db, nil
}

func sqlitePool(file knownFile, connect func(context.Context, knownFile) (driver.Conn, error), connections int) *sql.DB {
	pool := sql.OpenDB(sqliteConnector{file, connect})
	pool.SetMaxOpenConns(connections)
	return pool
}

// sqliteCode returns the extended result code of an error from SQLite, and otherwise 0. Its low byte is the primary code.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// lacksRoomForIndex reports whether SQLite could not create or grow its -shm file.
func lacksRoomForIndex(err error) bool {
	return sqliteCode(err) == sqlite3.SQLITE_IOERR_SHMOPEN || sqliteCode(err) == sqlite3.SQLITE_IOERR_SHMSIZE
}

// wrapFullDisk makes an error that a full disk caused match [store.ErrFull].
func wrapFullDisk(err error) error {
	full := sqliteCode(err) == sqlite3.SQLITE_FULL || lacksRoomForIndex(err) || errors.Is(err, syscall.ENOSPC)
	if full && !errors.Is(err, store.ErrFull) {
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return err
}
