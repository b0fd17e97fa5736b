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

// statusCacheSize is how many shards a node vouches for without asking the journal again.
const statusCacheSize = 100_000

// Options are the settings of an Archive.
type Options struct {
	// First is the shard that names all the others. It is repaired before them,
	// and before Open returns.
	First store.Shard

	// Log hears of repairs and outages. The default is [slog.Default].
	Log *slog.Logger
}

// An Store is a store that has its truth in a journal and answers from an
// index, which it repairs. Any number of nodes may share the two. All its
// methods may be called at once.
//
// Reads and notices do not wait for the journal, so they can show a batch that
// is not yet acknowledged. While the journal is away, writes are refused and
// reads go on. While the index is, reads are answered from the journal, as stale.
type Store struct {
	journal
	index      store.Index
	first      store.Shard
	databaseID string // the journal's name, which the index keeps as its owner

	statuses     *lru.Cache[store.Shard, shardStatus]
	ownerChanged atomic.Bool // the index has another owner, and must be left alone
	pending      pendingChecks
	fallback     fallbackCache

	repairs      *jobs
	loads        *jobs         // of copies for the fallback
	rebuildSlots chan struct{} // has an item for each large one under way
}

var (
	_ store.Store = (*Store)(nil)
	_ store.Clock = (*Store)(nil)
)

// Open joins an index to the database at a postgres:// URL or in a SQLite file,
// which it makes or migrates as needed. A new database takes in what the index
// has. No error holds a password.
func Open(ctx context.Context, index store.Index, address string, options Options) (*Store, error) {
	db, err := create(address)
	if err != nil {
		return nil, fmt.Errorf("cannot use the database: %w", err)
	}
	s := &Store{
		journal: newJournal(db, sharedLimits, cmp.Or(options.Log, slog.Default())),
		index:   index, first: options.First, repairs: newJobs(), loads: newJobs(), rebuildSlots: make(chan struct{}, maxLargeRebuilds),
	}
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

// Run checks the index and folds the journal until ctx ends. Without it writes
// are as safe, but a shard is repaired only when it is used, and the journal only grows.
func (s *Store) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { s.runMaintenance(ctx) })
	group.Go(func() {
		s.repeat(ctx, "the node cannot show the database that it is running; trying again every second", func() error { return s.db.heartbeat(ctx) })
	})
	s.repeat(ctx, "Redis cannot be checked against the database; trying again every second", func() error { return s.check(ctx) })
}

// Time implements [store.Clock] with the index's clock. An index that has none runs on this machine.
func (s *Store) Time(ctx context.Context) (time.Time, error) {
	if clock, ok := s.index.(store.Clock); ok {
		return clock.Time(ctx)
	}
	return time.Now(), nil
}

// Close ends the repairs, which any node can take up, and leaves the index open.
// Call it once Run has returned.
func (s *Store) Close() error {
	s.repairs.stop()
	s.loads.stop()
	_ = s.db.endHeartbeat(context.Background()) // or the row expires
	return s.db.close()
}

// shardStatus is what a node last learnt of a shard from the journal.
type shardStatus struct {
	durable       store.Position
	era           uint64 // of the index when it was found on the chain; 0 if it was not
	journalBehind bool   // the journal has gone back, and is to follow the index
}

func (s *Store) status(shard store.Shard) shardStatus {
	status, _ := s.statuses.Get(shard)
	return status
}

// updateStatus takes a verdict on what the index said in the given era, or a later one.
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

// showsRollback tells whether an index that is at this position has gone back.
func (s shardStatus) showsRollback(p store.Position) bool {
	return p.Version <= s.durable.Version && p != s.durable
}
