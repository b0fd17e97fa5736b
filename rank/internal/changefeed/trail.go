package changefeed

import (
	"context"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// patience is how long a notice may take before it counts as lost.
	patience = 2 * time.Second

	poll = 10 * time.Millisecond
)

// A Stretch is the part of a shard's history between two calls of Take.
type Stretch[T any] struct {
	Head  store.Position // where it ends
	Heard T              // may also hold what came just before or after
	Whole bool           // no change is missing from Heard
}

// Trails follow shards for any length of time, as they fold each notice in and
// keep none. Their methods may be called at once.
type Trails[T any] struct {
	Stop func()

	wanted func(store.Shard) bool
	gather func(*T, *store.Notice, *batch.Note)

	mu      sync.Mutex
	byShard map[store.Shard]*trail[T]
}

type trail[T any] struct {
	to     store.Position // the furthest that is known
	heard  T
	broken bool
}

// Follow returns trails on which, until Stop, gather adds each notice of a wanted
// shard to what has been heard of that shard.
func Follow[T any](w *Feed, wanted func(store.Shard) bool, gather func(*T, *store.Notice, *batch.Note)) *Trails[T] {
	ts := &Trails[T]{wanted: wanted, gather: gather, byShard: map[store.Shard]*trail[T]{}}
	ts.Stop = w.Follow(ts.hear, nil) // a trail finds its own gaps
	return ts
}

func (ts *Trails[T]) hear(n store.Notice) {
	if !ts.wanted(n.Shard) {
		return
	}
	note, err := batch.DecodeNote(n.Note)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if n.Head.Rev == 0 {
		delete(ts.byShard, n.Shard)
		return
	}
	t := ts.of(n.Shard)
	ts.gather(&t.heard, &n, &note)
	t.broken = t.broken || err != nil

	// Any other is late, or follows a rollback: that shows once the shard is read, or gets further.
	if n.Head.Position.Version > t.to.Version {
		t.to, t.broken = n.Head.Position, t.broken || n.Previous != t.to
	}
}

func (ts *Trails[T]) of(shard store.Shard) *trail[T] {
	if ts.byShard[shard] == nil {
		ts.byShard[shard] = &trail[T]{}
	}
	return ts.byShard[shard]
}

func (ts *Trails[T]) end(shard store.Shard) store.Position {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.of(shard).to
}

// Take reads a shard's position, waits for the notices to get there, and returns
// the stretch since the last Take. The next begins there, whatever was lost.
func (ts *Trails[T]) Take(ctx context.Context, shard batch.Shard) (Stretch[T], error) {
	before := ts.end(shard.Shard)
	head, err := shard.Position(ctx)
	if err != nil {
		return Stretch[T]{}, err
	}
	followed := before != store.Position{} // or there is no chain to wait for
	for began := time.Now(); followed && ts.end(shard.Shard).Version < head.Version && time.Since(began) < patience; {
		followed = wait.For(ctx, poll)
	}

	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := ts.of(shard.Shard)
	stretch := Stretch[T]{head, t.heard, !t.broken}
	rolledBack := before.Version >= head.Version && before != head
	if rolledBack || t.to.Version <= head.Version && t.to != head {
		stretch.Whole, t.to = false, head
	}
	*t = trail[T]{to: t.to}
	return stretch, nil
}
