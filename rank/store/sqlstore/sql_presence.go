package sqlstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/rankcast/rankcast/rank/wait"
)

// Every node of a shared database holds a shared lock, which ends with the node however that ends.
const (
	// presenceSuffix names the file that is locked, beside SQLite's.
	presenceSuffix = ".nodes"

	// In PostgreSQL each direct connection has the lock. Its keys are "rank" in ASCII and
	// the schema, as one database may have a site in each.
	postgresAttend   = `SELECT pg_advisory_lock_shared(1918987883, oid::int) FROM pg_namespace WHERE nspname = current_schema()`
	postgresAttended = `SELECT 1 FROM pg_locks JOIN pg_database ON database = pg_database.oid
		WHERE datname = current_database() AND locktype = 'advisory' AND classid = 1918987883 AND objsubid = 2
		AND objid = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('rankcast_shards'))`

	// leavingTime allows for the sessions of a node, which outlast it by a moment.
	leavingTime = time.Second
)

// attend shows that a node is using the database, until close. It must come before any query.
func (db *DB) attend(ctx context.Context) (err error) {
	db.node = rand.Text()
	if db.dialect == SQLite {
		db.presence = flock.New(db.name+presenceSuffix, flock.SetPermissions(0o600))
		_, err = db.presence.TryRLockContext(ctx, lockPoll)
	}
	return err
}

// checkVacant returns errStillServed if a node is using a database. It creates nothing.
func checkVacant(ctx context.Context, address string) error {
	db, err := connect(address)
	if err != nil {
		return err
	}
	defer db.close()
	for began := time.Now(); ; wait.For(ctx, lockPoll) {
		switch attended, err := db.attended(ctx); {
		case err != nil || !attended && db.dialect == SQLite:
			return err
		case !attended:
			return db.checkNoHeartbeat(ctx)
		case time.Since(began) >= leavingTime:
			return errStillServed
		}
	}
}

func (db *DB) attended(ctx context.Context) (bool, error) {
	if db.dialect == PostgreSQL {
		return db.reader(ctx).first([]any{new(int)}, postgresAttended)
	}
	lock := flock.New(db.name+presenceSuffix, flock.SetFlag(os.O_RDONLY))
	taken, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !taken, errors.Join(err, lock.Unlock())
}
