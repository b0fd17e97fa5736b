package hub

import (
	"container/heap"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A fairLimiter limits a rate of work, and shares it by self-clocked fair queuing. Each call of wait names a path, such
// as a board and then a caller. At each level of the path, the names that are waiting get equal shares.
type fairLimiter struct {
	tokens *rate.Limiter

	mu    sync.Mutex
	root  flow
	timer *time.Timer // fires when there are enough tokens for the next waiter
}

// A flow is a node in the tree of paths. Only a leaf has waiters; any other flow has children.
type flow struct {
	name  string
	start int // the virtual start time of the flow's next waiter, on the parent's clock
	index int // in the parent's queue

	waiters  []*waiter
	clock    int // virtual time: the work granted to a child that has always been waiting
	queue    flowQueue
	children map[string]*flow
}

type waiter struct {
	cost    int
	granted chan struct{}
}

func newFairLimiter(perSecond, burst int) *fairLimiter {
	return &fairLimiter{tokens: rate.NewLimiter(rate.Limit(perSecond), burst)}
}

// wait blocks until work of the given cost may be done. It returns false if ctx ends first. All paths of a limiter must
// have the same length.
func (b *fairLimiter) wait(ctx context.Context, cost int, path ...string) bool {
	t := &waiter{min(cost, b.tokens.Burst()), make(chan struct{})}
	b.mu.Lock()
	b.root.push(t, path)
	b.grant()
	b.mu.Unlock()
	select {
	case <-t.granted:
		return true
	case <-ctx.Done():
		b.mu.Lock()
		defer b.mu.Unlock()
		b.root.cancel(t, path)
		b.grant()
		return false
	}
}

// grant releases as many waiters as there are tokens for. The caller must hold the lock.
func (b *fairLimiter) grant() {
	if b.timer != nil {
		b.timer.Stop()
	}
	for now := time.Now(); !b.root.isEmpty(); close(b.root.pop().granted) {
		cost := b.root.next().cost
		if b.tokens.AllowN(now, cost) {
			continue
		}
		missing := (float64(cost) - b.tokens.TokensAt(now)) / float64(b.tokens.Limit())
		b.timer = time.AfterFunc(max(time.Duration(missing*float64(time.Second)), time.Millisecond), func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.grant()
		})
		return
	}
}

func (f *flow) isEmpty() bool { return len(f.waiters)+len(f.queue) == 0 }

func (f *flow) next() *waiter {
	if len(f.waiters) > 0 {
		return f.waiters[0]
	}
	return f.queue[0].next()
}

// finish returns the virtual finish time of the flow's next waiter, on the parent's clock.
func (f *flow) finish() int { return f.start + f.next().cost }

func (f *flow) push(t *waiter, path []string) {
	if len(path) == 0 {
		f.waiters = append(f.waiters, t)
		return
	}
	if child := f.children[path[0]]; child != nil {
		child.push(t, path[1:])
		f.reorder(child)
		return
	}
	if f.children == nil {
		f.children = map[string]*flow{}
	}
	child := &flow{name: path[0], start: f.clock}
	child.push(t, path[1:])
	f.children[child.name] = child
	heap.Push(&f.queue, child)
}

func (f *flow) pop() (t *waiter) {
	if len(f.waiters) > 0 {
		t, f.waiters = f.waiters[0], f.waiters[1:]
		return t
	}
	child := f.queue[0]
	t = child.pop()
	child.start += t.cost
	f.clock = max(f.clock, child.start)
	f.reorder(child)
	return t
}

// cancel removes a waiter, unless it was already granted.
func (f *flow) cancel(t *waiter, path []string) {
	if len(path) == 0 {
		f.waiters = slices.DeleteFunc(f.waiters, func(other *waiter) bool { return other == t })
	} else if child := f.children[path[0]]; child != nil {
		child.cancel(t, path[1:])
		f.reorder(child)
	}
}

// reorder moves a child to its place in the queue after its waiters changed, or removes it if it has none.
func (f *flow) reorder(child *flow) {
	if !child.isEmpty() {
		heap.Fix(&f.queue, child.index)
		return
	}
	delete(f.children, child.name)
	heap.Remove(&f.queue, child.index)
}

// A flowQueue is a heap of the flows that have waiters, ordered by finish time.
type flowQueue []*flow

func (q *flowQueue) Len() int { return len(*q) }

func (q *flowQueue) Less(i, j int) bool { return (*q)[i].finish() < (*q)[j].finish() }

func (q *flowQueue) Swap(i, j int) {
	flows := *q
	flows[i], flows[j] = flows[j], flows[i]
	flows[i].index, flows[j].index = i, j
}

func (q *flowQueue) Push(added any) {
	f := added.(*flow)
	f.index, *q = len(*q), append(*q, f)
}

func (q *flowQueue) Pop() any {
	last := len(*q) - 1
	f := (*q)[last]
	*q = slices.Delete(*q, last, last+1)
	return f
}
