// Package cache keeps the pages that many clients read, and evicts them when a commit changes them.
//
// Every commit publishes a notice with its shard's old and new position. A cached page remembers the position of each
// shard when it was read. It is served only if an unbroken chain of notices leads from there to the newest known
// position, and none of those notices affects its rows. So a lost notice, a slow read or a store that was rolled back
// costs a refill (a new read from the store), and never gives a wrong page.
package cache

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	maxBytes = 64 << 20
	maxItems = maxBytes / itemBytes
)

// A Cache holds one node's pages. Its methods are safe for concurrent use.
type Cache struct {
	host      *rank.Host
	items     *lru.Cache[key, *Item]
	bytes     atomic.Int64
	logs      sync.Map // maps a store.Shard to its *noticeLog
	listeners []func(store.Shard, *rank.Note)

	lastTick atomic.Pointer[time.Time] // when Run last started its polls
	gaps     atomic.Uint64             // counts the times that notices may have been lost; each one evicts every page

	hits, refills atomic.Uint64
}

// A key identifies a page from the top of a table. Keys in the LRU have the table's canonical name.
type key struct {
	generation    string
	rev           uint64
	table         rank.Table
	limit, offset int
	unranked      bool
}

// New returns a cache. It sees this node's writes at once, and other nodes' writes while both Cache.Run and Engine.Run
// are running.
func New(host *rank.Host) *Cache {
	c := &Cache{host: host}
	c.items, _ = lru.NewWithEvict(maxItems, func(_ key, item *Item) { c.bytes.Add(-max(0, item.bytes.Swap(notInLRU))) }) // fails only for a size below 1
	host.OnCommit(c.receiveOwn)
	host.ChangeFeed().Follow(c.receive, func() { c.gaps.Add(1) })
	c.lastTick.Store(new(time.Now()))
	return c
}

// OnChange registers a listener, which is called after each new notice for a shard that has pages in use. The listener
// must not block. Call OnChange before the cache is used.
func (c *Cache) OnChange(listener func(store.Shard, *rank.Note)) {
	c.listeners = append(c.listeners, listener)
}

// Lookup returns the item for a view. A view of the top of a table is kept in the LRU, so all callers share one item,
// however they write its period. Any other view gets a new item, which lasts as long as the caller keeps it.
func (c *Cache) Lookup(b *rank.Board, view *rank.View) *Item {
	if !view.IsTop() {
		return c.NewItem(c.source(view))
	}
	k := key{b.Generation, b.Rev, view.Table, view.Limit, view.Offset, view.Unranked}
	if item, ok := c.items.Get(k); ok { // most callers give the canonical name, so try that before parsing it
		return item
	}
	canonical, err := view.Canonical(b, c.host.Now())
	if err != nil {
		return c.NewItem(c.source(view)) // its Get will return the error
	}
	k.table = canonical.Table
	if item, ok := c.items.Get(k); ok {
		return item
	}
	item := &Item{cache: c, source: c.source(canonical)}
	if other, raced, _ := c.items.PeekOrAdd(k, item); raced {
		return other
	}
	c.setSize(item, 0)
	return item
}

// A Source reads a page from the store.
type Source func(context.Context, *rank.Board) (*rank.Page, error)

func (c *Cache) source(view *rank.View) Source {
	return func(ctx context.Context, b *rank.Board) (*rank.Page, error) {
		return c.host.Standings().Page(ctx, b, view)
	}
}

// NewItem returns an item that reads its page from source. It is not in the LRU.
func (c *Cache) NewItem(source Source) *Item {
	item := &Item{cache: c, source: source}
	item.bytes.Store(notInLRU)
	return item
}

// notInLRU is the value of Item.bytes for an item that is not in the LRU.
const notInLRU = -1

// itemBytes is the memory that an item takes apart from its page: the LRU's node, the Item, its cachedPage, and the
// names in its key, which are short because they are canonical.
const itemBytes = 2 << 10

// boardBytes estimates the memory of a board's settings. Pages usually share them, but after the settings change, one
// page may be all that keeps the old ones alive.
func boardBytes(b *rank.Board) int {
	return 512*len(b.Windows) + 256*(b.Shards+len(b.Events)) + 2*len(b.Announcement)
}

// setSize records the memory that an item takes in addition to itemBytes, and evicts the oldest items until the cache
// is within maxBytes.
func (c *Cache) setSize(item *Item, bytes int) {
	size := int64(itemBytes + bytes)
	if old := item.bytes.Load(); old != notInLRU && item.bytes.CompareAndSwap(old, size) {
		c.bytes.Add(size - old)
	}
	for c.bytes.Load() > maxBytes && c.items.Len() > 0 {
		c.items.RemoveOldest()
	}
}

// Stats counts the pages served from memory and those read from the store.
func (c *Cache) Stats() (hits, refills uint64) { return c.hits.Load(), c.refills.Load() }
