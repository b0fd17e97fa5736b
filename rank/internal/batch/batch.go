// Package batch combines the reads and writes of many callers into few calls to a
// store (group commit). Each write has the same effect as if it had run alone.
//
// There is no timer and no goroutine: a caller who finds a shard idle calls the
// store at once, and whatever queues meanwhile goes in the next call.
package batch

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// MaxCells is about how many cells go in one call, so that no call holds
	// the store for more than a few milliseconds.
	MaxCells = 400

	// maxWaiting is how many cells may queue for a shard: about a second's work.
	maxWaiting = 100 * MaxCells

	// Timeout is how long the store has to answer a call.
	Timeout = 2 * time.Second
)

var (
	errOverloaded  = fault.Overloaded.New("more requests are waiting than the store can take; try again")
	errPanicked    = error(fault.Internal.New("the server failed while running a batch"))
	errUnavailable = fault.Unavailable.New("the store did not answer; try again, with the same id if this was a score")
)

// A Batcher makes a node's reads and commits. It is safe for concurrent use.
type Batcher struct {
	store   store.Store
	copier  store.Copier // the same store, or nil
	hooks   Hooks
	writers [2]string // a writer has one batch in flight for each shard, and a node has two
	sent    atomic.Uint64
	reads   queues[*read]
	writes  queues[*write]
}

// Hooks are called around each commit. Any may be nil.
type Hooks struct {
	// Admit is called first. An error cancels the commit.
	Admit func() error

	// WakeUp is called before a commit that schedules tasks, with the earliest due time. An error cancels the commit.
	WakeUp func(Target, time.Time) error

	// Committed gets the commit's notice before any writer in it returns.
	Committed func(store.Notice)
}

// NewBatcher returns the batcher of a store.
func NewBatcher(s store.Store, hooks Hooks) *Batcher {
	b := &Batcher{store: s, hooks: hooks, writers: [2]string{rand.Text()[:16], rand.Text()[:16]}}
	b.copier, _ = s.(store.Copier)
	b.reads.run = b.readAll
	b.writes.run = b.writeAll
	return b
}

// copyOf returns the node's copy of a shard, or nil. A shard that is often asked for gets a copy,
// and only boards' shards should, so it asks for no other.
func (b *Batcher) copyOf(target Target) store.Copy {
	if b.copier == nil || target.Board == "" || target.Private {
		return nil
	}
	return b.copier.Copy(target.Shard)
}

// A Target is a shard, and the revision of the board's settings that the caller is using.
// A call returns store.ErrStale if the shard has a different revision.
type Target struct {
	Shard  store.Shard
	Board  string // the name of the shard's board, if it has one
	Rev    uint64
	Create bool // the shard need not exist, and may be behind Rev

	// Private is for a shard that may hold secrets. Its cells are never published in notices, so no node copies it.
	Private bool

	Purpose store.Purpose
}

func (t Target) check(head store.Head) error {
	if head.Rev == t.Rev || t.Create && head.Rev < t.Rev {
		return nil
	}
	return store.ErrStale
}

// Call makes one call to the store within Timeout, and turns a failure into the
// fault that clients get.
func Call(call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	err := call(ctx)
	if err == nil || errors.Is(err, store.ErrStale) {
		return err
	}
	if refusal, ok := errors.AsType[store.RefusalError](err); ok {
		return fault.Unavailable.New("%s", refusal).Because(err)
	}
	return errUnavailable.Because(err)
}

// unreachable reports whether an error means that the calls queued behind this one would fail too.
func unreachable(err error) bool {
	_, refused := errors.AsType[store.RefusalError](err)
	return !refused && fault.Is(err, fault.Unavailable)
}

// Each calls do concurrently for each of a board's shards, and returns the first error.
func Each(shards int, do func(shard int) error) error {
	if shards == 1 {
		return do(0)
	}
	var group errgroup.Group
	for shard := range shards {
		group.Go(func() error { return do(shard) })
	}
	return group.Wait()
}
