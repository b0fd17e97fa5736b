package localstore

import (
	"context"
	"errors"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// After a load, a shard is not loaded again for restRatio times as long as that took.
	restRatio = 10

	// minSample is the fewest cells from which the size of a table is estimated.
	minSample = 200
)

var (
	errNoRoom  = errors.New("the shard does not fit in the node's cache memory")
	errDropped = errors.New("the shard changed in a way that its copy could not follow")
)

// loadWanted loads the shards that have become hot, one at a time, until ctx ends.
func (s *Store) loadWanted(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case shard := <-s.copies.wanted:
			if s.copies.peek(shard) == nil {
				_ = s.load(ctx, s.copies.add(shard, false), s.DumpParts) // without a copy, the remote store answers
			}
		}
	}
}

// load fills a new copy while its shard changes. Before it adds a part, it applies the commits up to that
// part's position. So the copy has only cells that the shard had at the copy's head, and at the end it has them all.
func (s *Store) load(ctx context.Context, c *shardCopy, dump func(context.Context, store.Shard, func(store.Part) error) error) error {
	began, took := time.Now(), time.Duration(0) // without the wait for a part or a notice that never came
	err := dump(ctx, c.shard, func(part store.Part) error {
		if err := s.reach(ctx, c, part.Head); err != nil {
			return err
		}
		c.mu.Lock()
		before := c.tables.Bytes()
		c.tables.Apply(&part.Change)
		growth := c.tables.Bytes() - before
		complete := c.hasSizes(part.Sizes)
		c.mu.Unlock()
		if !complete {
			return errDropped
		}

		// Counting the rest of the table too refuses a large shard after a few parts.
		if cells := len(part.Change.Put); cells >= minSample {
			growth += growth / cells * part.Left * 3 / 4
		}
		took = time.Since(began)
		return s.copies.reserve(c, growth)
	})
	reloadAt := time.Now().Add(restRatio * took)
	s.copies.rest(c.shard, reloadAt)
	s.copies.update(c, func(c *shardCopy) {
		if c.fromJournal {
			c.reloadAt = reloadAt
		}
		if c.loaded = err == nil; c.loaded {
			c.follow()
		} else {
			c.invalid = true
		}
	})
	return err
}

// hasSizes reports whether tables of the copy have all their cells. A scan skips some if another Redis takes over
// in the middle, even at the same position, because each process keeps its cells in its own order.
func (c *shardCopy) hasSizes(sizes map[string]int) bool {
	for name, size := range sizes {
		if c.tables.Answer([]store.Query{{Op: store.Size, Table: store.Table{Name: name}}})[0].Count != size {
			return false
		}
	}
	return true
}

// reach waits until a copy that is being loaded can be advanced to a head. An empty copy starts at that head.
func (s *Store) reach(ctx context.Context, c *shardCopy, head store.Head) error {
	for overdue := time.After(noticeTimeout); ; {
		var reached, invalid bool
		s.copies.update(c, func(c *shardCopy) {
			if c.see(head.Position); c.head == (store.Head{}) {
				c.startAt(head)
			}
			if reached = c.advanceTo(head.Position.Version); head == (store.Head{}) || reached && c.head != head {
				c.invalid = true
			}
			invalid = c.invalid
		})
		if invalid {
			return errDropped
		}
		if reached {
			return nil
		}
		select {
		case <-c.changed:
		case <-overdue:
			return errDropped
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *shardCopy) startAt(head store.Head) {
	c.head = head
	for version := range c.queued {
		if version <= head.Position.Version {
			c.dequeue(version)
		}
	}
}
