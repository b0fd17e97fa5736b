package archive

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
)

// A queue holds entries until the journal has them. It has no goroutine and no
// timer: whoever has the turn saves all that is waiting, in one transaction.
type queue struct {
	db   *database
	log  *slog.Logger
	turn chan struct{} // full while somebody saves

	mu      sync.Mutex
	waiting []entry
	saved   int  // how many entries have left the queue
	failing bool // the last attempt to save failed
}

func newQueue(db *database, log *slog.Logger) *queue {
	return &queue{db: db, log: log, turn: make(chan struct{}, 1)}
}

// add queues an entry. Those of one shard must be added in order.
func (q *queue) add(e entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, e)
}

func (q *queue) state() (waiting []entry, saved int, failing bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting, q.saved, q.failing
}

// admit tells whether a write may begin. After a failure none may until the
// journal has caught up, which bounds how far the store runs ahead of it.
func (q *queue) admit(ctx context.Context) error {
	if _, _, failing := q.state(); failing {
		return q.sync(ctx)
	}
	return nil
}

// sync returns once the journal has every entry that was added before the call.
// After an error the entries stay queued.
func (q *queue) sync(ctx context.Context) error {
	waiting, saved, _ := q.state()
	if len(waiting) == 0 {
		return nil
	}
	goal := saved + len(waiting)

	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if waiting, saved, _ = q.state(); saved >= goal {
		return nil
	}
	// The transaction serves many, so one caller's leaving must not end it.
	err := q.db.write(context.WithoutCancel(ctx), func(t txn) error { return appendAll(t, waiting) })
	if q.settle(len(waiting), err) {
		q.report(err)
	}
	if err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	return nil
}

// settle notes an attempt to save n entries, and tells whether it ended
// otherwise than the one before.
func (q *queue) settle(n int, err error) (news bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err == nil {
		q.waiting = slices.Delete(q.waiting, 0, n)
		q.saved += n
	}
	news, q.failing = q.failing != (err != nil), err != nil
	return news
}

func (q *queue) report(err error) {
	if err != nil {
		q.log.Error("the journal cannot be written, so writes are refused until it can; check the disk's free space", "error", err)
	} else {
		q.log.Info("the journal can be written again")
	}
}

// appendAll is safe to repeat, as it leaves out whatever precedes a shard's end.
// It takes shards in one order, so that two transactions cannot deadlock.
func appendAll(t txn, entries []entry) error {
	shards := map[store.Shard][]entry{}
	for _, e := range entries {
		if e.destroys() {
			delete(shards, e.shard)
		}
		shards[e.shard] = append(shards[e.shard], e)
	}
	for _, name := range slices.Sorted(maps.Keys(shards)) {
		if err := t.append(shards[name]); err != nil {
			return err
		}
	}
	return nil
}
