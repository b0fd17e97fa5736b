package cache

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// recent is how many notices a feed keeps. A page that is further behind is read again.
const recent = 256

// A feed is what a node has heard of one shard.
type feed struct {
	era atomic.Pointer[era]

	mu      sync.RWMutex
	notices map[uint64]*notice // the recent ones, by version
	seen    store.Position     // the furthest in any notice, poll or read
	polled  store.Position     // the last poll's answer
	asked   time.Time          // when that poll began
	reached time.Time          // when a poll or a commit last got through

	polling, unreached bool // a poll is under way; the last one got no answer
	dropped            bool
}

// An era is a stretch of a feed in which the shard's history only grew, and the
// node was running. Its end evicts every page.
type era struct {
	head      atomic.Pointer[store.Position] // pages must have reached this
	confirmed atomic.Pointer[time.Time]      // head was the shard's then, or is later
	idle      atomic.Int32                   // polls since a page was asked for
}

// A notice is as much of one as pages need. The players that it names are left out.
type notice struct {
	store.Notice
	note rank.Note
}

func newEra() *era {
	e := &era{}
	e.head.Store(&store.Position{})
	e.confirmed.Store(&time.Time{})
	return e
}

// use keeps the feed polled, and returns when it was last confirmed.
func (e *era) use() time.Time {
	if e.idle.Load() != 0 {
		e.idle.Store(0)
	}
	return *e.confirmed.Load()
}

func (e *era) reach(position store.Position) {
	if position.Version > e.head.Load().Version {
		e.head.Store(&position)
	}
}

// feed returns the feed of a shard, and starts one if there is none.
func (c *Cache) feed(shard store.Shard) *feed {
	found, ok := c.feeds.Load(shard)
	if !ok {
		f := &feed{notices: map[uint64]*notice{}}
		f.era.Store(newEra())
		found, _ = c.feeds.LoadOrStore(shard, f)
	}
	f := found.(*feed)
	f.era.Load().use()
	return f
}

// committed takes this node's own notice, which also shows that the store is within reach.
func (c *Cache) committed(n store.Notice) {
	if found, ok := c.feeds.Load(n.Shard); ok {
		f := found.(*feed)
		f.mu.Lock()
		f.reached = time.Now()
		f.mu.Unlock()
	}
	c.hear(n)
}

// hear takes a notice. This node's own come twice, and ahead of their turn.
func (c *Cache) hear(n store.Notice) {
	found, ok := c.feeds.Load(n.Shard)
	if !ok {
		return
	}
	if note := found.(*feed).add(n); note != nil {
		for _, tell := range c.watchers {
			tell(n.Shard, note)
		}
	}
}

// add returns the note of a notice that is news.
func (f *feed) add(n store.Notice) *rank.Note {
	f.mu.Lock()
	defer f.mu.Unlock()
	position := n.Head.Position
	known := f.notices[position.Version]
	if known != nil && known.Head == n.Head {
		return nil
	}
	note, err := rank.DecodeNote(n.Note)
	if err != nil || known != nil || n.Head.Rev == 0 {
		f.restart() // the shard was destroyed, or has gone another way
	}
	f.era.Load().reach(position)
	f.see(position)
	if err == nil && n.Previous != position {
		n.Note = nil
		f.notices[position.Version] = &notice{n, rank.Note{Moves: note.Moves, Marked: note.Marked}}
		if delete(f.notices, position.Version-recent); len(f.notices) > 2*recent {
			clear(f.notices)
		}
	}
	return &note
}

func (f *feed) restart() {
	next := newEra()
	next.idle.Store(f.era.Load().idle.Load())
	f.era.Store(next)
	f.notices = map[uint64]*notice{} // clear would keep the memory, and pages keep a dropped feed
	f.seen, f.polled, f.asked = store.Position{}, store.Position{}, time.Time{}
}

// saw takes the position of a read. Other pages need not reach it before its
// notice does, but a poll that answers with less shows a rollback.
func (f *feed) saw(position store.Position) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.see(position)
}

// see is called with the feed locked.
func (f *feed) see(position store.Position) {
	if position.Version > f.seen.Version {
		f.seen = position
	}
}

// A pageTest reports whether a page holds after a batch, and the size of its table then.
type pageTest func(*rank.ReadSet, *store.Notice, *rank.Note, int) (int, bool)

// follow takes a page's place in a shard up to the head, and reports whether the page still holds.
func (f *feed) follow(s *shardState, readSet *rank.ReadSet, rev uint64, holds pageTest) bool {
	if f.era.Load() != s.era {
		return false
	}
	head := *s.era.head.Load()
	if s.position.Version < head.Version {
		f.mu.RLock()
		defer f.mu.RUnlock()
	}
	for s.position.Version < head.Version {
		n := f.notices[s.position.Version+1]
		if n == nil || n.Previous != s.position || n.Head.Rev != rev {
			return false
		}
		size, survives := holds(readSet, &n.Notice, &n.note, s.size)
		if !survives {
			return false
		}
		s.position, s.size = n.Head.Position, size
	}
	return s.position.Version > head.Version || s.position == head
}

// lacksNext reports whether follow stopped at a notice that the node never heard.
func (f *feed) lacksNext(s *shardState) bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.era.Load() == s.era && f.notices[s.position.Version+1] == nil
}

func (f *feed) reachedSince(t time.Time) bool {
	f.era.Load().use()
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.dropped || f.reached.After(t)
}
