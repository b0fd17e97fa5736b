// Package rollover does the work that time makes: carrying a period into the next,
// moving sums on, expiring buckets, and freeing what is no longer kept.
//
// A job goes in small steps. Each is safe to repeat and leaves its place in the
// store, so any node can take a job over at any time, and none needs to lead.
package rollover

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/clock"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// grace is how long after a job starts a reader would rather wait for it
	// than be told that the window is settling.
	grace = 100 * time.Millisecond

	// deference is how long a node leaves a job to another that is doing it.
	deference = 200 * time.Millisecond
)

// A Runner runs a node's jobs. All its methods may be called at once.
type Runner struct {
	catalog *catalog.Catalog
	batcher *batch.Batcher
	ledger  *ledger.Ledger
	clock   *clock.Clock
	log     *slog.Logger
	expire  func(ctx context.Context, b *board.Board, shard int) error
	started chan *run

	mu      sync.Mutex
	running map[runName]*run
}

type runName struct{ data, window string }

// A run is the settling of one window.
type run struct {
	window *board.Window
	began  time.Time
	done   chan struct{}
}

// NewRunner returns a runner that does nothing until Run is called. Each sweep calls expire for every shard.
func NewRunner(c *catalog.Catalog, batcher *batch.Batcher, l *ledger.Ledger, clk *clock.Clock, log *slog.Logger, expire func(ctx context.Context, b *board.Board, shard int) error) *Runner {
	return &Runner{catalog: c, batcher: batcher, ledger: l, clock: clk, log: log, expire: expire, started: make(chan *run, 1024), running: map[runName]*run{}}
}

// Run does the jobs that are started, and looks over every board at each
// interval, until ctx ends.
func (r *Runner) Run(ctx context.Context, interval time.Duration) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() {
		_ = r.clock.Sync(ctx, r.batcher.Shard(catalog.Target)) // each sweep tries again
		for wait.For(ctx, interval) {
			r.report(ctx, r.Sweep(ctx))
		}
	})
	for {
		select {
		case <-ctx.Done():
			return
		case job := <-r.started:
			group.Go(func() {
				r.report(ctx, r.Settle(ctx, job.window))
				r.forget(job)
			})
		}
	}
}

// report logs a failure. The next read or sweep starts the job again.
func (r *Runner) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrStale) {
		r.log.WarnContext(ctx, "a background job stopped, and will be resumed", "error", err)
	}
}

// Start has a window settled in the background, unless that is under way.
func (r *Runner) Start(w *board.Window) { r.start(w) }

func (r *Runner) start(w *board.Window) *run {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := runName{w.Board.Generation, w.ID}
	if job := r.running[name]; job != nil {
		return job
	}
	job := &run{window: w, began: time.Now(), done: make(chan struct{})}
	select {
	case r.started <- job:
		r.running[name] = job
	default:
	}
	return job
}

func (r *Runner) forget(job *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.running, runName{job.window.Board.Generation, job.window.ID})
	close(job.done)
}

// Hurry is Start, and waits for a job that is young. It reports whether it waited.
func (r *Runner) Hurry(w *board.Window) bool {
	job := r.start(w)
	left := grace - time.Since(job.began)
	if left <= 0 {
		return false
	}
	select {
	case <-job.done:
	case <-time.After(left):
	}
	return true
}

// Settle returns once a window has nothing left to work out or to drop.
func (r *Runner) Settle(ctx context.Context, w *board.Window) error {
	return batch.Each(w.Board.Shards, func(shard int) error {
		for ctx.Err() == nil {
			j := job{Window: w, ledger: r.ledger, batcher: r.batcher, target: w.Board.Target(shard), now: r.clock.Now(), expiry: r.clock.Expiry()}
			if w.Kind == board.Sliding {
				j.now = r.clock.SlidingExpiry(j.now)
			}
			switch outcome, err := j.step(ctx); {
			case err != nil || outcome == finished:
				return err
			case outcome == overtaken:
				wait.For(ctx, deference)
			}
		}
		return ctx.Err()
	})
}
