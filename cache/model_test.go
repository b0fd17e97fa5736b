package cache_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A forgetful store can lose its latest commits, and tells nobody.
type forgetful struct {
	mu      sync.Mutex
	now     *memstore.Store
	log     []commit
	notices []store.Notice // for the test to deliver
}

type commit struct {
	shard store.Shard
	batch store.Batch
}

func (f *forgetful) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now.Read(ctx, shard, queries)
}

func (f *forgetful) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now.Heads(ctx, shards)
}

func (f *forgetful) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	receipt, err := f.now.Commit(ctx, shard, batch)
	if err == nil && receipt.Notice.Previous != receipt.Notice.Head.Position {
		f.log, f.notices = append(f.log, commit{shard, batch}), append(f.notices, receipt.Notice)
	}
	return receipt, err
}

func (*forgetful) Destroy(context.Context, store.Shard) error { panic("no history deletes its board") }

func (*forgetful) Listen(_ context.Context, _ func(store.Notice), missed func()) { missed() }

func (f *forgetful) rollBackTo(t *testing.T, commits int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.now, f.log = memstore.New(), f.log[:commits]
	for _, c := range f.log {
		_, err := f.now.Commit(t.Context(), c.shard, c.batch)
		require.NoError(t, err)
	}
}

var modelViews = []*rank.View{
	{Limit: 1},
	{Limit: 3},
	{Limit: 2, Offset: 2},
	{Limit: 20},
	{Limit: 2, Table: rank.Table{Segment: "s0"}},
}

// A history makes random writes on two nodes, one of which gets its notices late, twice or never.
type history struct {
	*rand.Rand
	t           *testing.T
	store       *forgetful
	here, there *node
	past        map[string]bool // every page that has been true
}

func TestTheCacheAgreesWithDirectReads(t *testing.T) {
	t.Parallel()
	settings := []string{`{}`, `{"ties":"dense"}`, `{"ties":"first","order":"asc"}`, `{"operator":"best"}`, `{"shards":3}`}
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				h := &history{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, store: &forgetful{now: memstore.New()}, past: map[string]bool{}}
				h.here, h.there = start(t, h.store), start(t, h.store)
				h.here.put(settings[seed%uint64(len(settings))])
				h.play(len(h.store.log))
				hits, _ := h.here.cache.Stats()
				require.Greater(t, hits, uint64(100), "the cache was hardly used")
			})
		})
	}
}

func (h *history) play(floor int) {
	for range 40 {
		h.mustBeTrue()
		switch h.IntN(4) {
		case 0: // late, out of order and repeated, but none lost: the pages are true at once
			h.write(1 + h.IntN(4))
			h.deliver(slices.Concat(h.store.notices, h.store.notices))
		case 1: // the node's own writes, after another's of which it hears nothing
			h.write(h.IntN(2))
			h.change(h.here)
			h.deliver(h.store.notices[:h.IntN(len(h.store.notices)+1)])
			h.pass(1100 * time.Millisecond)
		case 2: // some lost
			h.write(1 + h.IntN(4))
			h.deliver(slices.DeleteFunc(h.store.notices, func(store.Notice) bool { return h.IntN(2) == 0 }))
			h.pass(1100 * time.Millisecond)
		case 3: // the store is rolled back and takes other writes, while notices of the lost ones still arrive
			h.write(h.IntN(3))
			h.store.rollBackTo(h.t, max(floor, len(h.store.log)-1-h.IntN(4)))
			h.remember()
			h.write(h.IntN(5))
			h.deliver(h.store.notices[:h.IntN(len(h.store.notices)+1)])
			h.pass(1100 * time.Millisecond)
		}
		h.store.notices = nil
	}
	h.mustBeTrue()
}

func (h *history) write(times int) {
	for range times {
		h.change(h.there)
		h.read()
	}
}

func (h *history) change(n *node) {
	player := fmt.Sprint("p", h.IntN(12))
	moderate := func(do func(*rank.Board) error) {
		if err := n.engine.WithBoard(ctx, "game", do); !rank.HasCode(err, rank.CodeNoPlayer) {
			require.NoError(h.t, err)
		}
	}
	patch := func(p *rank.Patch) {
		moderate(func(b *rank.Board) error {
			_, err := n.engine.Patch(ctx, b.Name, player, *p)
			return err
		})
	}
	switch h.IntN(10) {
	case 0:
		patch(&rank.Patch{Description: rank.Description{Name: new(fmt.Sprint("name ", h.IntN(3)))}})
	case 1:
		patch(&rank.Patch{Hidden: new(h.IntN(2) == 0)})
	case 2:
		moderate(func(b *rank.Board) error { return n.engine.Erase(ctx, b.Name, player, "") })
	default:
		points, segment := rank.Number(fmt.Sprint(h.IntN(9)-3)), rank.ID(fmt.Sprint("s", h.IntN(2)))
		n.post(&rank.Score{Player: rank.ID(player), Score: points, Segments: []rank.ID{segment}})
	}
	h.remember()
}

func (h *history) deliver(notices []store.Notice) {
	for _, i := range h.Perm(len(notices)) {
		h.here.heard(notices[i])
		h.read()
	}
}

func (h *history) pass(length time.Duration) {
	for range 4 {
		time.Sleep(length / 4)
		h.read()
	}
}

// read takes a page that may be behind. Its rows must have been true at some time.
func (h *history) read() {
	view := modelViews[h.IntN(len(modelViews))]
	reply, err := h.here.get(view)
	require.NoError(h.t, err)
	require.True(h.t, h.past[view.Key()+h.encode(reply.Entries)], "%+v: %s", view, reply.JSON())
}

func (h *history) remember() {
	for _, view := range modelViews {
		h.past[view.Key()+h.encode(h.direct(view).Entries)] = true
	}
}

func (h *history) mustBeTrue() {
	h.remember()
	for _, view := range modelViews {
		reply, err := h.here.get(view)
		require.NoError(h.t, err)
		require.Equal(h.t, h.encode(h.direct(view)), string(reply.JSON()), "%+v", view)
	}
}

func (h *history) direct(view *rank.View) (page *rank.Page) {
	h.there.do(func(b *rank.Board) (err error) {
		page, err = h.there.engine.Standings().Page(ctx, b, view)
		return err
	})
	return page
}

func (h *history) encode(value any) string {
	text, err := json.Marshal(value)
	require.NoError(h.t, err)
	return string(text)
}
