package batch

import (
	"runtime"
	"slices"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
)

// crowd is the fewest jobs that are worth a batch beside one that is running.
const crowd = 16

// lanes starts jobs in order, in batches, for each shard. The first caller in a
// batch runs it for all, and then starts the next. Once a batch makes way, the
// next may start beside it, so that the store and the node work at the same time.
type lanes[T any] struct {
	// run is given what the batch beside it passed to makeWay, if there is one.
	run func(target Target, jobs []T, beside *outcome, makeWay func(*outcome)) error

	mu   sync.Mutex
	busy map[store.Shard]*lane[T]
}

type lane[T any] struct {
	waiting []*ticket[T]
	cells   int

	running int
	wayFor  int      // how many cells it takes to start beside the newest batch; 0 until that makes way
	way     *outcome // what it then passed on
}

type ticket[T any] struct {
	target Target
	job    T
	cells  int
	woken  sync.WaitGroup // done once the job has run, or leads
	leads  []*ticket[T]
	beside *outcome
	err    error
}

// do returns once the job has run, with the error of its batch.
func (l *lanes[T]) do(target Target, job T, cells int) error {
	t := &ticket[T]{target: target, job: job, cells: max(cells, 1)}
	queue, err := l.join(t)
	if err != nil {
		return err
	}
	if t.woken.Wait(); t.leads != nil {
		l.lead(queue, t.leads)
	}
	return t.err
}

func (l *lanes[T]) join(t *ticket[T]) (*lane[T], error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.busy[t.target.Shard]
	if queue == nil {
		if l.busy == nil {
			l.busy = map[store.Shard]*lane[T]{}
		}
		queue = &lane[T]{}
		l.busy[t.target.Shard] = queue
	} else if queue.isFull() {
		return nil, errOverloaded
	}
	t.woken.Add(1)
	queue.waiting = append(queue.waiting, t)
	queue.cells += t.cells
	queue.start()
	return queue, nil
}

func (l *lanes[T]) lead(queue *lane[T], tickets []*ticket[T]) {
	// Deferred, so that a panic fails this batch and does not block the lane.
	target, err := tickets[0].target, errPanicked
	defer func() {
		tickets[0].err = err
		release(tickets[1:], err)
		if l.handOver(target.Shard, queue, err) {
			runtime.Gosched() // or the store would stand idle until all of this batch had replied
		}
	}()

	jobs, cells := make([]T, len(tickets)), 0
	for i, t := range tickets {
		jobs[i], cells = t.job, cells+t.cells
	}
	err = l.run(target, jobs, tickets[0].beside, func(way *outcome) {
		l.mu.Lock()
		defer l.mu.Unlock()
		// The next must be as large, or batches would shrink.
		queue.way, queue.wayFor = way, min(max(cells, crowd*tickets[0].cells), MaxCells)
		queue.start()
	})
}

// handOver reports whether another batch is under way.
func (l *lanes[T]) handOver(shard store.Shard, queue *lane[T], err error) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if unreachable(err) {
		release(queue.take(len(queue.waiting)), err) // each would wait out a timeout of its own
	}
	if queue.running--; queue.running+len(queue.waiting) == 0 {
		delete(l.busy, shard)
		return false
	}
	queue.start()
	return true
}

func release[T any](tickets []*ticket[T], err error) {
	for _, t := range tickets {
		t.err = err
		t.woken.Done()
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

// start has the first in line lead all that can go with them, if a batch is due.
func (q *lane[T]) start() {
	if q.running > 1 || q.running == 1 && (q.wayFor == 0 || q.cells < q.wayFor) {
		return
	}
	tickets := q.take(q.fitting())
	if tickets[0].leads = tickets; q.running > 0 {
		tickets[0].beside = q.way
	}
	q.running, q.way, q.wayFor = q.running+1, nil, 0
	tickets[0].woken.Done()
}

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
