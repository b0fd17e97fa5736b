// Package cache keeps the pages that many clients read, and evicts them by the
// notices that every write publishes.
//
// A page remembers the position of each shard that it was read at. It is served
// only while an unbroken chain of notices leads from there to the newest
// position known, and none of them touches it. So a lost notice, a slow refill
// or a store that was rolled back each cost a refill, and never a wrong page.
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

// A Cache is one node's pages. All its methods may be called at once.
type Cache struct {
	host      *rank.Host
	items     *lru.Cache[key, *Item]
	bytes     atomic.Int64
	logs      sync.Map // store.Shard to *feed
	listeners []func(store.Shard, *rank.Note)

	lastTick atomic.Pointer[time.Time] // when Run last ticked
	gaps     atomic.Uint64             // times that notices may have been lost; each makes every page be read again

	hits, refills atomic.Uint64
}

// A key names the top of a table. In the LRU, its table is canonical.
type key struct {
	generation    string
	rev           uint64
	table         rank.Table
	limit, offset int
}

// New returns a cache that follows the engine's own writes at once, and other
// nodes' while both it and the engine run.
func New(host *rank.Host) *Cache {
	c := &Cache{host: host}
	c.items, _ = lru.NewWithEvict(maxItems, func(_ key, item *Item) { c.bytes.Add(-max(0, item.bytes.Swap(notInLRU))) }) // fails only for a size below 1
	host.OnCommit(c.receiveOwn)
	host.ChangeFeed().Follow(c.receive, func() { c.gaps.Add(1) })
	c.lastTick.Store(new(time.Now()))
	return c
}

// OnChange has tell called, without blocking, after each notice for a shard
// that has pages in use. Call it before the cache is used.
func (c *Cache) OnChange(listener func(store.Shard, *rank.Note)) {
	c.listeners = append(c.listeners, listener)
}

// View returns a view that is kept fresh for as long as the caller holds it. The top of a
// table is also kept in the LRU, where all callers share it, however they spell its period.
func (c *Cache) Lookup(b *rank.Board, view *rank.View) *Item {
	if !view.IsTop() {
		return c.NewItem(c.source(view))
	}
	k := key{b.Generation, b.Rev, view.Table, view.Limit, view.Offset}
	if item, ok := c.items.Get(k); ok { // most callers spell it canonically, and need no parsing
		return item
	}
	canonical, err := view.Canonical(b, c.host.Now())
	if err != nil {
		return c.NewItem(c.source(view)) // whose Get returns the error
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

// Pin returns a view of any source, outside the LRU.
func (c *Cache) NewItem(source Source) *Item {
	item := &Item{cache: c, source: source}
	item.bytes.Store(notInLRU)
	return item
}

// gone is the size of a view that is not in the LRU.
const notInLRU = -1

// entryBytes covers a view apart from its page: the LRU's node, the View, its state, and
// the names in its key, which are short because they are canonical.
const itemBytes = 2 << 10

// boardBytes is what a page keeps of its board. Most pages share that,
// but one whose board has changed may be the last to keep the old settings.
func boardBytes(b *rank.Board) int {
	return 512*len(b.Windows) + 256*(b.Shards+len(b.Events)) + 2*len(b.Announcement)
}

// weigh notes how much a view keeps besides entryBytes, and makes room for it.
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
