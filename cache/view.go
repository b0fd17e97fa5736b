package cache

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// trust is how long a page is served with no word from the store.
	trust = 1800 * time.Millisecond

	// staleLife is how long a page is served, marked stale, while the store is
	// away. It has an end because the board may have turned private.
	staleLife = 5 * time.Minute

	// retryAfter is how often a view tries the store while no poll has reached it.
	retryAfter = 5 * time.Second
)

// A Reply is a page with its JSON. It is shared, and never changes.
type Reply struct {
	*standings.Page
	JSON func() []byte
}

func newReply(page *standings.Page) *Reply {
	return &Reply{page, sync.OnceValue(func() []byte {
		body, _ := json.Marshal(page) // its text and numbers were checked when they were posted
		return body
	})}
}

// A View is a page that is kept fresh. Its methods may be called at once.
type View struct {
	cache  *Cache
	key    key // in the LRU; zero if the view is pinned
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
	board  *board.Board
	shards []shardState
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
func (v *View) Get(b *board.Board) (*Reply, error) {
	if reply := v.Peek(b); reply != nil {
		return reply, nil
	}
	asked := time.Now()
	// While the store is away, only one caller now and then waits for it.
	if s := v.state.Load(); s.serves(b) && s.isStale(asked) && !s.isInReach() {
		if asked.Sub(s.failed) <= retryAfter || !v.mu.TryLock() {
			return s.reply, nil
		}
	} else {
		v.mu.Lock()
	}
	defer v.mu.Unlock()

	s := v.state.Load()
	if s.serves(b) && (s.failed.After(asked) && s.isStale(asked) || s.failed.IsZero() && s.read.After(asked)) {
		return s.reply, nil // another caller has been to the store since this one asked
	}
	if v.endedAt.After(asked) {
		return nil, v.outage // or each caller would wait out a timeout, in turn
	}
	reply, err := v.refill(b, s)
	if isOutage(err) {
		v.outage, v.endedAt = err, time.Now()
	} else if err != nil && s == nil {
		v.cache.views.Remove(v.key) // a view that makes no sense may have a key of any length
	}
	return reply, err
}

func isOutage(err error) bool { return fault.Is(err, fault.Unavailable, fault.Overloaded) }

// Peek is Get without the store: it returns nil where Get would ask that.
func (v *View) Peek(b *board.Board) *Reply {
	s := v.state.Load()
	if !s.serves(b) || !s.failed.IsZero() {
		return nil
	}
	now := time.Now()
	if until := s.reply.Basis.Until; now.Sub(s.lastProven()) > trust || !until.IsZero() && !v.cache.engine.Now().Before(until) {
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

func (s *state) serves(b *board.Board) bool {
	return s != nil && s.board.Data == b.Data && s.board.Rev == b.Rev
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

func (s *state) isStale(now time.Time) bool {
	return !s.failed.IsZero() && now.Sub(s.proven) < staleLife
}

// isInReach reports whether every shard has answered since the refill failed.
func (s *state) isInReach() bool {
	reached := true
	for _, shard := range s.shards {
		reached = shard.feed.reachedSince(s.failed) && reached
	}
	return reached
}

// caughtUp follows the notices since a state, and returns nil if they end it.
func (s *state) caughtUp() *state {
	next, total := s, 0
	for i, shard := range s.shards {
		if !shard.feed.follow(&shard, s.reply.Basis, s.board.Rev) {
			return nil
		}
		if total += shard.size; shard != s.shards[i] {
			if next == s {
				next = &state{reply: s.reply, board: s.board, shards: slices.Clone(s.shards), read: s.read}
			}
			next.shards[i] = shard
		}
	}
	if next != s && total != s.reply.Total {
		page := *s.reply.Page
		page.Total = total
		next.reply = newReply(&page)
	}
	return next
}

func (v *View) refill(b *board.Board, old *state) (*Reply, error) {
	// The feeds are taken first, so that they hold whatever is written during the read.
	s := &state{board: b, shards: make([]shardState, b.Shards), read: time.Now()}
	for i := range s.shards {
		feed := v.cache.feed(b.Target(i).Shard)
		s.shards[i] = shardState{feed: feed, era: feed.era.Load()}
	}
	v.cache.refills.Add(1)
	page, err := v.source(b)
	if isOutage(err) && old.serves(b) {
		return v.goStale(old, s, err)
	}
	if err != nil {
		return nil, err
	}
	for i := range s.shards {
		shard := &s.shards[i]
		shard.position, shard.size = page.Basis.Positions[i], page.Basis.Sizes[i]
		shard.feed.saw(shard.position)
	}
	s.reply = newReply(page)
	v.state.Store(s)
	v.cache.weigh(v, page)
	return s.reply, nil
}

func (v *View) goStale(old, s *state, failure error) (*Reply, error) {
	s.reply, s.proven, s.failed = old.reply, old.proven, time.Now()
	if old.failed.IsZero() {
		page := *old.reply.Page
		page.Stale = true
		s.reply, s.proven = newReply(&page), old.lastProven()
	}
	if v.state.Store(s); !s.isStale(s.failed) {
		return nil, failure
	}
	return s.reply, nil
}
