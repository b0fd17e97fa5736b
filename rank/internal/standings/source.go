package standings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

// A Source reads a board for one reply, and remembers whether that must say "stale"
// or "settling". Its methods may be called at once for different shards.
type Source struct {
	ctx       context.Context // the request's
	board     *board.Board
	batcher   *batch.Batcher
	feed      *changefeed.Feed
	unsettled []bool // for each shard
	stale     atomic.Bool
}

// Read puts queries to a shard. Every read of a reply goes through it, so the work stops once its client has left.
func (s *Source) Read(shard int, queries ...store.Query) ([]store.Answer, store.Position, error) {
	answers, head, err := s.batcher.Shard(s.board.Target(shard)).ReadOrStale(s.ctx, queries...)
	if head.Stale {
		s.stale.Store(true)
	}
	return answers, head.Position, err
}

// A Part makes one of the reads of a listing.
type Part func(...store.Query) ([]store.Answer, error)

// List returns the rows that list finds in a shard's table of players. A row can move from an
// unread part to a read one, so whoever moved meanwhile is looked up again, and returned
// wherever in the table they now are. If it is not known who did, the reply says "settling".
func (s *Source) List(shard int, table store.Table, list func(Part) ([]store.Row, error)) ([]store.Row, error) {
	watch := s.feed.Watch(s.board.Target(shard).Shard, table)
	defer watch.Stop()
	var first, last store.Position
	rows, err := list(func(queries ...store.Query) (answers []store.Answer, err error) {
		answers, last, err = s.Read(shard, queries...)
		first = cmp.Or(first, last)
		return answers, err
	})
	if err != nil || first == last {
		return rows, err
	}
	moved, whole := watch.Moved(first, last)
	if !whole {
		s.unsettled[shard] = true
	}
	again, err := s.rowsIn(table, rowsOf(slices.Collect(maps.Keys(moved))))
	return append(slices.DeleteFunc(rows, func(row store.Row) bool { return moved[row.ID] }), again...), err
}
