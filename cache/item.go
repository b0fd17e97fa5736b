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

// maxUnconfirmed is how long a page is served without a poll that confirms it.
const maxUnconfirmed = 1800 * time.Millisecond

// A Reply is a page with its JSON. Callers share it, and must not change it.
type Reply struct {
	*rank.Page
	JSON  func() []byte
	Bytes int // the memory that the page and its JSON take
}

func newReply(read *rank.Page) *Reply {
	page, bytes := read.Compact()
	r := (&Reply{}).withPage(page)
	r.Bytes = bytes + len(r.JSON())
	r.Bytes += r.Bytes / 8 // the most that the allocator rounds up
	return r
}

// withPage returns a reply for a page that differs from r's only in its Summary.
func (r *Reply) withPage(page *rank.Page) *Reply {
	return &Reply{page, sync.OnceValue(func() []byte {
		body, _ := json.Marshal(page) // its text and numbers were checked when they were posted
		return body
	}), r.Bytes}
}

// An Item is one cached page, which is read again whenever it may have changed. Its methods are safe for concurrent
// use.
type Item struct {
	cache  *Cache
	source Source
	bytes  atomic.Int64
	cached atomic.Pointer[cachedPage]

	mu       sync.Mutex // held during a refill, so that concurrent callers share one
	outage   error      // the error of the last refill that had no page to return, not even a stale one
	outageAt time.Time
}

// A cachedPage is a reply, with what is needed to check that it is still valid. It is immutable.
type cachedPage struct {
	reply       *Reply
	board       *rank.Board
	shards      []shardCursor
	gaps        uint64    // Cache.gaps when the refill began
	readAt      time.Time // when the refill began
	local       bool      // it may come from the node's copy of the board, so readAt does not confirm it
	failedAt    time.Time // when the latest refill failed; zero unless the reply is stale
	confirmedAt time.Time // for a stale reply, when it was last known to be valid
}

type shardCursor struct {
	log      *noticeLog
	epoch    *epoch
	position store.Position
	size     int
}

// Get returns the page, and reads it from the store if need be. It returns the same pointer until the page changes.
func (item *Item) Get(b *rank.Board) (*Reply, error) {
	if reply := item.Peek(b); reply != nil {
		return reply, nil
	}
	began := time.Now()
	// During an outage, one caller in each retryInterval waits for the store. The others get the stale page at once.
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
		return p.reply, nil // another caller read the store after this call began
	}
	if item.outageAt.After(began) {
		return nil, item.outage // otherwise each waiting caller would wait for its own timeout, one after another
	}
	reply, err := item.refill(b, p)
	if isOutage(err) {
		item.outage, item.outageAt = err, time.Now()
	}
	return reply, err
}

func isOutage(err error) bool { return rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) }

// Peek is like Get, but returns nil instead of reading the store.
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

// lastConfirmed returns a time such that the logs account for every commit made before it.
func (p *cachedPage) lastConfirmed() time.Time {
	if polled := p.lastPolled(); p.local || polled.After(p.readAt) {
		return polled
	}
	return p.readAt
}

// lastPolled is like lastConfirmed, but goes by the polls alone.
func (p *cachedPage) lastPolled() (oldest time.Time) {
	for i := range p.shards {
		if confirmed := p.shards[i].epoch.markUsed(); i == 0 || confirmed.Before(oldest) {
			oldest = confirmed
		}
	}
	return oldest
}

// catchUp applies the notices that arrived since a page was last checked. It returns nil if they invalidate the page.
func (p *cachedPage) catchUp() *cachedPage {
	next, growth := p, 0
	for i, shard := range p.shards {
		if !shard.log.replay(&shard, p.reply.ReadSet, p.board.Rev, (*rank.ReadSet).Survives) {
			return nil
		}
		if growth += shard.size - p.shards[i].size; shard != p.shards[i] {
			if next == p {
				next = new(*p)
				next.shards = slices.Clone(p.shards)
			}
			next.shards[i] = shard
		}
	}
	if growth != 0 {
		page := *p.reply.Page
		page.Total += growth
		next.reply = p.reply.withPage(&page)
	}
	return next
}

func (item *Item) refill(b *rank.Board, old *cachedPage) (*Reply, error) {
	// Take the logs before the read, so that they collect the notices of commits made during it.
	p := &cachedPage{board: b, shards: make([]shardCursor, b.Shards), gaps: item.cache.gaps.Load(), readAt: time.Now()}
	for i := range p.shards {
		log := item.cache.logOf(b.Target(i).Shard)
		p.shards[i] = shardCursor{log: log, epoch: log.epoch.Load()}
	}
	// Read the node's copy only while polls succeed. If the copy is old, the next poll shows that, as it does for a cached page.
	ctx := context.Background()
	if p.local = p.readAt.Sub(p.lastPolled()) < 3*pollInterval; p.local {
		ctx = rank.WithLocalReads(ctx)
	}
	item.cache.refills.Add(1)
	page, err := item.source(ctx, b)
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
