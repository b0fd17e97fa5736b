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

// Without retryFailed, a transaction gets the time that its leader has left, within these bounds.
const minSaveTimeout, maxSaveTimeout = time.Second, 5 * time.Second

// A saveRequest asks the journal to bring a shard up to the head that a store reported.
type saveRequest struct {
	shard       store.Shard
	incarnation int64 // 0 matches any incarnation
	head        store.Head
	entries     []entry // the latest entries up to head; the journal may already have some

	create        bool // first create the shard if it does not exist
	destroy       bool // destroy the shard, and save no entries
	recordDestroy bool // also record its name, so that it is not recovered from an index as lost data

	done     chan struct{} // closed once the fields below are set
	finished bool
	result   saveResult
	err      error
}

// accepted returns the result of a request whose head is the journal's.
func (r *saveRequest) accepted() saveResult {
	return saveResult{saved: true, incarnation: r.incarnation, head: r.head}
}

// A saveResult is the journal's answer to a saveRequest.
type saveResult struct {
	saved         bool // the head is in the journal's history, and every later entry is still stored
	journalBehind bool // the journal was rolled back: it lacks acknowledged batches that the index has

	// These describe the shard in the journal, and are zero if it has no such shard.
	incarnation int64
	head        store.Head
}

// A groupCommit queues save requests, so that many share one transaction and one sync. It has no
// goroutine: one waiting caller, the leader, saves everything that is queued.
type groupCommit struct {
	db     *DB
	log    *slog.Logger
	leader chan struct{} // holds an item while a leader is saving

	// retryFailed keeps requests queued after a failure. A Folder needs that, as it has no other copy of the entries.
	retryFailed bool

	onSaved func([]*saveRequest) // if set, is called after each commit, before its callers return

	mu      sync.Mutex
	waiting []*saveRequest
	advice  string // for the operator, about the last failure; empty if the last save succeeded
}

// add queues a request. A shard's requests are saved in the order in which they were added.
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

// save queues a request, and returns once its result is durable.
func (q *groupCommit) save(ctx context.Context, r *saveRequest) (saveResult, error) {
	return q.await(ctx, q.add(r))
}

// sync returns once every request that was queued before the call is saved.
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
	// The transaction serves many callers, so it must go on if the leader's context is cancelled.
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
	} else if q.onSaved != nil {
		q.onSaved(requests)
	}
	switch changed := q.finish(requests, err); {
	case changed && err != nil:
		q.log.Error("the journal cannot be written, so writes are refused until it can; "+adviceOn(err), "error", err)
	case changed:
		q.log.Info("the journal can be written again")
	}
	return err
}

// timeLeft returns the time until a context's deadline, or an hour if it has none.
func timeLeft(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return time.Until(deadline)
	}
	return time.Hour
}

// finish records the outcome of saving the first requests in the queue. It reports whether the advice changed.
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
	case errors.Is(err, errServerSetting):
		return "change the setting of its server that the error names"
	case errors.Is(err, errUnreplicated):
		return "check that PostgreSQL and its synchronous standby are up"
	}
	return "check that its database is up and its disk has room"
}
