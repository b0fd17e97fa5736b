package cache

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	pollInterval = 500 * time.Millisecond
	pollTimeout  = time.Second
	pollChunk    = 256

	// A shard's log is dropped after this many polls during which none of its pages was requested.
	maxIdlePolls = 60
)

// A journal is a store that can read the shards' positions from SQL while Heads fails.
type journal interface {
	JournalHeads(context.Context, []store.Shard) ([]store.Head, error)
}

// Run polls the position of every shard that has pages in use, to detect lost notices. It returns when ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var polls sync.WaitGroup
	defer polls.Wait()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		paused := c.wasPaused()
		for _, targets := range c.duePolls(paused) {
			for chunk := range slices.Chunk(targets, pollChunk) {
				polls.Go(func() { c.poll(ctx, chunk) })
			}
		}
		c.lastTick.Store(new(time.Now())) // last, so that wasPaused stays true until the pages are evicted
	}
}

// wasPaused reports whether the process was suspended since Run's last tick, and so may have missed notices. It checks
// the wall clock too, because the monotonic clock stops while a machine sleeps.
func (c *Cache) wasPaused() bool {
	lastTick, now := *c.lastTick.Load(), time.Now()
	return max(now.Sub(lastTick), now.Round(0).Sub(lastTick)) > maxUnconfirmed
}

// A pollTarget is one shard in a poll.
type pollTarget struct {
	shard store.Shard
	log   *noticeLog
	seen  store.Position // log.seen before the poll began
}

// duePolls drops the idle logs, and returns the other shards that have no poll in progress. Shards whose last poll
// failed are grouped separately, so that a frozen server delays only the polls of its own shards.
func (c *Cache) duePolls(evict bool) (byReachable map[bool][]pollTarget) {
	byReachable = map[bool][]pollTarget{}
	for shard, found := range c.logs.Range {
		l := found.(*noticeLog)
		l.mu.Lock()
		if l.dropped = l.epoch.Load().idlePolls.Add(1) > maxIdlePolls; l.dropped || evict {
			l.startEpoch()
		}
		if l.dropped {
			c.logs.Delete(shard)
			l.epoch.Load().advanceHead(store.Position{Version: math.MaxUint64}) // invalidates the page of a refill that has just taken this log
		} else if !l.polling {
			l.polling = true
			byReachable[!l.unreachable] = append(byReachable[!l.unreachable], pollTarget{shard.(store.Shard), l, l.seen})
		}
		l.mu.Unlock()
	}
	return byReachable
}

func (c *Cache) poll(ctx context.Context, targets []pollTarget) {
	began := time.Now()
	heads, err := readHeads(ctx, c.host.Store().Heads, targets)
	var unreachable []pollTarget
	for i, target := range targets {
		l := target.log
		l.mu.Lock()
		if l.unreachable = err != nil && (heads == nil || heads[i].Rev == 0); l.unreachable {
			l.epoch.Load().advanceHead(l.seen) // with the store unreachable, a missing notice will not arrive
			unreachable = append(unreachable, target)
		} else {
			l.applyPoll(heads[i].Position, target.seen, began)
		}
		l.polling = l.unreachable
		l.mu.Unlock()
	}
	if len(unreachable) > 0 {
		c.pollJournal(ctx, unreachable)
	}
}

// pollJournal finishes the polls that the store did not answer. If the journal has advanced, then the store is up and
// only this node is cut off from it, so the node must not serve its pages.
func (c *Cache) pollJournal(ctx context.Context, targets []pollTarget) {
	var heads []store.Head
	if j, ok := c.host.Store().(journal); ok {
		heads, _ = readHeads(ctx, j.JournalHeads, targets) // if the journal is unreachable too, there is nothing to learn
	}
	for i, target := range targets {
		l := target.log
		l.mu.Lock()
		switch l.polling = false; {
		case heads == nil:
		case heads[i].Rev == 0:
			l.startEpoch()
		default:
			l.observeLocked(heads[i].Position)
			l.epoch.Load().advanceHead(heads[i].Position)
		}
		l.mu.Unlock()
	}
}

func readHeads(ctx context.Context, heads func(context.Context, []store.Shard) ([]store.Head, error), targets []pollTarget) ([]store.Head, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	shards := make([]store.Shard, len(targets))
	for i, target := range targets {
		shards[i] = target.shard
	}
	return heads(ctx, shards)
}

// applyPoll records the position that a poll returned. Under load a poll overtakes the notices, so pages need only
// reach the position of the previous poll.
func (l *noticeLog) applyPoll(position, seen store.Position, began time.Time) {
	if position.Version <= seen.Version && position != seen {
		l.startEpoch()
	}
	current := l.epoch.Load()
	current.advanceHead(l.polled)
	current.confirmedAt.Store(new(l.polledAt))
	if l.polled, l.polledAt = position, began; began.After(l.lastContact) {
		l.lastContact = began
	}
	l.observeLocked(position)
}
