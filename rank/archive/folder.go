package archive

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/rankcast/rankcast/rank/store"
)

// ErrInUse refuses a data folder that another process has open.
var ErrInUse = errors.New("another server is using it: stop that one, give this one its own folder with --data, or run both on one Redis with --redis")

const (
	databaseFile = "rankcast.db"
	lockFile     = "rankcast.lock"

	tidyEvery = time.Second

	// thoroughEvery bounds how long a quiet shard keeps dropped tables and
	// deleted cells in its pages.
	thoroughEvery = 10 * time.Minute
)

// A Folder is the embedded store: shards in memory, and their journal in a
// SQLite file. All its methods may be called at once.
//
// Reads and notices do not wait for the journal, so they can show a batch that
// is not yet acknowledged. While the journal fails, writes are refused and reads go on.
type Folder struct {
	reader
	memory store.Store
	db     *database
	queue  *queue
	lock   *flock.Flock
	log    *slog.Logger
	limits limits

	// A shard's stripe is held from a write in memory until its entry is queued.
	stripes [64]sync.Mutex
	seed    maphash.Seed
}

// A reader is the part of a store that changes nothing.
type reader interface {
	Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error)
	Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error)
	Listen(ctx context.Context, heard func(store.Notice), missed func())
}

var _ store.Store = (*Folder)(nil)

// OpenFolder loads the data in dir, which it makes if need be, and keeps other
// servers out of it until Close. What it makes, only its owner can read.
func OpenFolder(ctx context.Context, dir string, log *slog.Logger) (*Folder, error) {
	f := &Folder{log: log, limits: defaultLimits, seed: maphash.MakeSeed()}
	f.lock = flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600))
	if err := f.open(ctx, dir); err != nil {
		return nil, fmt.Errorf("data folder %q: %w", dir, errors.Join(err, f.release()))
	}
	return f, nil
}

func (f *Folder) open(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	locked, err := f.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return ErrInUse
	}
	if f.db, err = create(filepath.Join(dir, databaseFile)); err != nil {
		return err
	}
	if err = f.db.upgrade(ctx); err != nil {
		return err
	}
	f.queue = newQueue(f.db, f.log)
	return f.db.read(ctx, func(t txn) error {
		shards, err := t.liveShards()
		if err != nil {
			return err
		}
		f.memory, err = restore(t, shards)
		f.reader = f.memory
		return err
	})
}

// SQL returns the database, for tables of the caller's own, which a migration
// must make. Keep transactions short: SQLite has one connection, which scores wait for.
func (f *Folder) SQL() (*sql.DB, Dialect) { return f.db.pool, f.db.dialect }

// Commit implements [store.Store]. Every outcome, a refusal too, rests on the
// batches before it, and so waits until the journal has them.
func (f *Folder) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	var receipt store.Receipt
	err := f.write(ctx, shard, func() error {
		_, before, err := f.memory.Read(ctx, shard, nil)
		if err != nil {
			return err
		}
		if receipt, err = f.memory.Commit(ctx, shard, batch); err != nil {
			return err
		}
		// The receipt of a resent batch starts from an earlier position.
		if notice := receipt.Notice; notice.Previous == before.Position && notice.Head != before {
			f.queue.add(newEntry(batch, receipt))
		}
		return nil
	})
	if err != nil {
		return store.Receipt{}, err
	}
	return receipt, nil
}

// Destroy implements [store.Store]. It returns once the end of the shard is in
// the journal; Run frees the space.
func (f *Folder) Destroy(ctx context.Context, shard store.Shard) error {
	return f.write(ctx, shard, func() error {
		err := f.memory.Destroy(ctx, shard)
		if err == nil {
			f.queue.add(entry{shard: store.Shard(strings.Clone(string(shard)))})
		}
		return err
	})
}

// write runs a change to a shard in memory, and waits for the journal.
func (f *Folder) write(ctx context.Context, shard store.Shard, change func() error) error {
	if err := f.queue.admit(ctx); err != nil {
		return err
	}
	stripe := &f.stripes[maphash.Comparable(f.seed, shard)%uint64(len(f.stripes))]
	stripe.Lock()
	outcome := change()
	stripe.Unlock()
	return cmp.Or(f.queue.sync(ctx), outcome)
}

// Run folds the journal until ctx ends, and saves what a failure left waiting.
// Without it writes are as safe, but the files only grow.
func (f *Folder) Run(ctx context.Context) {
	ticker := time.NewTicker(tidyEvery)
	defer ticker.Stop()
	lastThorough, failing := time.Now(), false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		thorough := time.Since(lastThorough) >= thoroughEvery
		if thorough {
			lastThorough = time.Now()
		}
		// Tidying goes on while the journal fails, as it may free the space.
		err := errors.Join(f.db.tidy(ctx, f.limits, thorough), f.queue.admit(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			f.log.Warn("the journal cannot be folded; trying again every second", "error", err)
		}
		failing = err != nil
	}
}

// Close saves what is waiting and lets another server have the folder. Call it
// once Run has returned.
func (f *Folder) Close() error {
	return errors.Join(f.queue.sync(context.Background()), f.release())
}

func (f *Folder) release() (err error) {
	if f.db != nil {
		err = f.db.close()
	}
	return errors.Join(err, f.lock.Unlock())
}
