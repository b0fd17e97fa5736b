package localstore

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const (
	// noticeTimeout is how long a copy waits for the notice of a commit that it knows of.
	noticeTimeout = time.Second

	// contentionPause is how long a copy counts as contended.
	contentionPause = 250 * time.Millisecond

	// recentPositions is how many positions a copy remembers, to recognise another history.
	recentPositions = 64

	// The memory of an empty copy, and about that of a queued commit of this node.
	copyOverhead, commitOverhead = 4 << 10, 1 << 10
)

// A shardCopy is a shard at one position, and the later commits that cannot be applied yet.
// The unexported methods need the write lock, unless they take it.
type shardCopy struct {
	shard      store.Shard
	changed    chan struct{} // wakes the loader
	confirming atomic.Bool   // it was queued to be confirmed, and has not been since

	// fromJournal marks a copy that was loaded for an outage. It follows no commits, and lasts until the outage ends.
	fromJournal bool

	// Guarded by copies.mu.
	counted int // its share of copies.bytes
	usedAt  time.Time

	mu      sync.RWMutex
	tables  memstore.Tables
	head    store.Head
	loaded  bool // until then, the tables have only some of the cells, and only the loader applies commits
	invalid bool

	newest      uint64 // the highest version that the node has seen
	recent      [recentPositions]store.Position
	behindSince time.Time // when the copy began to wait for the next commit; zero if it knows of none
	confirmedAt time.Time
	contendedAt time.Time

	inOutage bool      // the last read could not reach the remote store
	reloadAt time.Time // the journal is not loaded again before this

	queued      map[uint64]*commit // by version
	queuedBytes int
	inFlight    []*commit // this node's predicted commits, which may yet be refused
}

// A commit takes a shard from one position to the next. It has either changes or writes.
type commit struct {
	previous store.Position
	head     store.Head
	changes  []store.Change
	writes   store.Writes

	// These are for a commit that was predicted.
	after   *commit        // the commit that it continues, if the copy did not have that yet
	results []store.Result // set when it is applied
}

func (k *commit) bytes() int {
	if k.writes == nil {
		return commitOverhead
	}
	return commitOverhead + k.writes.Size()
}

func newCopy(shard store.Shard, fromJournal bool) *shardCopy {
	return &shardCopy{shard: shard, fromJournal: fromJournal, changed: make(chan struct{}, 1), queued: map[uint64]*commit{}}
}

// Read implements [store.Copy].
func (c *shardCopy) Read(queries []store.Query) ([]store.Answer, store.Head) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.tables.Answer(queries), c.head
}

// Get implements [store.Copy].
func (c *shardCopy) Get(table, id string) (string, store.Position) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.tables.Get(table, id), c.head.Position
}

// Contended implements [store.Copy].
func (c *shardCopy) Contended() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return time.Since(c.contendedAt) < contentionPause
}

// age returns the time since the copy was confirmed, or store.MaxCopyAge if it must not be handed out. It
// checks the wall clock too, because the monotonic clock stops while a machine sleeps.
func (c *shardCopy) age(now, lastGap time.Time) time.Duration {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if !c.loaded || c.invalid || c.head.Position.Version < c.newest || !c.confirmedAt.After(lastGap) {
		return store.MaxCopyAge
	}
	return max(now.Sub(c.confirmedAt), time.Duration(now.UnixNano()-c.confirmedAt.UnixNano()))
}

func (c *shardCopy) bytes() int { return copyOverhead + c.tables.Bytes() + c.queuedBytes }

func (c *shardCopy) invalidate() { c.invalid = true }

// confirm takes the position that the remote store had during a call.
func (c *shardCopy) confirm(call call, position store.Position) {
	if c.inOutage = false; c.fromJournal {
		c.invalidate()
	}
	if c.observe(call, position); call.copy == c && call.began.After(c.confirmedAt) {
		c.confirmedAt = call.began
		c.confirming.Store(false)
	}
}

// observe is like confirm, but does not extend the time for which the copy is used.
func (c *shardCopy) observe(call call, position store.Position) {
	if c.fromJournal {
		return
	}
	if position.Version < call.newest {
		c.invalidate()
	}
	c.see(position)
	c.follow()
}

// receive takes commits in any order, and more than once.
func (c *shardCopy) receive(k *commit) {
	if c.fromJournal {
		return
	}
	c.see(k.previous)
	c.see(k.head.Position)
	c.enqueue(k)
	c.follow()
}

// see records that the shard has been at a position, and applies the predicted commits that lead there.
func (c *shardCopy) see(position store.Position) {
	switch known := &c.recent[position.Version%recentPositions]; {
	case position.Version > known.Version:
		*known = position
	case position.Version == known.Version && position != *known:
		c.invalidate()
	}
	c.newest = max(c.newest, position.Version)
	c.applyPredictions(position)
}

func (c *shardCopy) enqueue(k *commit) {
	if version := k.head.Position.Version; version > c.head.Position.Version && c.queued[version] == nil {
		c.queued[version], c.queuedBytes = k, c.queuedBytes+k.bytes()
	}
}

func (c *shardCopy) dequeue(version uint64) {
	if k := c.queued[version]; k != nil {
		delete(c.queued, version)
		c.queuedBytes -= k.bytes()
	}
}

// follow applies the commits that it can, and gives up on a copy whose next commit is overdue.
func (c *shardCopy) follow() {
	if !c.loaded {
		select {
		case c.changed <- struct{}{}:
		default:
		}
		return
	}
	switch {
	case c.advanceTo(c.newest):
	case c.behindSince.IsZero():
		c.behindSince = time.Now()
	case time.Since(c.behindSince) > noticeTimeout:
		c.invalidate()
	}
}

// advanceTo applies the queued commits up to a version, and reports whether it got there.
func (c *shardCopy) advanceTo(version uint64) bool {
	for c.head.Position.Version < version {
		k := c.queued[c.head.Position.Version+1]
		if k == nil || c.contradictsPrediction(k.head.Position) {
			return false
		}
		if !c.apply(k) {
			c.invalidate()
			return false
		}
	}
	return true
}

// apply moves the copy on by a commit. It reports false if that does not continue the copy, or cannot be decoded.
func (c *shardCopy) apply(k *commit) (ok bool) {
	if k.previous != c.head.Position {
		return false
	}
	own := c.inFlightTo(k.head.Position)
	if own != nil { // the same commit, with its queries
		k, own.results = own, make([]store.Result, len(own.changes))
	}
	changes := k.changes
	if k.writes != nil {
		var err error
		if changes, err = k.writes.Decode(); err != nil {
			return false
		}
	}
	for i := range changes {
		if c.tables.Apply(&changes[i]); own != nil {
			own.results[i].Answers = c.tables.Answer(changes[i].Then)
		}
	}
	c.dequeue(k.head.Position.Version)
	c.head, c.behindSince = k.head, time.Time{}
	return true
}
