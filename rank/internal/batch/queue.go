package batch

import (
	"runtime"
	"slices"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
)

// minOverlap is the fewest requests for which a batch starts while the previous one is running.
const minOverlap = 16

// queues has a queue of requests for each shard, and runs them in order, in batches. The first caller
// in a batch is its leader: it runs the batch for all, and then starts the next. Once a batch calls
// allowNext, the next one may overlap it, so that the store and the node work at the same time.
type queues[T any] struct {
	// run runs a batch. If that overlaps another, previous is what the other passed to allowNext.
	run func(target Target, requests []T, previous *outcome, allowNext func(*outcome)) error

	mu      sync.Mutex
	byShard map[store.Shard]*queue[T]
}

type queue[T any] struct {
	waiting []*waiter[T]
	cells   int

	running   int
	overlapAt int      // how many cells must wait for a batch to overlap the newest; 0 until that calls allowNext
	newest    *outcome // what the newest batch passed to allowNext
}

// A waiter is a caller with its request.
type waiter[T any] struct {
	target   Target
	request  T
	cells    int
	ready    sync.WaitGroup // done once the request has run, or the caller has become a leader
	batch    []*waiter[T]   // set only for a leader
	previous *outcome
	err      error
}

// do queues a request, waits until it has run, and returns the error of its batch.
func (qs *queues[T]) do(target Target, request T, cells int) error {
	w := &waiter[T]{target: target, request: request, cells: max(cells, 1)}
	q, err := qs.enqueue(w)
	if err != nil {
		return err
	}
	if w.ready.Wait(); w.batch != nil {
		qs.lead(q, w.batch)
	}
	return w.err
}

func (qs *queues[T]) enqueue(w *waiter[T]) (*queue[T], error) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q := qs.byShard[w.target.Shard]
	if q == nil {
		if qs.byShard == nil {
			qs.byShard = map[store.Shard]*queue[T]{}
		}
		q = &queue[T]{}
		qs.byShard[w.target.Shard] = q
	} else if q.isFull() {
		return nil, errOverloaded
	}
	w.ready.Add(1)
	q.waiting = append(q.waiting, w)
	q.cells += w.cells
	q.start()
	return q, nil
}

func (qs *queues[T]) lead(q *queue[T], waiters []*waiter[T]) {
	// Deferred, so that a panic fails this batch and does not block the queue.
	target, err := waiters[0].target, errPanicked
	defer func() {
		waiters[0].err = err
		release(waiters[1:], err)
		if qs.endBatch(target.Shard, q, err) {
			runtime.Gosched() // let the next leader go first, or the store is idle while this batch's callers reply
		}
	}()

	requests, cells := make([]T, len(waiters)), 0
	for i, w := range waiters {
		requests[i], cells = w.request, cells+w.cells
	}
	err = qs.run(target, requests, waiters[0].previous, func(own *outcome) {
		qs.mu.Lock()
		defer qs.mu.Unlock()
		// An overlapping batch must be at least as large as this one, or batches would keep shrinking.
		q.newest, q.overlapAt = own, min(max(cells, minOverlap*waiters[0].cells), MaxCells)
		q.start()
	})
}

// endBatch ends a batch and starts the next. It reports whether another batch is running.
func (qs *queues[T]) endBatch(shard store.Shard, q *queue[T], err error) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if unreachable(err) {
		release(q.take(len(q.waiting)), err) // or each batch would wait for its own timeout
	}
	if q.running--; q.running+len(q.waiting) == 0 {
		delete(qs.byShard, shard)
		return false
	}
	q.start()
	return true
}

func release[T any](waiters []*waiter[T], err error) {
	for _, w := range waiters {
		w.err = err
		w.ready.Done()
	}
}

// checkRoom returns errOverloaded if a shard's queue is full.
func (qs *queues[T]) checkRoom(shard store.Shard) error {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q := qs.byShard[shard]; q != nil && q.isFull() {
		return errOverloaded
	}
	return nil
}

func (q *queue[T]) isFull() bool { return q.cells >= maxWaiting }

// start begins the next batch if one is due. The first waiting caller runs it for the others.
func (q *queue[T]) start() {
	if q.running > 1 || q.running == 1 && (q.overlapAt == 0 || q.cells < q.overlapAt) {
		return
	}
	waiters := q.take(q.nextBatchSize())
	if waiters[0].batch = waiters; q.running > 0 {
		waiters[0].previous = q.newest
	}
	q.running, q.newest, q.overlapAt = q.running+1, nil, 0
	waiters[0].ready.Done()
}

// nextBatchSize counts the waiters at the front of the queue that fit in one batch.
func (q *queue[T]) nextBatchSize() int {
	cells := 0
	for i, w := range q.waiting {
		if cells += w.cells; i > 0 && (cells > MaxCells || w.target != q.waiting[0].target) {
			return i
		}
	}
	return len(q.waiting)
}

func (q *queue[T]) take(n int) []*waiter[T] {
	taken := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	for _, w := range taken {
		q.cells -= w.cells
	}
	return taken
}
