package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A transaction that is not retained has as long as the caller who begins it, within these bounds.
const minSave, maxSave = time.Second, 5 * time.Second

// A run asks the journal to take a shard to the head that a store reported.
type run struct {
	shard   store.Shard
	life    int64 // 0 for whichever the journal has
	head    store.Head
	entries []entry // the last of those that lead to the head; the journal may have some

	begins    bool // first make the shard, if there is none
	ends      bool // only destroy the shard
	remembers bool // and record that, so that no index can pass it off as lost

	done    chan struct{} // closed once these are set
	verdict verdict
	err     error
}

// taken is the verdict on a run whose last entry has just been added.
func (r *run) taken() verdict { return verdict{held: true, life: r.life, head: r.head} }

// A verdict is what the journal made of a run.
type verdict struct {
	held bool // the head is on the chain, and every entry after it is still there
	lost bool // the journal has gone back, and the index has acknowledged batches that it lacks

	// The shard in the journal, which is zero if there is none.
	life int64
	head store.Head
}

// A queue holds runs until the journal has them. It has no goroutine and no
// timer: whoever has the turn saves all that is waiting, in one transaction.
type queue struct {
	db   *DB
	log  *slog.Logger
	turn chan struct{} // full while somebody saves

	// retains keeps runs after a failure, for a store that cannot hand them back.
	retains bool

	mu      sync.Mutex
	waiting []*run
	advice  string // on why the last attempt to save failed; empty if it did not
}

// add queues a run. Those of one shard are saved in the order in which they were added.
func (q *queue) add(r *run) *run {
	r.done = make(chan struct{})
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, r)
	return r
}

func (q *queue) state() (waiting []*run, failing bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting, q.advice != ""
}

func (q *queue) isFailing() bool {
	_, failing := q.state()
	return failing
}

// save returns once a run is durable, as far as it continues the chain.
func (q *queue) save(ctx context.Context, r *run) (verdict, error) { return q.await(ctx, q.add(r)) }

// sync returns once the journal has every run that was added before the call.
func (q *queue) sync(ctx context.Context) (err error) {
	if waiting, _ := q.state(); len(waiting) > 0 {
		_, err = q.await(ctx, waiting[len(waiting)-1])
	}
	return err
}

func (q *queue) await(ctx context.Context, r *run) (verdict, error) {
	select {
	case <-r.done:
	case <-ctx.Done():
		return verdict{}, ctx.Err()
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
		if !isClosed(r.done) {
			if err := q.flush(ctx); err != nil {
				return verdict{}, err
			}
		}
	}
	return r.verdict, r.err
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func (q *queue) flush(caller context.Context) error {
	// The transaction serves many, so one caller's leaving must not end it.
	ctx := context.WithoutCancel(caller)
	if !q.retains {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(max(timeLeft(caller), minSave), maxSave))
		defer cancel()
	}
	runs, failing := q.state()
	var matched bool
	var err error
	if !failing { // only a commit shows that a failure is over
		matched, err = q.db.matches(ctx, runs)
	}
	if !matched && err == nil {
		err = q.db.save(ctx, runs)
	}
	if err != nil {
		err = fmt.Errorf("write the journal: %w", err)
	}
	if q.settle(runs, err) {
		q.report(err)
	}
	return err
}

// timeLeft is very long for a context with no deadline.
func timeLeft(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return time.Until(deadline)
	}
	return time.Hour
}

// settle notes an attempt to save the first runs, and tells whether it ended
// otherwise than the one before.
func (q *queue) settle(runs []*run, err error) (news bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err == nil || !q.retains {
		for _, r := range runs {
			r.err = err
			close(r.done)
		}
		q.waiting = slices.Clone(q.waiting[len(runs):])
	}
	advice := adviceOn(err)
	news, q.advice = q.advice != advice, advice
	return news
}

// adviceOn says what an operator should do about a failure to save, if there was one.
func adviceOn(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errReadOnlyServer):
		return "its address leads to a read-only server, so point it at the primary"
	case errors.Is(err, errUnreplicated):
		return "check that PostgreSQL and its synchronous standby are up"
	}
	return "check that its database is up and its disk has room"
}

func (q *queue) report(err error) {
	if err != nil {
		q.log.Error("the journal cannot be written, so writes are refused until it can; "+adviceOn(err), "error", err)
	} else {
		q.log.Info("the journal can be written again")
	}
}
