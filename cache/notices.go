package cache

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// maxNotices is how many notices a noticeLog keeps. A page that is further behind is read again.
const maxNotices = 256

// A noticeLog holds the recent notices of one shard, and the results of polling its position.
type noticeLog struct {
	epoch atomic.Pointer[epoch]

	mu          sync.RWMutex
	notices     map[uint64]*notice // by version
	seen        store.Position     // the newest position in any notice, poll or read
	polled      store.Position     // the position that the last poll returned
	polledAt    time.Time          // when that poll began
	lastContact time.Time          // when a poll or a commit last reached the store

	polling, unreachable bool // a poll is in progress; the last poll got no answer
	dropped              bool
}

// An epoch is a span of time in which a shard's history was not rolled back and the node was not paused. A page belongs
// to the epoch in which it was read, so a new epoch evicts every page of the shard.
type epoch struct {
	head        atomic.Pointer[store.Position] // a page is served only if notices lead from its position to this one
	confirmedAt atomic.Pointer[time.Time]      // head includes every commit made before this time
	idlePolls   atomic.Int32                   // the number of polls since a page was last requested
}

// A notice is the part of a store.Notice that pages need. It leaves out the list of players.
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

// markUsed keeps the shard polled, and returns confirmedAt.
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

// logOf returns the log of a shard, and creates one if there is none.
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

// receiveOwn handles the notice of this node's own commit, which also proves that the store is reachable.
func (c *Cache) receiveOwn(n store.Notice) {
	if found, ok := c.logs.Load(n.Shard); ok {
		l := found.(*noticeLog)
		l.mu.Lock()
		l.lastContact = time.Now()
		l.mu.Unlock()
	}
	c.receive(n)
}

// receive handles a notice. This node's own notices arrive twice, and the first copy may come before earlier notices
// from other nodes.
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

// add stores a notice and returns its decoded note. It returns nil for a duplicate.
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
		l.startEpoch() // the shard was destroyed, or its history has diverged from the one in the log
	}
	l.epoch.Load().advanceHead(position)
	l.observeLocked(position)
	if err == nil && n.Previous != position {
		n.Note = nil
		l.notices[position.Version] = &notice{n, rank.Note{Tables: note.Tables, Invalidated: note.Invalidated}}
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
	l.notices = map[uint64]*notice{} // clear would keep the map's memory, and pages may still point to a dropped log
	l.seen, l.polled, l.polledAt = store.Position{}, store.Position{}, time.Time{}
}

// observe records the position that a read returned. Other pages stay valid until its notice arrives, but a later poll
// that returns an older position reveals a rollback.
func (l *noticeLog) observe(position store.Position) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.observeLocked(position)
}

// observeLocked is observe for a caller that holds the lock.
func (l *noticeLog) observeLocked(position store.Position) {
	if position.Version > l.seen.Version {
		l.seen = position
	}
}

// A pageTest takes a notice and the size of a page's table before it. It returns the size after the notice, and whether
// the page is still valid.
type pageTest func(*rank.ReadSet, *store.Notice, *rank.Note, int) (int, bool)

// replay advances a cursor through the notices up to the epoch's head. It returns false if a notice is missing, changes
// the settings or fails the test.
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

// lacksNext reports whether replay stopped because the next notice is missing.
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
