package sqlstore

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"github.com/rankcast/rankcast/rank/store"
)

// A knownFile is a path, and the file that was there when it was first found.
type knownFile struct {
	path string
	info fs.FileInfo
}

func findFile(path string) (knownFile, error) {
	info, err := os.Stat(path)
	return knownFile{path, info}, err
}

const errRemoved = store.RefusalError("a file of the data folder was removed, emptied or replaced while in use: put it back, or restart the server")

// checkInPlace fails if the file was removed or replaced, or is smaller than minSize. SQLite would go
// on writing to the file that it has open, and those commits would be lost at the next start.
func (f knownFile) checkInPlace(minSize int64) error {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!os.SameFile(f.info, info) || info.Size() < minSize) {
		return fmt.Errorf("%s: %w", f.path, errRemoved)
	}
	return err
}

// A sqliteConnector is a [driver.Connector] to one file.
type sqliteConnector struct {
	file    knownFile
	connect func(context.Context, knownFile) (driver.Conn, error)
}

func (sqliteConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if err := c.file.checkInPlace(0); err != nil {
		return nil, err
	}
	conn, err := c.connect(ctx, c.file)
	return conn, wrapFullDisk(err)
}

// openSQLite returns a connection that has already read the file, so its -wal and -shm files are open.
func openSQLite(ctx context.Context, file knownFile, settings string) (driverConn, error) {
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(file.path), "/"), // a drive letter needs the slash too
		RawQuery: "mode=rw&_busy_timeout=" + sqliteBusyTimeout + "&" + settings,
	}
	opened, err := new(sqlite.Driver).Open(address.String())
	if err != nil {
		return nil, err
	}
	conn := opened.(driverConn)
	if _, err := conn.ExecContext(ctx, `PRAGMA schema_version`, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// connectReader also works on a full disk, where SQLite cannot create its -shm file.
func connectReader(ctx context.Context, file knownFile) (driver.Conn, error) {
	conn, err := openSQLite(ctx, file, sqliteForReading)
	if !lacksRoomForIndex(err) {
		return conn, err
	}
	if conn, err = openSQLite(ctx, file, sqliteForReadingAlone); err != nil {
		return nil, err
	}
	return exclusiveConn{conn}, nil
}

// An exclusiveConn locks every other connection out, so the pool closes it after one use.
type exclusiveConn struct{ driverConn }

func (exclusiveConn) IsValid() bool { return false }

// A writerConn commits only while the file and its log are where the next start will look for them.
type writerConn struct {
	driverConn
	file, log knownFile
}

func connectWriter(ctx context.Context, file knownFile) (driver.Conn, error) {
	// SQLite puts the log beside the target of a link.
	target, err := filepath.EvalSymlinks(file.path)
	if err != nil {
		return nil, err
	}
	conn, err := openSQLite(ctx, file, sqliteForWriting)
	if err != nil {
		return nil, err
	}
	log, err := findFile(target + "-wal")
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &writerConn{conn, file, log}, nil
}

func (c *writerConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := c.driverConn.BeginTx(ctx, options)
	if err != nil {
		return nil, wrapFullDisk(err)
	}
	return writerTx{tx, c}, nil
}

type writerTx struct {
	driver.Tx
	conn *writerConn
}

func (t writerTx) Commit() error {
	if err := cmp.Or(t.conn.file.checkInPlace(1), t.conn.log.checkInPlace(0)); err != nil {
		return errors.Join(err, t.Rollback())
	}
	return wrapFullDisk(t.Tx.Commit())
}
