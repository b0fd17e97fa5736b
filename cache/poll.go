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

	// A feed is dropped after this many polls in which no page of it was asked for.
	maxIdle = 60
)

// A journal is a store that knows how far its shards have got even while Heads fails.
type journal interface {
	JournalHeads(context.Context, []store.Shard) ([]store.Head, error)
}

// A cluster is a store of several servers. When States fails, it still returns the shards that it reached.
type cluster interface {
	States(context.Context, []store.Shard) (map[store.Shard]store.ShardState, error)
}

// Run polls the position of every shard that has pages in use, as notices can be lost, until ctx ends.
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
		for _, queries := range c.dueQueries(paused) {
			for chunk := range slices.Chunk(queries, pollChunk) {
				polls.Go(func() { c.poll(ctx, chunk) })
			}
		}
		c.ticked.Store(new(time.Now())) // last, so that a pause shows until its pages are evicted
	}
}

// wasPaused reports whether the node has stood still since Run's last tick, and so may have missed anything.
// It asks the wall clock too, as the monotonic clock stops while a machine is suspended.
func (c *Cache) wasPaused() bool {
	ticked, now := *c.ticked.Load(), time.Now()
	return max(now.Sub(ticked), now.Round(0).Sub(ticked)) > trust
}

// A query is a poll of one feed.
type query struct {
	shard store.Shard
	feed  *feed
	seen  store.Position // before the poll began
}

// dueQueries drops the idle feeds, and returns a query for each other one that has no poll under way.
// The shards that missed their last poll are apart, so that a frozen server delays only its own.
func (c *Cache) dueQueries(evict bool) (byReached map[bool][]query) {
	byReached = map[bool][]query{}
	for shard, found := range c.feeds.Range {
		f := found.(*feed)
		f.mu.Lock()
		if f.dropped = f.era.Load().idle.Add(1) > maxIdle; f.dropped || evict {
			f.restart()
		}
		if f.dropped {
			c.feeds.Delete(shard)
			f.era.Load().reach(store.Position{Version: math.MaxUint64}) // for a refill that has just taken the feed
		} else if !f.polling {
			f.polling = true
			byReached[!f.unreached] = append(byReached[!f.unreached], query{shard.(store.Shard), f, f.seen})
		}
		f.mu.Unlock()
	}
	return byReached
}

func (c *Cache) poll(ctx context.Context, queries []query) {
	asked := time.Now()
	heads, err := ask(ctx, c.heads, queries)
	var unreached []query
	for i, q := range queries {
		f := q.feed
		f.mu.Lock()
		if f.unreached = err != nil && (heads == nil || heads[i].Rev == 0); f.unreached {
			f.era.Load().reach(f.seen) // no notice is still on its way
			unreached = append(unreached, q)
		} else {
			f.take(heads[i].Position, q.seen, asked)
		}
		f.polling = f.unreached
		f.mu.Unlock()
	}
	if len(unreached) > 0 {
		c.pollJournal(ctx, unreached)
	}
}

// heads is [store.Store.Heads], but with an error it may return heads too. Those that it did not reach are zero.
func (c *Cache) heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	servers, ok := c.host.Store().(cluster)
	if !ok {
		return c.host.Store().Heads(ctx, shards)
	}
	states, err := servers.States(ctx, shards)
	heads := make([]store.Head, len(shards))
	for i, shard := range shards {
		heads[i] = states[shard].Head
	}
	return heads, err
}

// pollJournal ends the polls that the store did not answer. If the journal has gone on
// meanwhile, the store is up and this node is cut off from it, so its pages must not be served.
func (c *Cache) pollJournal(ctx context.Context, queries []query) {
	var heads []store.Head
	if j, ok := c.host.Store().(journal); ok {
		heads, _ = ask(ctx, j.JournalHeads, queries) // with the journal away too, nothing more can be known
	}
	for i, q := range queries {
		f := q.feed
		f.mu.Lock()
		switch f.polling = false; {
		case heads == nil:
		case heads[i].Rev == 0:
			f.restart()
		default:
			f.see(heads[i].Position)
			f.era.Load().reach(heads[i].Position)
		}
		f.mu.Unlock()
	}
}

func ask(ctx context.Context, heads func(context.Context, []store.Shard) ([]store.Head, error), queries []query) ([]store.Head, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	shards := make([]store.Shard, len(queries))
	for i, q := range queries {
		shards[i] = q.shard
	}
	return heads(ctx, shards)
}

// take takes a poll's answer. Under load a poll runs ahead of the notices, so
// pages are held to the answer before it.
func (f *feed) take(position, seen store.Position, asked time.Time) {
	if position.Version <= seen.Version && position != seen {
		f.restart()
	}
	era := f.era.Load()
	era.reach(f.polled)
	era.confirmed.Store(new(f.asked))
	if f.polled, f.asked = position, asked; asked.After(f.reached) {
		f.reached = asked
	}
	f.see(position)
}
