package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/rankcast/rankcast/rank/store"
)

// A Dialect is a kind of database.
type Dialect string

// The dialects. Both take parameters as $1, $2 and so on.
const (
	SQLite     Dialect = "sqlite"
	PostgreSQL Dialect = "postgres"
)

// A database holds the journal and the pages. Its methods may be called at once.
type database struct {
	name    string // fit to be shown
	dialect Dialect

	pool    *sql.DB
	readers *sql.DB // for reads, which may last without holding up a write

	// lock keeps every other node that calls it waiting, until unlock.
	lock func(context.Context) (unlock func() error, err error)

	node     string       // a random name, if this is a node's way to a database that nodes share
	presence *flock.Flock // and, for SQLite, its lock
	pooled   atomic.Bool  // a pooler stands in front of PostgreSQL

	// Every commit runs these, so they are parsed once.
	advance, insert statement
}

// isURL tells a server's address from the path of a file. Whatever could hold
// a password counts as an address, so that it is never shown or made a file's name.
func isURL(address string) bool {
	return strings.Contains(address, "://") || strings.HasPrefix(address, "postgres:") || strings.Contains(address, "password=")
}

// connect reaches a PostgreSQL URL or an existing SQLite file, and changes nothing.
func connect(address string) (*database, error) {
	if isURL(address) {
		return connectPostgres(address)
	}
	return connectSQLite(address)
}

// create is connect, and makes a SQLite file that is missing.
func create(address string) (*database, error) {
	if !isURL(address) {
		if err := createSQLite(address); err != nil {
			return nil, err
		}
	}
	return connect(address)
}

// setUp migrates a database, readies it for writing, and then runs finish.
// Meanwhile any other node that sets it up waits.
func (db *database) setUp(ctx context.Context, finish func() error) error {
	unlock, err := db.lock(ctx)
	if err != nil {
		return err
	}
	if err = db.write(ctx, txn.migrate); err == nil {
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

// probe tells whether a write could succeed, and changes nothing.
func (db *database) probe(ctx context.Context) error {
	if db.dialect == SQLite {
		return db.pool.PingContext(ctx)
	}
	return db.write(withBarrier(ctx), func(txn) error { return nil })
}

// shard returns what the database knows of a shard, which is zero if there is none.
func (db *database) shard(ctx context.Context, name store.Shard) (shardState, error) {
	return txn{ctx, db.readers, db}.shard(name)
}

// peek shows do a database at one instant, whether or not a server has it open.
// It creates nothing. If there is no data, the error matches [fs.ErrNotExist].
func peek(ctx context.Context, address string, do func(txn) error) error {
	db, err := connect(address)
	if err != nil {
		return err
	}
	defer db.close()
	return db.read(ctx, func(t txn) error {
		if err := t.checkLayout(); err != nil {
			return fmt.Errorf("%s: %w", db.name, err)
		}
		return do(t)
	})
}

// close lets the writer go last, as it is the one to tidy SQLite's side files.
func (db *database) close() error {
	err := errors.Join(db.readers.Close(), db.pool.Close())
	if db.presence != nil {
		err = errors.Join(err, db.presence.Unlock())
	}
	return err
}
