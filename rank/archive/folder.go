package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/rankcast/rankcast/rank/store"
)

const databaseFile = "rankcast.db"

// A Folder is the embedded store: shards in memory, and their journal in a
// SQLite file. All its methods may be called at once.
//
// Reads and notices do not wait for the journal, so they can show a batch that
// is not yet acknowledged. While the journal fails, writes are refused and reads go on.
type Folder struct {
	reader
	journal
	memory store.Store
	lock   *flock.Flock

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
	f := &Folder{seed: maphash.MakeSeed()}
	if err := f.open(ctx, dir, log); err != nil {
		return nil, fmt.Errorf("data folder %q: %w", dir, errors.Join(err, f.release()))
	}
	return f, nil
}

func (f *Folder) open(ctx context.Context, dir string, log *slog.Logger) (err error) {
	if f.lock, err = lockFolder(dir); err != nil {
		return err
	}
	db, err := create(Place{Folder: dir}.address())
	if err != nil {
		return err
	}
	f.journal = newJournal(db, defaultLimits, log)
	f.queue.retains, db.lock = true, noLock
	return db.setUp(ctx, func() error { return f.load(ctx) })
}

func (f *Folder) load(ctx context.Context) error {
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

// Commit implements [store.Store]. Every outcome, a refusal too, rests on the
// batches before it, and so waits until the journal has them.
func (f *Folder) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	var receipt store.Receipt
	err := f.write(ctx, shard, func() (*run, error) {
		_, before, err := f.memory.Read(ctx, shard, nil)
		if err != nil {
			return nil, err
		}
		receipt, err = f.memory.Commit(ctx, shard, batch)
		notice := receipt.Notice
		// The receipt of a resent batch starts from an earlier position.
		if err != nil || notice.Previous != before.Position || notice.Head == before {
			return nil, err
		}
		return &run{shard: notice.Shard, head: notice.Head, entries: []entry{newEntry(batch, receipt)}, begins: before.Rev == 0}, nil
	})
	if err != nil {
		return store.Receipt{}, err
	}
	return receipt, nil
}

// Destroy implements [store.Store]. It returns once the end of the shard is in
// the journal; Run frees the space.
func (f *Folder) Destroy(ctx context.Context, shard store.Shard) error {
	return f.write(ctx, shard, func() (*run, error) {
		if err := f.memory.Destroy(ctx, shard); err != nil {
			return nil, err
		}
		return &run{shard: store.Shard(strings.Clone(string(shard))), ends: true}, nil
	})
}

// write makes a change to a shard in memory, and waits for the journal. After a
// failure none is made until the journal has caught up, which bounds how far memory runs ahead.
func (f *Folder) write(ctx context.Context, shard store.Shard, change func() (*run, error)) error {
	if f.queue.isFailing() {
		if err := f.queue.sync(ctx); err != nil {
			return err
		}
	}
	stripe := &f.stripes[maphash.Comparable(f.seed, shard)%uint64(len(f.stripes))]
	stripe.Lock()
	r, outcome := change()
	if r != nil {
		f.queue.add(r)
	}
	stripe.Unlock()
	if r == nil {
		return cmp.Or(f.queue.sync(ctx), outcome)
	}
	v, err := f.queue.await(ctx, r)
	if err == nil && !v.held {
		return errOffChain
	}
	return err
}

// Run folds the journal until ctx ends, and saves what a failure left waiting.
// Without it writes are as safe, but the files only grow.
func (f *Folder) Run(ctx context.Context) { f.keepTidy(ctx) }

// Close saves what is waiting and lets another server have the folder. Call it
// once Run has returned.
func (f *Folder) Close() error {
	return errors.Join(f.queue.sync(context.Background()), f.release())
}

func (f *Folder) release() (err error) {
	if f.db != nil {
		err = f.db.close()
	}
	if f.lock != nil {
		err = errors.Join(err, f.lock.Unlock())
	}
	return err
}
