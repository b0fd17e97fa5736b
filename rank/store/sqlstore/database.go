package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/rankcast/rankcast/rank/store"
)

// A Dialect is a kind of database.
type Dialect string

// The dialects. Write a statement as PostgreSQL and SQLite both take it, with parameters as $1, $2 and so on.
// For MySQL, a [Tx] rewrites the parameters, casts to BIGINT, and ON CONFLICT (column) DO NOTHING.
const (
	SQLite     Dialect = "sqlite"
	PostgreSQL Dialect = "postgres"
	MySQL      Dialect = "mysql" // and MariaDB
)

// These apply to a database on a server.
const (
	maxConnections = 12
	connectTimeout = 5 * time.Second
)

// A DB is the SQL database of a store. A feature may keep its own tables in it,
// which a migration of this package must make. It is safe for concurrent use.
type DB struct {
	name    string // safe to show: it has no password
	dialect Dialect

	pool    *sql.DB
	readers *sql.DB // a long read here does not block a write

	// lock takes a lock that only one node can hold at a time.
	lock func(context.Context) (unlock func() error, err error)

	node     string       // a random name; empty unless a Store opened the database
	nodeLock *flock.Flock // in SQLite, shows that a node is using the file
	pooled   atomic.Bool  // a connection pooler, such as PgBouncer, is in front of PostgreSQL

	prepared sync.Map // of *sql.Stmt by query, for use in a transaction
}

// isURL reports whether an address names a server and not a file. Anything that could contain a
// password counts as a URL, so that it is never shown or used as a file name.
func isURL(address string) bool {
	return strings.Contains(address, "://") || strings.HasPrefix(address, "postgres:") || strings.Contains(address, "password=") || isMySQLURL(address)
}

// hasUnescapedPassword reports whether part of a URL's password would be parsed as the host or the database name, which errors quote.
func hasUnescapedPassword(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	return strings.Contains(rest[strings.IndexAny(rest+"/", "/?#"):], "@") || strings.Count(rest, "@") > 1
}

// connect opens a URL or an existing SQLite file, and changes nothing.
func connect(address string) (*DB, error) {
	switch {
	case isMySQLURL(address):
		return connectMySQL(address)
	case isURL(address):
		return connectPostgres(address)
	}
	return connectSQLite(address)
}

// openPool gives a database on a server its connections, which reads and writes share.
func (db *DB) openPool(connector driver.Connector) {
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	pool.SetConnMaxIdleTime(time.Minute)
	db.pool, db.readers = pool, pool
}

// create is like connect, but first creates a SQLite file that is missing.
func create(address string) (*DB, error) {
	if !isURL(address) {
		if err := createSQLite(address); err != nil {
			return nil, err
		}
	}
	return connect(address)
}

// setUp migrates the database, prepares its statements, and runs finish. Only one node at a time does this.
func (db *DB) setUp(ctx context.Context, finish func() error) error {
	unlock, err := db.lock(ctx)
	if err != nil {
		return err
	}
	if err = db.Write(ctx, (*Tx).migrate); err == nil && db.dialect == SQLite {
		err = db.prepare(ctx)
	}
	if err == nil {
		err = finish()
	}
	return errors.Join(err, unlock())
}

// noLock is the lock of a database that nobody else can be using.
func noLock(context.Context) (unlock func() error, err error) {
	return func() error { return nil }, nil
}

// probe reports whether a write could succeed, and changes nothing.
func (db *DB) probe(ctx context.Context) error {
	if db.dialect == SQLite {
		return db.pool.PingContext(ctx)
	}
	return db.Write(withBarrier(ctx), func(*Tx) error { return nil })
}

// shard returns a shard's row, or the zero row if there is none.
func (db *DB) shard(ctx context.Context, name store.Shard) (shardRow, error) {
	return db.reader(ctx).shard(name)
}

// readOnce connects to a database, which a server may be using, and runs do on a snapshot of it. It
// creates nothing. If there is no data, the error matches [fs.ErrNotExist].
func readOnce(ctx context.Context, address string, do func(*Tx) error) error {
	db, err := connect(address)
	if err != nil {
		return err
	}
	defer db.close()
	return db.read(ctx, func(t *Tx) error {
		if err := t.checkLayout(); err != nil {
			return fmt.Errorf("%s: %w", db.name, err)
		}
		return do(t)
	})
}

// close closes the writer last, because only it can clean up SQLite's -wal and -shm files.
func (db *DB) close() error {
	err := errors.Join(db.readers.Close(), db.pool.Close())
	if db.nodeLock != nil {
		err = errors.Join(err, db.nodeLock.Unlock())
	}
	return err
}

// Dialect returns the kind of the database.
func (db *DB) Dialect() Dialect { return db.dialect }
