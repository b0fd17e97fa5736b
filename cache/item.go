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
const maxUnconfirmed = 1800 * time.Millisecond

// A Reply is a page with its JSON. It is shared, and never changes.
type Reply struct {
	*rank.Page
	JSON  func() []byte
	Bytes int // of memory that the two take
}

func newReply(read *rank.Page) *Reply {
	page, bytes := read.Compact()
	r := (&Reply{}).withPage(page)
	r.Bytes = bytes + len(r.JSON())
	r.Bytes += r.Bytes / 8 // the most that the allocator rounds up
	return r
}

// with returns the reply of a page that differs only in its Summary.
func (r *Reply) withPage(page *rank.Page) *Reply {
	return &Reply{page, sync.OnceValue(func() []byte {
		body, _ := json.Marshal(page) // its text and numbers were checked when they were posted
		return body
	}), r.Bytes}
}

// A View is a page that is kept fresh. Its methods may be called at once.
type Item struct {
	cache  *Cache
	source Source
	bytes  atomic.Int64
	cached atomic.Pointer[cachedPage]

	mu       sync.Mutex // held while the state is renewed, so that callers share a refill
	outage   error      // that ended the last refill to get no page, not even a stale one
	outageAt time.Time
}

// A state is a reply, and what is known to leave it true. It never changes.
type cachedPage struct {
	reply       *Reply
	board       *rank.Board
	shards      []shardCursor
	gaps        uint64    // the cache's count when the refill began
	readAt      time.Time // when the refill began
	failedAt    time.Time // when the last one since ended, if it failed
	confirmedAt time.Time // if it did: when the reply was last known to be true
}

type shardCursor struct {
	log      *noticeLog
	epoch    *epoch
	position store.Position
	size     int
}

// Get returns the page. While that is the same, so is the pointer.
func (item *Item) Get(b *rank.Board) (*Reply, error) {
	if reply := item.Peek(b); reply != nil {
		return reply, nil
	}
	began := time.Now()
	// While the store is away, only one caller now and then waits for it.
	if p := item.cached.Load(); p.matches(b) && item.mayServeStale(p) && !p.storeIsBack() {
		if began.Sub(p.failedAt) <= retryInterval || !item.mu.TryLock() {
			return p.reply, nil
		}
	} else {
		item.mu.Lock()
	}
	defer item.mu.Unlock()

	p := item.cached.Load()
	if p.matches(b) && (p.failedAt.After(began) && item.mayServeStale(p) || p.failedAt.IsZero() && p.readAt.After(began)) {
		return p.reply, nil // another caller has been to the store since this one asked
	}
	if item.outageAt.After(began) {
		return nil, item.outage // or each caller would wait out a timeout, in turn
	}
	reply, err := item.refill(b, p)
	if isOutage(err) {
		item.outage, item.outageAt = err, time.Now()
	}
	return reply, err
}

func isOutage(err error) bool { return rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) }

// Peek is Get without the store: it returns nil where Get would ask that.
func (item *Item) Peek(b *rank.Board) *Reply {
	p := item.cached.Load()
	if !p.matches(b) || !p.failedAt.IsZero() || p.gaps != item.cache.gaps.Load() {
		return nil
	}
	now := time.Now()
	if until := p.reply.ReadSet.Until; now.Sub(p.lastConfirmed()) > maxUnconfirmed || !until.IsZero() && !item.cache.host.Now().Before(until) {
		return nil
	}
	next := p.catchUp()
	if next == nil {
		return nil
	}
	if next != p && !item.cached.CompareAndSwap(p, next) {
		return item.Peek(b)
	}
	item.cache.hits.Add(1)
	return next.reply
}

// Last returns the newest page that Get or Peek has returned.
func (item *Item) Last() *Reply { return item.cached.Load().reply }

func (p *cachedPage) matches(b *rank.Board) bool {
	return p != nil && p.board.Generation == b.Generation && p.board.Rev == b.Rev
}

// lastProven returns since when the feeds have been sure to hold every notice that matters.
func (p *cachedPage) lastConfirmed() time.Time {
	oldest := time.Time{}
	for i := range p.shards {
		if confirmed := p.shards[i].epoch.markUsed(); i == 0 || confirmed.Before(oldest) {
			oldest = confirmed
		}
	}
	if oldest.Before(p.readAt) {
		return p.readAt
	}
	return oldest
}

// caughtUp follows the notices since a state, and returns nil if they end it.
func (p *cachedPage) catchUp() *cachedPage {
	next, total := p, 0
	for i, shard := range p.shards {
		if !shard.log.replay(&shard, p.reply.ReadSet, p.board.Rev, (*rank.ReadSet).Survives) {
			return nil
		}
		if total += shard.size; shard != p.shards[i] {
			if next == p {
				next = new(*p)
				next.shards = slices.Clone(p.shards)
			}
			next.shards[i] = shard
		}
	}
	if next != p && total != p.reply.Total {
		page := *p.reply.Page
		page.Total = total
		next.reply = p.reply.withPage(&page)
	}
	return next
}

func (item *Item) refill(b *rank.Board, old *cachedPage) (*Reply, error) {
	// The feeds are taken first, so that they hold whatever is written during the read.
	p := &cachedPage{board: b, shards: make([]shardCursor, b.Shards), gaps: item.cache.gaps.Load(), readAt: time.Now()}
	for i := range p.shards {
		log := item.cache.logOf(b.Target(i).Shard)
		p.shards[i] = shardCursor{log: log, epoch: log.epoch.Load()}
	}
	item.cache.refills.Add(1)
	page, err := item.source(context.Background(), b)
	if isOutage(err) && old.matches(b) {
		return item.fallBackToStale(err)
	}
	if err != nil {
		return nil, err
	}
	for i := range p.shards {
		shard := &p.shards[i]
		shard.position, shard.size = page.ReadSet.Positions[i], page.ReadSet.Sizes[i]
		shard.log.observe(shard.position)
	}
	p.reply = newReply(page)
	item.cached.Store(p)
	item.cache.setSize(item, boardBytes(b)+p.reply.Bytes)
	return p.reply, nil
}
