// Package tasks runs all of the engine's background work.
//
// A task is a row in a shard's task table, which the commit that causes the work
// writes with [batch.Tx.Schedule]. Any node may run it. A node claims a task by
// swapping its row for a lease, which it renews while it works. If the node dies
// or fails, the lease runs out and the task runs again, so each step must be safe to repeat.
//
// A node polls only the catalog's task table. Before a task is committed to a board's
// shard, a wake-up for that shard is committed to the catalog. That is itself a task,
// which starts the shard's tasks. An idle board therefore costs nothing.
package tasks

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// pollInterval is how soon a node learns of a task that another scheduled.
	pollInterval = time.Second

	// timeSlice is how long a task takes steps before it goes back in the queue.
	timeSlice = time.Second

	// backoff is how long a task pauses after ErrContended.
	backoff = 200 * time.Millisecond

	// unknownDelay postpones a task for which this node has no handler.
	unknownDelay = time.Minute

	// maxRunning is how many tasks a node runs before it stops claiming the catalog's.
	maxRunning = 64
)

// A Task is one piece of background work.
type Task struct {
	Kind, Key string

	// Board and Shard say where the task was scheduled. Board is nil for the catalog.
	Board *board.Board
	Shard int
}

// A Handler takes one step of a task, and returns when to take the next: the zero time
// for never, or the current time if there is more to do. After an error it is called again.
type Handler func(context.Context, Task) (next time.Time, err error)

// ErrContended is returned by a Handler to say that another run of the task took the step first.
var ErrContended = errors.New("another run of the task took this step")

// A Runner runs a node's share of the tasks. It is safe for concurrent use.
type Runner struct {
	catalog  *catalog.Catalog
	batcher  *batch.Batcher
	now      func() time.Time
	log      *slog.Logger
	failures rate.Sometimes
	handlers map[string]Handler
	external map[string]bool // by kind

	running   atomic.Int64
	failed    atomic.Uint64
	scheduled chan struct{} // has an item if the catalog's tasks may have changed
	hurries   hurries
}

// NewRunner returns a runner that does nothing until Run is called.
func NewRunner(c *catalog.Catalog, batcher *batch.Batcher, now func() time.Time, log *slog.Logger) *Runner {
	return &Runner{
		catalog: c, batcher: batcher, now: now, log: log, failures: rate.Sometimes{Interval: leaseTime},
		handlers: map[string]Handler{}, external: map[string]bool{}, scheduled: make(chan struct{}, 1),
		hurries: hurries{started: make(chan *hurry, 1024), running: map[hurryID]*hurry{}},
	}
}

// Handle sets the handler of a kind of task. Call it before Run.
func (r *Runner) Handle(kind string, handler Handler) {
	if r.handlers[kind] != nil || kind == wakeUpKind {
		panic("two handlers for tasks of kind " + kind)
	}
	r.handlers[kind] = handler
}

// HandleExternal is Handle for a kind of task that waits for another server. Such tasks do not count towards maxRunning.
func (r *Runner) HandleExternal(kind string, handler Handler) {
	r.Handle(kind, handler)
	r.external[kind] = true
}

// Committed takes the notice of each of this node's commits, so that its own tasks start without a poll.
func (r *Runner) Committed(notice store.Notice) {
	if _, changed := notice.Sizes[batch.Tasks.Name]; changed && notice.Shard == catalog.Shard {
		r.pollSoon()
	}
}

func (r *Runner) pollSoon() {
	select {
	case r.scheduled <- struct{}{}:
	default:
	}
}

// A workGroup is the tasks that one call of Run or RunDue has started.
type workGroup struct {
	sync.WaitGroup
	ctx    context.Context
	failed func(Task, error)
}

// Run runs tasks as they fall due, and those that are hurried, until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	group := &workGroup{ctx: ctx, failed: func(task Task, err error) { r.report(ctx, task, err) }}
	defer group.Wait()
	group.Go(func() { r.runHurried(ctx, group) })
	for ctx.Err() == nil {
		pause := pollInterval
		// This fails while the store is unreachable. Requests report that, so it is not logged here.
		if next, err := r.startDue(ctx, group, place{}); err == nil && !next.IsZero() && r.running.Load() < maxRunning {
			pause = min(pause, next.Sub(r.now()))
		}
		select {
		case <-ctx.Done():
		case <-r.scheduled:
		case <-time.After(pause):
		}
	}
}

// RunDue runs tasks until none is due, or one fails.
func (r *Runner) RunDue(ctx context.Context) error {
	var failure atomic.Pointer[error]
	group := &workGroup{ctx: ctx, failed: func(_ Task, err error) { failure.CompareAndSwap(nil, &err) }}
	for {
		_, err := r.startDue(ctx, group, place{})
		if group.Wait(); failure.Load() != nil {
			return *failure.Load()
		}
		if err != nil {
			return err
		}
		if next, err := firstDue(ctx, r.batcher.Shard(catalog.Target)); err != nil || next.IsZero() || next.After(r.now()) {
			return err
		}
	}
}

func (r *Runner) report(ctx context.Context, task Task, err error) {
	if ctx.Err() != nil || errors.Is(err, store.ErrStale) || errors.Is(err, errLeaseLost) || fault.Is(err, fault.NoBoard) {
		return
	}
	r.failed.Add(1)
	r.failures.Do(func() {
		r.log.WarnContext(ctx, "a background task failed, and will run again", "kind", task.Kind, "key", task.Key, "error", err)
	})
}

// takeSteps calls a task's handler until it has nothing more to do now, or until a deadline if that is set.
func (r *Runner) takeSteps(ctx context.Context, task Task, deadline time.Time) (next time.Time, err error) {
	handler := r.handlers[task.Kind]
	if handler == nil {
		return r.now().Add(unknownDelay), nil
	}
	for {
		if next, err = handler(ctx, task); errors.Is(err, ErrContended) {
			wait.For(ctx, backoff)
			next, err = r.now(), ctx.Err()
		}
		if err != nil || next.IsZero() || next.After(r.now()) || !deadline.IsZero() && time.Now().After(deadline) {
			return next, err
		}
	}
}
