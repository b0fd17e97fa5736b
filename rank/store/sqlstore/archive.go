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

// rememberedShards is how many shards a node vouches for without asking the journal again.
const rememberedShards = 100_000

// Options are the settings of an Archive.
type Options struct {
	// First is the shard that names all the others. It is repaired before them,
	// and before Open returns.
	First store.Shard

	// Log hears of repairs and outages. The default is [slog.Default].
	Log *slog.Logger
}

// An Archive is a store that has its truth in a journal and answers from an
// index, which it repairs. Any number of nodes may share the two. All its
// methods may be called at once.
//
// Reads and notices do not wait for the journal, so they can show a batch that
// is not yet acknowledged. While the journal is away, writes are refused and
// reads go on. While the index is, reads are answered from the journal, as stale.
type Archive struct {
	journal
	index store.Index
	first store.Shard
	site  string // the journal's name, which the index keeps as its owner

	known   *lru.Cache[store.Shard, knowledge]
	usurped atomic.Bool // the index has another owner, and must be left alone
	watch   watch
	copies  copies

	crew     *crew
	repairs  flights
	rebuilds chan struct{} // has an item for each large one under way
}

var (
	_ store.Store = (*Archive)(nil)
	_ store.Clock = (*Archive)(nil)
)

// Open joins an index to the database at a postgres:// URL or in a SQLite file,
// which it makes or migrates as needed. A new database takes in what the index
// has. No error holds a password.
func Open(ctx context.Context, index store.Index, address string, options Options) (*Archive, error) {
	db, err := create(address)
	if err != nil {
		return nil, fmt.Errorf("cannot use the database: %w", err)
	}
	a := &Archive{
		journal: newJournal(db, sharedLimits, cmp.Or(options.Log, slog.Default())),
		index:   index, first: options.First, crew: newCrew(), rebuilds: make(chan struct{}, largeRebuilds),
	}
	a.known, _ = lru.New[store.Shard, knowledge](rememberedShards) // fails only for a size below 1
	a.watch.doubt.Store(true)

	if err = db.attend(ctx); err == nil {
		err = db.setUp(ctx, func() error {
			if err := db.heartbeat(ctx); err != nil {
				return err
			}
			return a.pair(ctx)
		})
	}
	if err == nil {
		err = a.repair(a.first).wait(ctx, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the database %s: %w", db.name, errors.Join(err, a.Close()))
	}
	return a, nil
}

// Run checks the index and folds the journal until ctx ends. Without it writes
// are as safe, but a shard is repaired only when it is used, and the journal only grows.
func (a *Archive) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { a.keepTidy(ctx) })
	group.Go(func() {
		a.repeat(ctx, "the node cannot show the database that it is running; trying again every second", func() error { return a.db.heartbeat(ctx) })
	})
	a.repeat(ctx, "Redis cannot be checked against the database; trying again every second", func() error { return a.check(ctx) })
}

// Time implements [store.Clock] with the index's clock. An index that has none runs on this machine.
func (a *Archive) Time(ctx context.Context) (time.Time, error) {
	if clock, ok := a.index.(store.Clock); ok {
		return clock.Time(ctx)
	}
	return time.Now(), nil
}

// Close ends the repairs, which any node can take up, and leaves the index open.
// Call it once Run has returned.
func (a *Archive) Close() error {
	a.crew.stop()
	_ = a.db.endHeartbeat(context.Background()) // or the row expires
	return a.db.close()
}

// knowledge is what a node last learnt of a shard from the journal.
type knowledge struct {
	held store.Position
	era  uint64 // of the index when it was found on the chain; 0 if it was not
	lost bool   // the journal has gone back, and is to follow the index
}

func (a *Archive) recall(shard store.Shard) knowledge {
	known, _ := a.known.Get(shard)
	return known
}

// learn takes a verdict on what the index said in the given era, or a later one.
func (a *Archive) learn(shard store.Shard, v verdict, era uint64) {
	switch {
	case v.lost:
		a.known.Add(shard, knowledge{era: era, lost: true})
	case v.life == 0:
		a.known.Remove(shard)
	case v.held:
		a.known.Add(shard, knowledge{held: v.head.Position, era: era})
	default:
		a.known.Add(shard, knowledge{held: v.head.Position})
	}
}

// refutes tells whether an index that is at this position has gone back.
func (k knowledge) refutes(p store.Position) bool { return p.Version <= k.held.Version && p != k.held }
