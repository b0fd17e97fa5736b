package mirror

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/catalog"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/wait"
)

const (
	// maxHeard bounds the names that a trail holds. Past it, anything may have changed.
	maxHeard = 200_000

	// noticeWait is how long a notice may take before it counts as lost.
	noticeWait = 2 * time.Second
	noticePoll = 10 * time.Millisecond
)

// changes says what may differ from the last copy.
type changes struct {
	anything bool
	tables   map[string]bool // by their names in the store
	players  map[string]bool // whose profiles differ
}

func (c *changes) add(more changes) {
	if c.anything = c.anything || more.anything || len(c.tables)+len(c.players) > maxHeard; c.anything {
		c.tables, c.players = nil, nil
		return
	}
	c.tables, c.players = union(c.tables, more.tables), union(c.players, more.players)
}

func union(a, b map[string]bool) map[string]bool {
	if a == nil {
		return b
	}
	maps.Copy(a, b)
	return a
}

// A trail is what a shard's notices have said since it was last taken.
type trail struct {
	to store.Position
	changes
}

// trails follow every board's shards. Their methods may be called at once.
type trails struct {
	mu      sync.Mutex
	byShard map[store.Shard]*trail
}

func (ts *trails) hear(n store.Notice) {
	if n.Shard == catalog.Shard {
		return
	}
	note, err := batch.DecodeNote(n.Note)
	heard := changes{tables: map[string]bool{}, players: map[string]bool{}}
	for table := range n.Sizes {
		heard.tables[table] = true
	}
	for _, player := range note.Marked {
		heard.players[player] = true
	}

	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := ts.of(n.Shard)
	heard.anything = err != nil || n.Previous != t.to
	t.add(heard)
	if t.to = n.Head.Position; n.Head.Rev == 0 {
		delete(ts.byShard, n.Shard)
	}
}

func (ts *trails) of(shard store.Shard) *trail {
	if ts.byShard[shard] == nil {
		ts.byShard[shard] = &trail{}
	}
	return ts.byShard[shard]
}

func (ts *trails) end(shard store.Shard) store.Position {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.of(shard).to
}

// take reads a shard's position, and returns all that has changed from the last
// take up to there. Unless the notices lead there without a gap, that is anything.
func (ts *trails) take(ctx context.Context, shard store.Shard, read func() (store.Position, error)) (store.Position, changes, error) {
	before := ts.end(shard)
	head, err := read()
	if err != nil {
		return head, changes{}, err
	}
	followed := before != store.Position{} // or there is no chain to wait for
	for began := time.Now(); followed && ts.end(shard).Version < head.Version && time.Since(began) < noticeWait; {
		followed = wait.For(ctx, noticePoll)
	}

	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := ts.of(shard)
	heard := t.changes
	rolledBack := before.Version >= head.Version && before != head
	if rolledBack || t.to.Version <= head.Version && t.to != head {
		heard, t.to = changes{anything: true}, head
	}
	t.changes = changes{}
	return head, heard, nil
}
