package sqlview

import (
	"maps"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

// maxHeard bounds the names that a trail holds. Past it, anything may have changed.
const maxHeard = 200_000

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

// followBoards follows every board's shards.
func followBoards(w *changefeed.Feed) *changefeed.Trails[changes] {
	return changefeed.Follow(w, func(s store.Shard) bool { return s != rank.CatalogShard }, (*changes).gather)
}

func (c *changes) gather(n *store.Notice, note *rank.Note) {
	heard := changes{tables: map[string]bool{}, players: map[string]bool{}}
	for table := range n.Sizes {
		heard.tables[table] = true
	}
	for _, player := range note.Marked {
		heard.players[player] = true
	}
	c.add(heard)
}
