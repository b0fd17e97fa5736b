// Package rank is the leaderboard engine: it keeps boards, takes scores and gives exact ranks.
// It behaves the same on any [store.Store], and imports no Redis, SQL or HTTP.
//
// A program that embeds Rankcast makes an [Engine] and calls its methods. A [Feature] adds
// to the engine through a [Host]. An error that a client may see is an [Error].
package rank

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/internal/clock"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/internal/tasks"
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

// An Engine is one node's way to the boards of a store. Any number of engines may share
// a store. Once Use has added the features, all its methods may be called at once.
type Engine struct{ host *Host }

// New returns an engine on a store. Call Run too, or periods never end and subscribers hear nothing.
func New(s store.Store, options Options) *Engine {
	h := &Host{store: s, feed: new(changefeed.Feed), now: options.Now, log: cmp.Or(options.Log, slog.Default())}
	if h.now == nil {
		h.now = time.Now
	}
	h.engine = &Engine{h}
	h.meters, _ = lru.New[meterID, *rate.Limiter](maxMeters) // fails only for a size below 1
	h.clock = clock.New(s, h.now, options.Uptime, h.log)
	h.ledger = &ledger.Ledger{RetryWindow: cmp.Or(max(options.RetryWindow, 0), 24*time.Hour), SlidingExpiry: h.clock.SlidingExpiry}
	h.batcher = batch.NewBatcher(s, batch.Hooks{
		Admit:  h.clock.Check,
		WakeUp: func(target batch.Target, due time.Time) error { return h.tasks.WakeUp(target, due) },
		Committed: func(notice store.Notice) {
			for _, hook := range h.onCommit {
				hook(notice)
			}
		},
	})
	h.catalog = catalog.New(s, h.batcher, h.now)
	h.tasks = tasks.NewRunner(h.catalog, h.batcher, h.now, h.log)
	h.standings = standings.NewReader(h.batcher, h.feed, h.now, h.hurryWindow)
	h.OnCommit(h.tasks.Committed)
	h.OnErase(h.logEraser())
	h.handleCoreTasks()
	return h.engine
}

// Use adds features. Call it before anything else, and give every engine on a store the same ones.
func (e *Engine) Use(features ...Feature) {
	for _, feature := range features {
		feature.Register(e.host)
	}
}

// Run follows the store's changes and runs background tasks, until ctx ends.
func (e *Engine) Run(ctx context.Context) {
	h := e.host
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { h.feed.Run(ctx, h.store) })
	group.Go(func() { h.clock.Run(ctx, h.Catalog()) })
	group.Go(func() { h.upgrade(ctx) })
	_ = h.clock.Sync(ctx, h.Catalog()) // nothing expires until this succeeds, and the clock keeps trying
	h.tasks.Run(ctx)
}

// RunDueTasks runs background tasks until none is due. It is for tests that move the clock, in place of Run.
func (e *Engine) RunDueTasks(ctx context.Context) error {
	if err := e.host.clock.Sync(ctx, e.host.Catalog()); err != nil {
		return err
	}
	return e.host.tasks.RunDue(ctx)
}

// Ready refuses while the node's clock is over a minute from the store's. Such a node does not write.
func (e *Engine) Ready() error { return e.host.clock.Skewed() }

// WithLocalReads returns a context under which a board may be read from this node's copy of it, with no call to Redis.
// Such a read has this node's own writes. It has those of other nodes within milliseconds, or within a second if
// a notice is lost. Use it for what you show, and not for what a write depends on.
func WithLocalReads(ctx context.Context) context.Context { return batch.WithLocalReads(ctx) }

// WithAuthorization returns a context under which a call uses or changes a board only if check
// returns no error. The check sees the very settings that the call then runs under.
func WithAuthorization(ctx context.Context, check func(*Board) error) context.Context {
	return catalog.WithAuthorization(ctx, check)
}
