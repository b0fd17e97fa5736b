// Package cache keeps the pages that many clients read, and evicts them by the
// notices that every write publishes.
//
// A page remembers the position of each shard that it was read at. It is served
// only while an unbroken chain of notices leads from there to the newest
// position known, and none of them touches it. So a lost notice, a slow refill
// or a store that was rolled back each cost a refill, and never a wrong page.
package cache

import (
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	maxViews = 50_000
	maxBytes = 64 << 20
)

// A Cache is one node's pages. All its methods may be called at once.
type Cache struct {
	engine   *rank.Engine
	views    *lru.Cache[key, *View]
	bytes    atomic.Int64
	feeds    sync.Map // store.Shard to *feed
	watchers []func(store.Shard, *batch.Note)

	hits, refills atomic.Uint64
}

type key struct {
	data string
	rev  uint64
	view string
}

// New returns a cache that follows the engine's own writes at once, and other
// nodes' while both it and the engine run.
func New(engine *rank.Engine) *Cache {
	c := &Cache{engine: engine}
	c.views, _ = lru.NewWithEvict(maxViews, func(_ key, v *View) { c.bytes.Add(-max(0, v.bytes.Swap(gone))) }) // fails only for a size below 1
	engine.OnCommit(c.committed)
	engine.Witness.Follow(c.hear, c.evictAll)
	return c
}

// OnChange has tell called, without blocking, after each notice for a shard
// that has pages in use. Call it before the cache is used.
func (c *Cache) OnChange(tell func(store.Shard, *batch.Note)) { c.watchers = append(c.watchers, tell) }

// View returns a view that is kept fresh for as long as the caller holds it.
// The top of a table is also kept in the LRU, where all callers share it.
func (c *Cache) View(b *board.Board, view *standings.View) *View {
	if !view.IsTop() {
		return c.Pin(c.source(view))
	}
	k := key{b.Data, b.Rev, view.Key()}
	v, ok := c.views.Get(k)
	if !ok {
		v = &View{cache: c, key: k, source: c.source(view)}
		if other, raced, _ := c.views.PeekOrAdd(k, v); raced {
			return other
		}
	}
	return v
}

// A Source reads a page from the store.
type Source func(*board.Board) (*standings.Page, error)

func (c *Cache) source(view *standings.View) Source {
	return func(b *board.Board) (*standings.Page, error) { return c.engine.Standings.Page(b, view) }
}

// Pin returns a view of any source, outside the LRU.
func (c *Cache) Pin(source Source) *View {
	v := &View{cache: c, source: source}
	v.bytes.Store(gone)
	return v
}

// gone is the size of a view that is not in the LRU.
const gone = -1

// weigh notes a view's new size, and makes room for it.
func (c *Cache) weigh(v *View, page *standings.Page) {
	size := int64(1024 + 128*len(page.Basis.Positions))
	for i := range page.Entries {
		e := &page.Entries[i]
		size += int64(256 + 3*(len(e.Player)+len(e.Name)+len(e.Meta))) // as a row, an entry and JSON
	}
	size += size / 8 // the most that the allocator rounds up
	if old := v.bytes.Load(); old != gone && v.bytes.CompareAndSwap(old, size) {
		c.bytes.Add(size - old)
	}
	for c.bytes.Load() > maxBytes && c.views.Len() > 0 {
		c.views.RemoveOldest()
	}
}

// Stats counts the pages served from memory and those read from the store.
func (c *Cache) Stats() (hits, refills uint64) { return c.hits.Load(), c.refills.Load() }
