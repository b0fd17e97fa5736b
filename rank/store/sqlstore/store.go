package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rankcast/rankcast/rank/store"
)

// statusCacheSize is the number of shards whose status a node remembers.
const statusCacheSize = 100_000

// Options are the settings of a [Store].
type Options struct {
	// First is the shard that lists all the others. It is repaired first, before Open returns.
	First store.Shard

	// Log receives messages about repairs and outages. The default is [slog.Default].
	Log *slog.Logger
}

// A Store answers from an index, such as Redis, and keeps the authoritative copy in a journal, from
// which it repairs the index. Any number of nodes may share the two. It is safe for concurrent use.
//
// Reads and notices do not wait for the journal, so they can show a batch that is not yet
// acknowledged. While the journal is unreachable, writes are refused and reads go on. While the index
// is unreachable, package localstore answers reads from the journal.
type Store struct {
	journal
	index      store.Index
	first      store.Shard
	databaseID string // the index stores this as its owner

	statuses     *lru.Cache[store.Shard, shardStatus]
	ownerChanged atomic.Bool // another database owns the index, so this node must not change it
	pending      pendingChecks

	repairs      *jobs
	rebuildSlots chan struct{} // a semaphore for large rebuilds
}

var (
	_ store.Store = (*Store)(nil)
	_ store.Clock = (*Store)(nil)
)

// Open returns a store on an index and a database. The address is a postgres:// or mysql:// URL, or the path of a
// SQLite file, which Open creates or migrates as needed. A new database imports what the index has. No
// error contains a password. Start [Store.Run] in a goroutine afterwards.
func Open(ctx context.Context, index store.Index, address string, options Options) (*Store, error) {
	db, err := create(address)
	if err != nil {
		return nil, fmt.Errorf("cannot use the database: %w", err)
	}
	s := &Store{
		journal: newJournal(db, sharedLimits, cmp.Or(options.Log, slog.Default())),
		index:   index, first: options.First, repairs: newJobs(), rebuildSlots: make(chan struct{}, maxLargeRebuilds),
	}
	s.pending.touched = map[store.Shard]bool{}
	s.statuses, _ = lru.New[store.Shard, shardStatus](statusCacheSize) // fails only for a size below 1

	if err = db.registerNode(ctx); err == nil {
		err = db.setUp(ctx, func() error {
			if err := db.heartbeat(ctx); err != nil {
				return err
			}
			return s.linkIndex(ctx)
		})
	}
	if err == nil {
		err = s.repair(s.first).wait(ctx, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the database %s: %w", db.name, errors.Join(err, s.Close()))
	}
	return s, nil
}

// Run does the background work until ctx ends: it checks the index and checkpoints the journal. Without it
// writes are just as durable, but a shard is repaired only when it is used, and the journal only grows.
func (s *Store) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { s.runMaintenance(ctx) })
	group.Go(func() {
		s.repeat(ctx, "the node cannot write its heartbeat to the database; trying again every second", func() error { return s.db.heartbeat(ctx) })
	})
	s.repeat(ctx, "Redis cannot be checked against the database; trying again every second", func() error { return s.check(ctx) })
}

// Time implements [store.Clock] with the index's clock, or with this machine's if the index has none.
func (s *Store) Time(ctx context.Context) (time.Time, error) {
	if clock, ok := s.index.(store.Clock); ok {
		return clock.Time(ctx)
	}
	return time.Now(), nil
}

// Close stops this node's repairs, which other nodes can take over, and closes the database but not
// the index. Call it after Run has returned.
func (s *Store) Close() error {
	s.repairs.stop()
	_ = s.db.endHeartbeat(context.Background()) // or the row expires
	return s.db.close()
}

// A shardStatus is what a node last learnt about a shard from the journal.
type shardStatus struct {
	durable       store.Position
	era           uint64 // the index's era when it was last found to agree with the journal; 0 if it did not
	journalBehind bool   // the journal was rolled back, and the shard must be recovered from the index
}

func (s *Store) status(shard store.Shard) shardStatus {
	status, _ := s.statuses.Get(shard)
	return status
}

// updateStatus records the journal's answer about a state that was read from the index in the given era or later.
func (s *Store) updateStatus(shard store.Shard, v saveResult, era uint64) {
	switch {
	case v.journalBehind:
		s.statuses.Add(shard, shardStatus{era: era, journalBehind: true})
	case v.incarnation == 0:
		s.statuses.Remove(shard)
	case v.saved:
		s.statuses.Add(shard, shardStatus{durable: v.head.Position, era: era})
	default:
		s.statuses.Add(shard, shardStatus{durable: v.head.Position})
	}
}

// showsRollback reports whether an index at position p lacks a batch that the journal is known to have.
func (s shardStatus) showsRollback(p store.Position) bool {
	return p.Version <= s.durable.Version && p != s.durable
}
