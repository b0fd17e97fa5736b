package batch

import (
	"runtime"
	"slices"
	"sync"

	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// lanes runs jobs in order, one batch at a time for each shard. The first
// caller in a lane runs the batch for all, then wakes the next in line.
type lanes[T any] struct {
	run func(Target, []T) error

	mu   sync.Mutex
	busy map[store.Shard]*lane[T]
}

type lane[T any] struct {
	waiting []*ticket[T]
	cells   int
}

type ticket[T any] struct {
	target Target
	job    T
	cells  int
	woken  sync.WaitGroup // done once the job has run, or leads
	leads  bool
	err    error
}

// do returns once the job has run, with the error of its batch.
func (l *lanes[T]) do(target Target, job T, cells int) error {
	t := &ticket[T]{target: target, job: job, cells: max(cells, 1)}
	queue, err := l.join(t)
	if err != nil {
		return err
	}
	if t.woken.Wait(); t.leads {
		l.lead(target, queue)
	}
	return t.err
}

func (l *lanes[T]) join(t *ticket[T]) (*lane[T], error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.busy[t.target.Shard]
	switch {
	case queue == nil:
		if l.busy == nil {
			l.busy = map[store.Shard]*lane[T]{}
		}
		queue = &lane[T]{}
		l.busy[t.target.Shard] = queue
		t.leads = true
	case queue.isFull():
		return nil, errOverloaded
	default:
		t.woken.Add(1)
	}
	queue.waiting = append(queue.waiting, t)
	queue.cells += t.cells
	return queue, nil
}

func (l *lanes[T]) lead(target Target, queue *lane[T]) {
	l.mu.Lock()
	tickets := queue.take(queue.fitting())
	l.mu.Unlock()

	// Deferred, so that a panic fails this batch and does not block the lane.
	err := error(fault.Internal.New("the server failed while running a batch"))
	defer func() { l.finish(target.Shard, queue, tickets, err) }()

	jobs := make([]T, len(tickets))
	for i, t := range tickets {
		jobs[i] = t.job
	}
	err = l.run(target, jobs)
}

func (l *lanes[T]) finish(shard store.Shard, queue *lane[T], tickets []*ticket[T], err error) {
	l.mu.Lock()
	if fault.Is(err, fault.Unavailable) {
		// Those behind would each wait out a timeout of their own.
		tickets = slices.Concat(tickets, queue.take(len(queue.waiting)))
	}
	var next *ticket[T]
	if len(queue.waiting) > 0 {
		next = queue.waiting[0]
	} else {
		delete(l.busy, shard)
	}
	l.mu.Unlock()

	tickets[0].err = err
	for _, t := range tickets[1:] {
		t.err = err
		t.woken.Done()
	}
	if next != nil {
		next.leads = true
		next.woken.Done()
		// Otherwise the store would stand idle until all of this batch had replied.
		runtime.Gosched()
	}
}

// room refuses as do would now.
func (l *lanes[T]) room(shard store.Shard) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if queue := l.busy[shard]; queue != nil && queue.isFull() {
		return errOverloaded
	}
	return nil
}

func (q *lane[T]) isFull() bool { return q.cells >= maxWaiting }

// fitting counts the tickets at the front that can go in one batch.
func (q *lane[T]) fitting() int {
	cells := 0
	for i, t := range q.waiting {
		if cells += t.cells; i > 0 && (cells > MaxCells || t.target != q.waiting[0].target) {
			return i
		}
	}
	return len(q.waiting)
}

func (q *lane[T]) take(n int) []*ticket[T] {
	taken := slices.Clone(q.waiting[:n])
	q.waiting = slices.Delete(q.waiting, 0, n)
	for _, t := range taken {
		q.cells -= t.cells
	}
	return taken
}
