package cache

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// trust is how long a page is served with no word from the store.
const trust = 1800 * time.Millisecond

// A Reply is a page with its JSON. It is shared, and never changes.
type Reply struct {
	*rank.Page
	JSON  func() []byte
	Bytes int // of memory that the two take
}

func newReply(read *rank.Page) *Reply {
	page, bytes := read.Compact()
	r := (&Reply{}).with(page)
	r.Bytes = bytes + len(r.JSON())
	r.Bytes += r.Bytes / 8 // the most that the allocator rounds up
	return r
}

// with returns the reply of a page that differs only in its Summary.
func (r *Reply) with(page *rank.Page) *Reply {
	return &Reply{page, sync.OnceValue(func() []byte {
		body, _ := json.Marshal(page) // its text and numbers were checked when they were posted
		return body
	}), r.Bytes}
}

// A View is a page that is kept fresh. Its methods may be called at once.
type View struct {
	cache  *Cache
	source Source
	bytes  atomic.Int64
	state  atomic.Pointer[state]

	mu      sync.Mutex // held while the state is renewed, so that callers share a refill
	outage  error      // that ended the last refill to get no page, not even a stale one
	endedAt time.Time
}

// A state is a reply, and what is known to leave it true. It never changes.
type state struct {
	reply  *Reply
	board  *rank.Board
	shards []shardState
	misses uint64    // the cache's count when the refill began
	read   time.Time // when the refill began
	failed time.Time // when the last one since ended, if it failed
	proven time.Time // if it did: when the reply was last known to be true
}

type shardState struct {
	feed     *feed
	era      *era
	position store.Position
	size     int
}

// Get returns the page. While that is the same, so is the pointer.
func (v *View) Get(b *rank.Board) (*Reply, error) {
	if reply := v.Peek(b); reply != nil {
		return reply, nil
	}
	asked := time.Now()
	// While the store is away, only one caller now and then waits for it.
	if s := v.state.Load(); s.serves(b) && v.mayServeStale(s) && !s.isInReach() {
		if asked.Sub(s.failed) <= retryAfter || !v.mu.TryLock() {
			return s.reply, nil
		}
	} else {
		v.mu.Lock()
	}
	defer v.mu.Unlock()

	s := v.state.Load()
	if s.serves(b) && (s.failed.After(asked) && v.mayServeStale(s) || s.failed.IsZero() && s.read.After(asked)) {
		return s.reply, nil // another caller has been to the store since this one asked
	}
	if v.endedAt.After(asked) {
		return nil, v.outage // or each caller would wait out a timeout, in turn
	}
	reply, err := v.refill(b, s)
	if isOutage(err) {
		v.outage, v.endedAt = err, time.Now()
	}
	return reply, err
}

func isOutage(err error) bool { return rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) }

// Peek is Get without the store: it returns nil where Get would ask that.
func (v *View) Peek(b *rank.Board) *Reply {
	s := v.state.Load()
	if !s.serves(b) || !s.failed.IsZero() || s.misses != v.cache.misses.Load() {
		return nil
	}
	now := time.Now()
	if until := s.reply.ReadSet.Until; now.Sub(s.lastProven()) > trust || !until.IsZero() && !v.cache.host.Now().Before(until) {
		return nil
	}
	next := s.caughtUp()
	if next == nil {
		return nil
	}
	if next != s && !v.state.CompareAndSwap(s, next) {
		return v.Peek(b)
	}
	v.cache.hits.Add(1)
	return next.reply
}

// Last returns the newest page that Get or Peek has returned.
func (v *View) Last() *Reply { return v.state.Load().reply }

func (s *state) serves(b *rank.Board) bool {
	return s != nil && s.board.Generation == b.Generation && s.board.Rev == b.Rev
}

// lastProven returns since when the feeds have been sure to hold every notice that matters.
func (s *state) lastProven() time.Time {
	oldest := time.Time{}
	for i := range s.shards {
		if confirmed := s.shards[i].era.use(); i == 0 || confirmed.Before(oldest) {
			oldest = confirmed
		}
	}
	if oldest.Before(s.read) {
		return s.read
	}
	return oldest
}

// caughtUp follows the notices since a state, and returns nil if they end it.
func (s *state) caughtUp() *state {
	next, total := s, 0
	for i, shard := range s.shards {
		if !shard.feed.follow(&shard, s.reply.ReadSet, s.board.Rev, (*rank.ReadSet).Survives) {
			return nil
		}
		if total += shard.size; shard != s.shards[i] {
			if next == s {
				next = new(*s)
				next.shards = slices.Clone(s.shards)
			}
			next.shards[i] = shard
		}
	}
	if next != s && total != s.reply.Total {
		page := *s.reply.Page
		page.Total = total
		next.reply = s.reply.with(&page)
	}
	return next
}

func (v *View) refill(b *rank.Board, old *state) (*Reply, error) {
	// The feeds are taken first, so that they hold whatever is written during the read.
	s := &state{board: b, shards: make([]shardState, b.Shards), misses: v.cache.misses.Load(), read: time.Now()}
	for i := range s.shards {
		feed := v.cache.feed(b.Target(i).Shard)
		s.shards[i] = shardState{feed: feed, era: feed.era.Load()}
	}
	v.cache.refills.Add(1)
	page, err := v.source(context.Background(), b)
	if isOutage(err) && old.serves(b) {
		return v.goStale(err)
	}
	if err != nil {
		return nil, err
	}
	for i := range s.shards {
		shard := &s.shards[i]
		shard.position, shard.size = page.ReadSet.Positions[i], page.ReadSet.Sizes[i]
		shard.feed.saw(shard.position)
	}
	s.reply = newReply(page)
	v.state.Store(s)
	v.cache.weigh(v, boardBytes(b)+s.reply.Bytes)
	return s.reply, nil
}
