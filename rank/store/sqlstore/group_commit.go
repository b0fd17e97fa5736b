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
const minSaveTimeout, maxSaveTimeout = time.Second, 5 * time.Second

// A saveRequest asks the journal to take a shard to the head that a store reported.
type saveRequest struct {
	shard       store.Shard
	incarnation int64 // 0 for whichever the journal has
	head        store.Head
	entries     []entry // the last of those that lead to the head; the journal may have some

	create        bool // first make the shard, if there is none
	destroy       bool // only destroy the shard
	recordDestroy bool // and record that, so that no index can pass it off as lost

	done     chan struct{} // closed once these are set
	finished bool
	result   saveResult
	err      error
}

// accepted is the verdict on a run whose last entry has just been added.
func (r *saveRequest) accepted() saveResult {
	return saveResult{saved: true, incarnation: r.incarnation, head: r.head}
}

// A saveResult is what the journal made of a run.
type saveResult struct {
	saved         bool // the head is on the chain, and every entry after it is still there
	journalBehind bool // the journal has gone back, and the index has acknowledged batches that it lacks

	// The shard in the journal, which is zero if there is none.
	incarnation int64
	head        store.Head
}

// A groupCommit holds runs until the journal has them. It has no goroutine and no
// timer: whoever has the turn saves all that is waiting, in one transaction.
type groupCommit struct {
	db     *DB
	log    *slog.Logger
	leader chan struct{} // full while somebody saves

	// retains keeps runs after a failure, for a store that cannot hand them back.
	retryFailed bool

	mu      sync.Mutex
	waiting []*saveRequest
	advice  string // on why the last attempt to save failed; empty if it did not
}

// add queues a run. Those of one shard are saved in the order in which they were added.
func (q *groupCommit) add(r *saveRequest) *saveRequest {
	r.done = make(chan struct{})
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, r)
	return r
}

func (q *groupCommit) state() (waiting []*saveRequest, failing bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting, q.advice != ""
}

func (q *groupCommit) isFailing() bool {
	_, failing := q.state()
	return failing
}

// save returns once a run is durable, as far as it continues the chain.
func (q *groupCommit) save(ctx context.Context, r *saveRequest) (saveResult, error) {
	return q.await(ctx, q.add(r))
}

// sync returns once the journal has every run that was added before the call.
func (q *groupCommit) sync(ctx context.Context) (err error) {
	if waiting, _ := q.state(); len(waiting) > 0 {
		_, err = q.await(ctx, waiting[len(waiting)-1])
	}
	return err
}

func (q *groupCommit) await(ctx context.Context, r *saveRequest) (saveResult, error) {
	select {
	case <-r.done:
	case <-ctx.Done():
		return saveResult{}, ctx.Err()
	case q.leader <- struct{}{}:
		defer func() { <-q.leader }()
		if !r.finished {
			if err := q.flush(ctx); err != nil {
				return saveResult{}, err
			}
		}
	}
	return r.result, r.err
}

func (q *groupCommit) flush(caller context.Context) error {
	// The transaction serves many, so one caller's leaving must not end it.
	ctx := context.WithoutCancel(caller)
	if !q.retryFailed {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(max(timeLeft(caller), minSaveTimeout), maxSaveTimeout))
		defer cancel()
	}
	requests, failing := q.state()
	var matched bool
	var err error
	if !failing { // only a commit shows that a failure is over
		matched, err = q.db.confirmUnchanged(ctx, requests)
	}
	if !matched && err == nil {
		err = q.db.save(ctx, requests)
	}
	if err != nil {
		err = fmt.Errorf("write the journal: %w", err)
	}
	if q.finish(requests, err) {
		q.logOutcome(err)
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

// finish notes an attempt to save the first runs, and tells whether it ended
// otherwise than the one before.
func (q *groupCommit) finish(requests []*saveRequest, err error) (changed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err == nil || !q.retryFailed {
		for _, r := range requests {
			r.finished, r.err = true, err
			close(r.done)
		}
		q.waiting = slices.Clone(q.waiting[len(requests):])
	}
	advice := adviceOn(err)
	changed, q.advice = q.advice != advice, advice
	return changed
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

func (q *groupCommit) logOutcome(err error) {
	if err != nil {
		q.log.Error("the journal cannot be written, so writes are refused until it can; "+adviceOn(err), "error", err)
	} else {
		q.log.Info("the journal can be written again")
	}
}
