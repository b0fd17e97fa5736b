// Package rank is the leaderboard: it takes scores, and changes and erases
// players. It imports no Redis, SQL or HTTP, and behaves the same on any store.
//
// An Engine also carries the parts that the rest is made of: the catalog of
// boards, the reader of standings and the runner of jobs. Whatever takes a
// *board.Board returns store.ErrStale if its settings are out of date, so call
// it inside Catalog.With.
package rank

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/catalog"
	"github.com/rankcast/rankcast/rank/changefeed"
	"github.com/rankcast/rankcast/rank/clock"
	"github.com/rankcast/rankcast/rank/rollover"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/store"
)

// Options have safe defaults.
type Options struct {
	// RetryWindow is how long, at least, a score's id is remembered: a day by default.
	RetryWindow time.Duration

	// Now is the clock. Uptime, which tells a jump of the clock from the passing
	// of time, is by default the monotonic clock in the readings of Now.
	Now    func() time.Time
	Uptime func() time.Duration

	Log *slog.Logger
}

// An Engine is one node's leaderboards. All its methods may be called at once.
type Engine struct {
	Store      store.Store
	Batcher    *batch.Batcher
	Catalog    *catalog.Catalog
	Standings  *standings.Reader
	ChangeFeed *changefeed.Feed
	Jobs       *rollover.Runner
	Now        func() time.Time

	clock       *clock.Clock
	retryWindow time.Duration
	lastStamp   atomic.Int64
	committed   []func(store.Notice)
	erasers     []Eraser

	playerTables []func(*board.Board) []PlayerTable
}

// New returns an engine on a store.
func New(s store.Store, options Options) *Engine {
	e := &Engine{Store: s, ChangeFeed: new(changefeed.Feed), Now: options.Now, retryWindow: cmp.Or(options.RetryWindow, 24*time.Hour)}
	if e.Now == nil {
		e.Now = time.Now
	}
	e.Batcher = batch.NewBatcher(s, func(notice store.Notice) {
		for _, tell := range e.committed {
			tell(notice)
		}
	})
	log := cmp.Or(options.Log, slog.Default())
	e.clock = clock.New(s, e.Now, options.Uptime, log)
	e.Batcher.Admit(e.clock.Check)
	e.Catalog = catalog.New(s, e.Batcher, e.Now)
	e.Jobs = rollover.NewRunner(e.Catalog, e.Batcher, e.clock, log, e.forgetIdleGuests)
	e.Standings = standings.NewReader(e.Batcher, e.ChangeFeed, e.Now, e.Jobs.Hurry)
	return e
}

// OnCommit has the notice of each of this node's commits passed to tell before
// its writers are answered. Call it before the engine is used.
func (e *Engine) OnCommit(tell func(store.Notice)) { e.committed = append(e.committed, tell) }

// RetryWindow is how long, at least, an id is remembered.
func (e *Engine) RetryWindow() time.Duration { return e.retryWindow }

// Ready refuses while the node's clock is over a minute from the store's. Such a node does not write.
func (e *Engine) Ready() error { return e.clock.Skewed() }

// Run hears the store's notices and does the jobs, until ctx ends.
func (e *Engine) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { e.ChangeFeed.Run(ctx, e.Store) })
	group.Go(func() { e.clock.Run(ctx) })
	e.Jobs.Run(ctx, min(time.Minute, e.retryWindow))
}

// Stamp returns the time, later at each call, so that scores have an order
// however coarse the clock. A tally has no room for odd nanoseconds.
func (e *Engine) Stamp() time.Time {
	now := e.Now().UnixNano() &^ 1
	for {
		last := e.lastStamp.Load()
		next := now
		if now <= last && last-now < int64(time.Second) { // past that, the clock was put right
			next = last + 2
		}
		if e.lastStamp.CompareAndSwap(last, next) {
			return time.Unix(0, next)
		}
	}
}
