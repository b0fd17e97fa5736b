package hub

import (
	"container/heap"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A budget is a rate of work, shared by self-clocked fair queuing. Each wait names a path,
// such as a board and then a caller, and at each step those who wait get equal shares.
type fairLimiter struct {
	tokens *rate.Limiter

	mu    sync.Mutex
	root  flow
	timer *time.Timer // set for when the next turn can be paid for
}

// A flow is the turns under one path. Only the end of a path has turns of its own.
type flow struct {
	name  string
	start int // the parent's clock when the flow's next turn began to count
	index int // in the parent's queue

	waiters  []*waiter
	clock    int // how much work a child that never paused has been given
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

// wait returns true once some work may be done, or false if ctx ends first.
// All paths of a budget have the same length.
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

// grant is called with the budget locked.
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

// finish is the parent's clock at which the flow's next turn is due.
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

// cancel does nothing if the turn has been granted.
func (f *flow) cancel(t *waiter, path []string) {
	if len(path) == 0 {
		f.waiters = slices.DeleteFunc(f.waiters, func(other *waiter) bool { return other == t })
	} else if child := f.children[path[0]]; child != nil {
		child.cancel(t, path[1:])
		f.reorder(child)
	}
}

// reorder puts a child whose turns have changed in its place, or forgets it if it has none.
func (f *flow) reorder(child *flow) {
	if !child.isEmpty() {
		heap.Fix(&f.queue, child.index)
		return
	}
	delete(f.children, child.name)
	heap.Remove(&f.queue, child.index)
}

// A flowQueue is a heap of flows that have turns, by when their next is due.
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
