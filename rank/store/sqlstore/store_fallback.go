package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const (
	// A copy that is behind the journal is never served. It may be reloaded once its age is reloadAfter
	// times its load time. A copy falls behind only while other nodes can still reach the index.
	reloadAfter = 10

	// copyIdle is how long an unread copy stays before another may evict it.
	copyIdle = 30 * time.Second

	// shardOverhead is the size counted for an empty copy.
	shardOverhead = 1 << 10
)

var (
	errNoRoom = errors.New("the shard is too large to be read from the database")
	errBehind = errors.New("other nodes are writing, and this node's copy of the shard is behind")
)

// A fallbackCache holds in-memory copies of shards, loaded from the journal, for reads while the index is unavailable.
type fallbackCache struct {
	mu     sync.Mutex
	shards map[store.Shard]*shardCopy
}

type shardCopy struct {
	bytes int
	used  time.Time

	// These are set together, once.
	memory *memstore.Store
	head   store.Head
	reload time.Time // it is not loaded again before this
}

// readFallback answers a read from a copy of the journal. cause is why the index could not answer.
func (s *Store) readFallback(ctx context.Context, shard store.Shard, queries []store.Query, cause error) ([]store.Answer, store.Head, error) {
	memory, err := s.copyOf(ctx, shard)
	if err != nil {
		return nil, store.Head{}, fmt.Errorf("%w; %w", cause, err)
	}
	answers, head, err := memory.Read(ctx, shard, queries)
	head.Stale = true
	return answers, head, err
}

// copyOf returns a copy of a shard with all that the journal had when it was called.
func (s *Store) copyOf(ctx context.Context, shard store.Shard) (*memstore.Store, error) {
	var least store.Position
	for {
		state, err := s.db.shard(ctx, shard)
		if err != nil || state.head == (store.Head{}) {
			return memstore.New(), err
		}
		least = cmp.Or(least, state.head.Position)
		memory, reload := s.fallback.serve(state, least)
		if memory != nil {
			return memory, nil
		}
		if pause := time.Until(reload); pause > 0 {
			if pause > timeLeft(ctx) || !wait.For(ctx, pause) {
				return nil, errBehind
			}
			continue
		}
		load := s.loads.join(shard, func(ctx context.Context) error { return s.loadCopy(ctx, shard) })
		if err := load.wait(ctx, 0); err != nil {
			return nil, err
		}
	}
}

func (s *Store) loadCopy(ctx context.Context, shard store.Shard) error {
	return s.db.read(ctx, func(t *Tx) error {
		began := time.Now()
		state, err := t.shard(shard)
		if err != nil || state.id == 0 {
			return err
		}
		reserved := s.fallback.reserve(state, s.limits.fallback)
		if reserved == nil {
			return errNoRoom
		}
		memory, err := restore(t, []shardRow{state})
		if err != nil {
			s.fallback.drop(shard)
			return err
		}
		s.fallback.mu.Lock()
		defer s.fallback.mu.Unlock()
		reserved.memory, reserved.head, reserved.reload = memory, state.head, time.Now().Add(reloadAfter*time.Since(began))
		return nil
	})
}

func (c *fallbackCache) find(shard store.Shard) *shardCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shards[shard]
}

// serve returns a shard's copy if that is at the journal's head, or between least and the head.
// Otherwise it returns the time from which the shard may be reloaded.
func (c *fallbackCache) serve(state shardRow, least store.Position) (_ *memstore.Store, reload time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.shards[state.name]
	if found == nil || found.head.Rev != state.head.Rev {
		return nil, reload
	}
	found.used = time.Now()
	at := found.head.Position
	if found.head == state.head || least.Version <= at.Version && at.Version < state.head.Position.Version {
		return found.memory, reload
	}
	return nil, found.reload
}

// reserve replaces a shard's copy with an empty one, or returns nil if there is no room. It evicts
// only idle copies, or else a board too large for the cache would be reloaded for every read.
func (c *fallbackCache) reserve(state shardRow, room int) *shardCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.shards, func(name store.Shard, other *shardCopy) bool {
		return name == state.name || other.memory != nil && time.Since(other.used) > copyIdle
	})
	for _, other := range c.shards {
		room -= other.bytes
	}
	reserved := &shardCopy{bytes: state.bytes() + shardOverhead, used: time.Now()}
	if reserved.bytes > room {
		return nil
	}
	c.shards[state.name] = reserved
	return reserved
}

func (c *fallbackCache) drop(shard store.Shard) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.shards, shard)
}

func (c *fallbackCache) names() []store.Shard {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.shards))
}
