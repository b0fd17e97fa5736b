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

// Every node of a shared database holds a shared lock, which ends with the node however that ends.
const (
	// nodeLockSuffix names the file that is locked, beside SQLite's.
	nodeLockSuffix = ".nodes"

	// In PostgreSQL each direct connection has the lock. Its keys are "rank" in ASCII and
	// the schema, as one database may have a site in each.
	postgresTakeNodeLock = `SELECT pg_advisory_lock_shared(1918987883, oid::int) FROM pg_namespace WHERE nspname = current_schema()`
	postgresFindNodeLock = `SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid
		WHERE datname = current_database() AND locktype = 'advisory' AND classid = 1918987883 AND objsubid = 2
		AND objid = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('rankcast_shards'))`

	// disconnectDelay allows for the sessions of a node, which outlast it by a moment.
	disconnectDelay = time.Second
)

// registerNode shows that a node is using the database, until close. It must come before any query.
func (db *DB) registerNode(ctx context.Context) (err error) {
	db.node = rand.Text()
	if db.dialect == SQLite {
		db.nodeLock = flock.New(db.name+nodeLockSuffix, flock.SetPermissions(0o600))
		_, err = db.nodeLock.TryRLockContext(ctx, lockPoll)
	}
	return err
}

// checkNoNodes returns errStillServed if a node is using a database. It creates nothing.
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
	if db.dialect == PostgreSQL {
		return db.reader(ctx).exists(postgresFindNodeLock)
	}
	lock := flock.New(db.name+nodeLockSuffix, flock.SetFlag(os.O_RDONLY))
	taken, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !taken, errors.Join(err, lock.Unlock())
}
