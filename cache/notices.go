package cache

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// recent is how many notices a feed keeps. A page that is further behind is read again.
const maxNotices = 256

// A feed is what a node has heard of one shard.
type noticeLog struct {
	epoch atomic.Pointer[epoch]

	mu          sync.RWMutex
	notices     map[uint64]*notice // the recent ones, by version
	seen        store.Position     // the furthest in any notice, poll or read
	polled      store.Position     // the last poll's answer
	polledAt    time.Time          // when that poll began
	lastContact time.Time          // when a poll or a commit last got through

	polling, unreachable bool // a poll is under way; the last one got no answer
	dropped              bool
}

// An era is a stretch of a feed in which the shard's history only grew, and the
// node was running. Its end evicts every page.
type epoch struct {
	head        atomic.Pointer[store.Position] // pages must have reached this
	confirmedAt atomic.Pointer[time.Time]      // head was the shard's then, or is later
	idlePolls   atomic.Int32                   // polls since a page was asked for
}

// A notice is as much of one as pages need. The players that it names are left out.
type notice struct {
	store.Notice
	note rank.Note
}

func newEpoch() *epoch {
	e := &epoch{}
	e.head.Store(&store.Position{})
	e.confirmedAt.Store(&time.Time{})
	return e
}

// use keeps the feed polled, and returns when it was last confirmed.
func (e *epoch) markUsed() time.Time {
	if e.idlePolls.Load() != 0 {
		e.idlePolls.Store(0)
	}
	return *e.confirmedAt.Load()
}

func (e *epoch) advanceHead(position store.Position) {
	if position.Version > e.head.Load().Version {
		e.head.Store(&position)
	}
}

// feed returns the feed of a shard, and starts one if there is none.
func (c *Cache) logOf(shard store.Shard) *noticeLog {
	found, ok := c.logs.Load(shard)
	if !ok {
		l := &noticeLog{notices: map[uint64]*notice{}}
		l.epoch.Store(newEpoch())
		found, _ = c.logs.LoadOrStore(shard, l)
	}
	l := found.(*noticeLog)
	l.epoch.Load().markUsed()
	return l
}

// committed takes this node's own notice, which also shows that the store is within reach.
func (c *Cache) receiveOwn(n store.Notice) {
	if found, ok := c.logs.Load(n.Shard); ok {
		l := found.(*noticeLog)
		l.mu.Lock()
		l.lastContact = time.Now()
		l.mu.Unlock()
	}
	c.receive(n)
}

// hear takes a notice. This node's own come twice, and ahead of their turn.
func (c *Cache) receive(n store.Notice) {
	found, ok := c.logs.Load(n.Shard)
	if !ok {
		return
	}
	if note := found.(*noticeLog).add(n); note != nil {
		for _, listener := range c.listeners {
			listener(n.Shard, note)
		}
	}
}

// add returns the note of a notice that is news.
func (l *noticeLog) add(n store.Notice) *rank.Note {
	l.mu.Lock()
	defer l.mu.Unlock()
	position := n.Head.Position
	known := l.notices[position.Version]
	if known != nil && known.Head == n.Head {
		return nil
	}
	note, err := rank.DecodeNote(n.Note)
	if err != nil || known != nil || n.Head.Rev == 0 {
		l.startEpoch() // the shard was destroyed, or has gone another way
	}
	l.epoch.Load().advanceHead(position)
	l.observeLocked(position)
	if err == nil && n.Previous != position {
		n.Note = nil
		l.notices[position.Version] = &notice{n, rank.Note{Moves: note.Moves, Marked: note.Marked}}
		if delete(l.notices, position.Version-maxNotices); len(l.notices) > 2*maxNotices {
			clear(l.notices)
		}
	}
	return &note
}

func (l *noticeLog) startEpoch() {
	next := newEpoch()
	next.idlePolls.Store(l.epoch.Load().idlePolls.Load())
	l.epoch.Store(next)
	l.notices = map[uint64]*notice{} // clear would keep the memory, and pages keep a dropped feed
	l.seen, l.polled, l.polledAt = store.Position{}, store.Position{}, time.Time{}
}

// saw takes the position of a read. Other pages need not reach it before its
// notice does, but a poll that answers with less shows a rollback.
func (l *noticeLog) observe(position store.Position) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.observeLocked(position)
}

// see is called with the feed locked.
func (l *noticeLog) observeLocked(position store.Position) {
	if position.Version > l.seen.Version {
		l.seen = position
	}
}

// A pageTest reports whether a page holds after a batch, and the size of its table then.
type pageTest func(*rank.ReadSet, *store.Notice, *rank.Note, int) (int, bool)

// follow takes a page's place in a shard up to the head, and reports whether the page still holds.
func (l *noticeLog) replay(cursor *shardCursor, readSet *rank.ReadSet, rev uint64, test pageTest) bool {
	if l.epoch.Load() != cursor.epoch {
		return false
	}
	head := *cursor.epoch.head.Load()
	if cursor.position.Version < head.Version {
		l.mu.RLock()
		defer l.mu.RUnlock()
	}
	for cursor.position.Version < head.Version {
		n := l.notices[cursor.position.Version+1]
		if n == nil || n.Previous != cursor.position || n.Head.Rev != rev {
			return false
		}
		size, survives := test(readSet, &n.Notice, &n.note, cursor.size)
		if !survives {
			return false
		}
		cursor.position, cursor.size = n.Head.Position, size
	}
	return cursor.position.Version > head.Version || cursor.position == head
}

// lacksNext reports whether follow stopped at a notice that the node never heard.
func (l *noticeLog) lacksNext(cursor *shardCursor) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.epoch.Load() == cursor.epoch && l.notices[cursor.position.Version+1] == nil
}

func (l *noticeLog) hadContactSince(t time.Time) bool {
	l.epoch.Load().markUsed()
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.dropped || l.lastContact.After(t)
}
