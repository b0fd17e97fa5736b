package localstore

import (
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A shard is loaded once it has been asked for hotUses times within hotWindow.
	hotUses   = 32
	hotWindow = 10 * time.Second

	// idleAfter is how long a copy must be unused before a load may evict it. If loads evicted
	// copies that are in use, a board larger than the budget would be loaded again and again.
	idleAfter = 30 * time.Second

	// abandonAfter is how long an unused copy follows its shard, which costs processor time.
	abandonAfter = 10 * time.Minute

	// sizeTTL is how long the size of a shard that did not fit is believed.
	sizeTTL = time.Hour

	maxRecords = 20_000
	maxWanted  = 256
)

// copies is an LRU of copies under a budget of memory. It also decides which shards are worth loading.
type copies struct {
	budget int
	wanted chan store.Shard // for the loader

	mu      sync.Mutex // never held together with a copy's lock
	byShard *simplelru.LRU[store.Shard, *shardCopy]
	records *simplelru.LRU[store.Shard, *record]
	bytes   int
	lastGap time.Time // a copy must have been confirmed since
}

// A record is what is known of a shard that was asked for while it had no copy.
type record struct {
	uses      int
	usesSince time.Time
	restUntil time.Time
	needs     int // at least so many bytes, as was found at sizedAt
	sizedAt   time.Time
}

func newCopies(budget int) *copies {
	cs := &copies{budget: budget, wanted: make(chan store.Shard, maxWanted)}
	cs.records, _ = simplelru.NewLRU[store.Shard, *record](maxRecords, nil) // fails only for a size below 1
	cs.byShard, _ = simplelru.NewLRU(math.MaxInt, func(_ store.Shard, c *shardCopy) { cs.bytes -= c.counted })
	return cs
}

// use returns a shard's copy, and marks it as used. If there is none, it counts towards loading one.
func (cs *copies) use(shard store.Shard, now time.Time) (_ *shardCopy, lastGap time.Time) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.get(shard, now); c != nil {
		return c, cs.lastGap
	}
	r := cs.recordOf(shard)
	if now.Sub(r.usesSince) > hotWindow {
		r.uses, r.usesSince = 0, now
	}
	if r.uses++; r.uses >= hotUses && now.After(r.restUntil) && cs.makeRoom(r.knownSize()) {
		select {
		case cs.wanted <- shard:
			r.uses, r.restUntil = 0, now.Add(hotWindow) // so that it is queued once
		default:
		}
	}
	return nil, cs.lastGap
}

// touch is like use, but does not lead to a load.
func (cs *copies) touch(shard store.Shard) *shardCopy {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.get(shard, time.Now())
}

func (cs *copies) get(shard store.Shard, now time.Time) *shardCopy {
	c, ok := cs.byShard.Get(shard)
	if ok {
		c.usedAt = now
	}
	return c
}

// mayFit reports whether a shard is worth loading in place of any copy that it has, and makes room for it.
func (cs *copies) mayFit(shard store.Shard) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byShard.Remove(shard)
	return cs.makeRoom(cs.recordOf(shard).knownSize())
}

func (cs *copies) recordOf(shard store.Shard) *record {
	r, ok := cs.records.Get(shard)
	if !ok {
		r = &record{}
		cs.records.Add(store.Shard(strings.Clone(string(shard))), r)
	}
	return r
}

func (r *record) knownSize() int {
	if time.Since(r.sizedAt) > sizeTTL {
		return copyOverhead
	}
	return r.needs
}

// noteSize records the size of a shard that did not fit, with a margin for its growth.
func (cs *copies) noteSize(shard store.Shard, bytes int) {
	r := cs.recordOf(shard)
	r.needs, r.sizedAt = bytes+bytes/8, time.Now()
}

// makeRoom evicts idle copies until so many more bytes fit, and reports whether they do.
func (cs *copies) makeRoom(bytes int) bool {
	for bytes <= cs.budget && cs.bytes+bytes > cs.budget {
		if _, oldest, _ := cs.byShard.GetOldest(); time.Since(oldest.usedAt) < idleAfter {
			break
		}
		cs.byShard.RemoveOldest()
	}
	return cs.bytes+bytes <= cs.budget
}

// peek returns a shard's copy, or nil.
func (cs *copies) peek(shard store.Shard) *shardCopy {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c, _ := cs.byShard.Peek(shard)
	return c
}

func (cs *copies) has(c *shardCopy) bool {
	current, _ := cs.byShard.Peek(c.shard)
	return current == c
}

// update changes a copy under its lock, unless it is nil. It then drops the copy if that is invalid or abandoned, and keeps to the budget.
func (cs *copies) update(c *shardCopy, change func(*shardCopy)) {
	if c == nil {
		return
	}
	c.mu.Lock()
	change(c)
	bytes, invalid := c.bytes(), c.invalid
	c.mu.Unlock()

	cs.mu.Lock()
	defer cs.mu.Unlock()
	if !cs.has(c) {
		return
	}
	if cs.bytes, c.counted = cs.bytes+bytes-c.counted, bytes; invalid || time.Since(c.usedAt) > abandonAfter {
		cs.byShard.Remove(c.shard)
	}
	for cs.bytes > cs.budget {
		shard, oldest, _ := cs.byShard.RemoveOldest()
		cs.noteSize(shard, oldest.counted)
	}
}

// add starts an empty copy of a shard, in place of any other.
func (cs *copies) add(shard store.Shard, fromJournal bool) *shardCopy {
	c := newCopy(store.Shard(strings.Clone(string(shard))), fromJournal)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byShard.Remove(shard)
	c.usedAt = time.Now()
	cs.byShard.Add(c.shard, c)
	return c
}

// reserve makes room for a copy that is being loaded to grow by so many bytes.
func (cs *copies) reserve(c *shardCopy, bytes int) error {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if !cs.has(c) {
		return errDropped
	}
	if cs.get(c.shard, time.Now()); c.counted+bytes > cs.budget || !cs.makeRoom(bytes) {
		cs.noteSize(c.shard, c.counted+bytes)
		return errNoRoom
	}
	return nil
}

// rest keeps a shard from being loaded again too soon after a load.
func (cs *copies) rest(shard store.Shard, until time.Time) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.recordOf(shard).restUntil = until
}

func (cs *copies) noteGap() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.lastGap = time.Now()
}

func (cs *copies) clear() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byShard.Purge()
}

func (cs *copies) stats() (shards, bytes int) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.byShard.Len(), cs.bytes
}
