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
	maxViews = maxBytes / entryBytes
)

// A Cache is one node's pages. All its methods may be called at once.
type Cache struct {
	host     *rank.Host
	views    *lru.Cache[key, *View]
	bytes    atomic.Int64
	feeds    sync.Map // store.Shard to *feed
	watchers []func(store.Shard, *rank.Note)

	ticked atomic.Pointer[time.Time] // when Run last ticked
	misses atomic.Uint64             // times that notices may have been lost; each makes every page be read again

	hits, refills atomic.Uint64
}

// A key names the top of a table. In the LRU, its table is canonical.
type key struct {
	data          string
	rev           uint64
	table         rank.Table
	limit, offset int
}

// New returns a cache that follows the engine's own writes at once, and other
// nodes' while both it and the engine run.
func New(host *rank.Host) *Cache {
	c := &Cache{host: host}
	c.views, _ = lru.NewWithEvict(maxViews, func(_ key, v *View) { c.bytes.Add(-max(0, v.bytes.Swap(gone))) }) // fails only for a size below 1
	host.OnCommit(c.committed)
	host.ChangeFeed().Follow(c.hear, func() { c.misses.Add(1) })
	c.ticked.Store(new(time.Now()))
	return c
}

// OnChange has tell called, without blocking, after each notice for a shard
// that has pages in use. Call it before the cache is used.
func (c *Cache) OnChange(tell func(store.Shard, *rank.Note)) { c.watchers = append(c.watchers, tell) }

// View returns a view that is kept fresh for as long as the caller holds it. The top of a
// table is also kept in the LRU, where all callers share it, however they spell its period.
func (c *Cache) View(b *rank.Board, view *rank.View) *View {
	if !view.IsTop() {
		return c.Pin(c.source(view))
	}
	k := key{b.Generation, b.Rev, view.Table, view.Limit, view.Offset}
	if v, ok := c.views.Get(k); ok { // most callers spell it canonically, and need no parsing
		return v
	}
	canonical, err := view.Canonical(b, c.host.Now())
	if err != nil {
		return c.Pin(c.source(view)) // whose Get returns the error
	}
	k.table = canonical.Table
	if v, ok := c.views.Get(k); ok {
		return v
	}
	v := &View{cache: c, source: c.source(canonical)}
	if other, raced, _ := c.views.PeekOrAdd(k, v); raced {
		return other
	}
	c.weigh(v, 0)
	return v
}

// A Source reads a page from the store.
type Source func(context.Context, *rank.Board) (*rank.Page, error)

func (c *Cache) source(view *rank.View) Source {
	return func(ctx context.Context, b *rank.Board) (*rank.Page, error) {
		return c.host.Standings().Page(ctx, b, view)
	}
}

// Pin returns a view of any source, outside the LRU.
func (c *Cache) Pin(source Source) *View {
	v := &View{cache: c, source: source}
	v.bytes.Store(gone)
	return v
}

// gone is the size of a view that is not in the LRU.
const gone = -1

// entryBytes covers a view apart from its page: the LRU's node, the View, its state, and
// the names in its key, which are short because they are canonical.
const entryBytes = 2 << 10

// boardBytes is what a page keeps of its board. Most pages share that,
// but one whose board has changed may be the last to keep the old settings.
func boardBytes(b *rank.Board) int {
	return 512*len(b.Windows) + 256*(b.Shards+len(b.Events)) + 2*len(b.Announcement)
}

// weigh notes how much a view keeps besides entryBytes, and makes room for it.
func (c *Cache) weigh(v *View, bytes int) {
	size := int64(entryBytes + bytes)
	if old := v.bytes.Load(); old != gone && v.bytes.CompareAndSwap(old, size) {
		c.bytes.Add(size - old)
	}
	for c.bytes.Load() > maxBytes && c.views.Len() > 0 {
		c.views.RemoveOldest()
	}
}

// Stats counts the pages served from memory and those read from the store.
func (c *Cache) Stats() (hits, refills uint64) { return c.hits.Load(), c.refills.Load() }
