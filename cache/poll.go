package cache

import (
	"context"
	"math"
	"slices"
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

// Run polls the position of every shard that has pages in use, as notices can be lost, until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			c.poll(ctx)
		}
	}
}

func (c *Cache) evictAll() {
	for _, found := range c.feeds.Range {
		f := found.(*feed)
		f.mu.Lock()
		f.restart()
		f.mu.Unlock()
	}
}

// A query is a poll of one feed.
type query struct {
	shard store.Shard
	feed  *feed
	seen  store.Position // before the poll began
}

func (c *Cache) poll(ctx context.Context) {
	var queries []query
	for shard, found := range c.feeds.Range {
		f := found.(*feed)
		f.mu.Lock()
		if f.dropped = f.era.Load().idle.Add(1) > maxIdle; f.dropped {
			c.feeds.Delete(shard)
			f.restart()
			f.era.Load().reach(store.Position{Version: math.MaxUint64}) // for a refill that has just taken the feed
		} else {
			queries = append(queries, query{shard.(store.Shard), f, f.seen})
		}
		f.mu.Unlock()
	}

	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	for chunk := range slices.Chunk(queries, pollChunk) {
		shards := make([]store.Shard, len(chunk))
		for i, q := range chunk {
			shards[i] = q.shard
		}
		asked := time.Now()
		heads, err := c.engine.Store.Heads(ctx, shards)
		for i, q := range chunk {
			q.feed.mu.Lock()
			if err != nil {
				q.feed.restart()
			} else {
				q.feed.take(heads[i].Position, q.seen, asked)
			}
			q.feed.mu.Unlock()
		}
	}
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
