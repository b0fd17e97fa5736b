package sqlstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

// Each node holds a shared lock on its database, so that Copy can tell that it is in use. The lock
// goes when the node ends, even by a crash.
const (
	// nodeLockSuffix names the lock file beside a SQLite database.
	nodeLockSuffix = ".nodes"

	// In PostgreSQL each direct connection holds an advisory lock. Its keys are "rank" in ASCII and the
	// schema, because each schema of a database may hold a separate installation.
	postgresTakeNodeLock = `SELECT pg_advisory_lock_shared(1918987883, oid::int) FROM pg_namespace WHERE nspname = current_schema()`
	postgresFindNodeLock = `SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid
		WHERE datname = current_database() AND locktype = 'advisory' AND classid = 1918987883 AND objsubid = 2
		AND objid = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('rankcast_shards'))`

	// disconnectDelay is how long a node's sessions may outlast the node.
	disconnectDelay = time.Second
)

// registerNode marks the database as in use by this node until it is closed. Call it before any query.
func (db *DB) registerNode(ctx context.Context) (err error) {
	db.node = rand.Text()
	if db.dialect == SQLite {
		db.nodeLock = flock.New(db.name+nodeLockSuffix, flock.SetPermissions(0o600))
		_, err = db.nodeLock.TryRLockContext(ctx, lockPoll)
	}
	return err
}

// checkNoNodes returns errSourceInUse if a node is using a database. It creates nothing.
func checkNoNodes(ctx context.Context, address string) error {
	db, err := connect(address)
	if err != nil {
		return err
	}
	defer db.close()
	for began := time.Now(); ; wait.For(ctx, lockPoll) {
		switch locked, err := db.hasLockedNode(ctx); {
		case err != nil || !locked && db.dialect == SQLite:
			return err
		case !locked:
			return db.checkNoHeartbeat(ctx)
		case time.Since(began) >= disconnectDelay:
			return errSourceInUse
		}
	}
}

func (db *DB) hasLockedNode(ctx context.Context) (bool, error) {
	switch db.dialect {
	case PostgreSQL:
		return db.reader(ctx).exists(postgresFindNodeLock)
	case MySQL:
		return false, nil // its nodes write heartbeats
	case SQLite:
	}
	lock := flock.New(db.name+nodeLockSuffix, flock.SetFlag(os.O_RDONLY))
	taken, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !taken, errors.Join(err, lock.Unlock())
}
