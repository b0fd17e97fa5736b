package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const databaseFile = "rankcast.db"

// A Folder is the embedded store. It keeps its shards in memory, and their journal in a SQLite file.
// It implements [store.Store], and is safe for concurrent use.
//
// Reads and notices do not wait for the journal, so they can show a batch that is not yet
// acknowledged. While the journal cannot be written, writes are refused and reads go on.
type Folder struct {
	reader
	journal
	dir     string
	memory  *memstore.Store
	lock    *flock.Flock
	commits commitCount

	unwritable atomic.Pointer[error] // what makeWritable last returned

	// A write holds its shard's lock until its entry is queued, so that entries queue in order.
	stripes [64]sync.Mutex
	seed    maphash.Seed
}

// A reader is the part of a store that changes nothing.
type reader interface {
	store.Copier
	Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error)
	Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error)
	Listen(ctx context.Context, heard func(store.Notice), missed func())
}

var _ store.Store = (*Folder)(nil)

// OpenFolder loads the data in dir, creating dir if needed, and locks it until [Folder.Close]. Only
// the owner can read the files that it creates. It refuses data that is damaged or missing, and on a
// full disk it opens read-only. Start [Folder.Run] in a goroutine afterwards.
func OpenFolder(ctx context.Context, dir string, log *slog.Logger) (*Folder, error) {
	f := &Folder{dir: dir, seed: maphash.MakeSeed()}
	if err := f.open(ctx, log); err != nil {
		return nil, fmt.Errorf("data folder %q: %w", dir, errors.Join(err, f.release()))
	}
	return f, nil
}

func (f *Folder) open(ctx context.Context, log *slog.Logger) (err error) {
	if f.lock, err = lockFolder(f.dir); err != nil {
		return err
	}
	place := Place{Folder: f.dir}
	err = place.inspect(ctx, func(t *Tx, shards []shardRow) (err error) {
		if err = t.checkStructure(); err == nil {
			f.memory, err = restore(t, shards)
		}
		return err
	})
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		f.memory = memstore.New()
	} else if err != nil {
		return err
	}
	db, err := create(place.address())
	if err != nil {
		return err
	}
	f.reader, f.journal = f.memory, newJournal(db, defaultLimits, log)
	f.queue.retryFailed, f.queue.onSaved, db.lock = true, f.commits.add, noLock

	if err = f.makeWritable(ctx); !isNew && (errors.Is(err, store.ErrFull) || sqliteCode(err)&0xff == sqlite3.SQLITE_IOERR) {
		log.Error("the data folder cannot be written, so writes are refused until it can; check that its disk has room", "error", err)
		return nil
	}
	return wrapDamage(err)
}

// makeWritable migrates the database and prepares it for commits. Until it succeeds, writes fail with its error.
func (f *Folder) makeWritable(ctx context.Context) error {
	err := wrapFullDisk(f.db.setUp(ctx, func() error { return f.commits.open(ctx, f.dir, f.db) }))
	if err != nil {
		_, _ = f.db.truncateWAL(ctx) // gives back the space that a failed migration took
	}
	f.unwritable.Store(&err)
	return err
}

// Commit implements [store.Store]. Even a refusal depends on the batches before it, so every answer
// waits until the journal has those.
func (f *Folder) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	var receipt store.Receipt
	err := f.write(ctx, shard, func() (*saveRequest, error) {
		_, before, err := f.memory.Read(ctx, shard, nil)
		if err != nil {
			return nil, err
		}
		receipt, err = f.memory.Commit(ctx, shard, batch)
		notice := receipt.Notice
		// Only a batch that changed the shard in this call needs an entry. A resent one has an earlier Previous.
		if err != nil || notice.Previous != before.Position || notice.Head == before {
			return nil, err
		}
		return &saveRequest{shard: notice.Shard, head: notice.Head, entries: []entry{newEntry(batch, receipt)}, create: before.Rev == 0}, nil
	})
	if err != nil {
		return store.Receipt{}, err
	}
	return receipt, nil
}

// Destroy implements [store.Store]. It returns once the journal marks the shard as destroyed. Run frees the space later.
func (f *Folder) Destroy(ctx context.Context, shard store.Shard) error {
	return f.write(ctx, shard, func() (*saveRequest, error) {
		_, head, err := f.memory.Read(ctx, shard, nil)
		if err == nil {
			err = f.memory.Destroy(ctx, shard)
		}
		if err != nil || head.Rev == 0 {
			return nil, err
		}
		return &saveRequest{shard: store.Shard(strings.Clone(string(shard))), destroy: true}, nil
	})
}

// write changes a shard in memory, and waits for the journal. After a failure it first saves what is
// queued, so that memory cannot run far ahead of the journal.
func (f *Folder) write(ctx context.Context, shard store.Shard, change func() (*saveRequest, error)) error {
	if err := *f.unwritable.Load(); err != nil {
		return err
	}
	if f.queue.isFailing() {
		if err := f.queue.sync(ctx); err != nil {
			return wrapFullDisk(err)
		}
	}
	stripe := &f.stripes[maphash.Comparable(f.seed, shard)%uint64(len(f.stripes))]
	stripe.Lock()
	r, outcome := change()
	if r != nil {
		f.queue.add(r)
	}
	stripe.Unlock()
	return cmp.Or(wrapFullDisk(f.awaitJournal(ctx, r)), outcome)
}

// awaitJournal returns once r and all earlier requests are durable. If r is nil, it waits for all that is queued.
func (f *Folder) awaitJournal(ctx context.Context, r *saveRequest) error {
	if r == nil {
		return f.queue.sync(ctx)
	}
	v, err := f.queue.await(ctx, r)
	if err == nil && !v.saved {
		return errDiverged
	}
	return err
}

// Run does the background work until ctx ends: it checkpoints the journal, and retries saves that failed. Without
// it writes are just as durable, but the files only grow, and a folder opened on a full disk stays read-only.
func (f *Folder) Run(ctx context.Context) {
	// A migration can run for long before it finds the disk full, so pause in proportion between attempts.
	for pause := tick; *f.unwritable.Load() != nil; {
		if !wait.For(ctx, pause) {
			return
		}
		began := time.Now()
		if f.makeWritable(ctx) == nil {
			f.log.Info("the data folder can be written again")
		}
		pause = tick + 10*time.Since(began)
	}
	f.runMaintenance(ctx)
}

// Close saves what is queued and unlocks the folder. Call it after Run has returned.
func (f *Folder) Close() error {
	return errors.Join(f.queue.sync(context.Background()), f.release())
}

func (f *Folder) release() (err error) {
	if f.db != nil {
		err = errors.Join(f.db.close(), f.commits.close())
	}
	if f.lock != nil {
		err = errors.Join(err, f.lock.Unlock())
	}
	return err
}
