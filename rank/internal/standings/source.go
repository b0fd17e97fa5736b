package standings

import (
	"context"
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

// Read sends queries to a shard. Every read of a reply goes through it, so the work stops once the client has left.
func (s *Source) Read(shard int, queries ...store.Query) ([]store.Answer, store.Position, error) {
	answers, head, err := s.batcher.Shard(s.board.Target(shard)).ReadOrStale(s.ctx, queries...)
	if head.Stale {
		s.stale.Store(true)
	}
	return answers, head.Position, err
}

func (s *Source) isLocal(shard int) bool {
	return s.batcher.Shard(s.board.Target(shard)).IsLocal(s.ctx)
}

// IsLocal reports whether all of a board would now be read from the node's memory, under a context.
func (r *Reader) IsLocal(ctx context.Context, b *board.Board) bool {
	source, local := &Source{ctx: ctx, board: b, batcher: r.batcher}, true
	for shard := range b.Shards {
		local = source.isLocal(shard) && local // asking is what gets a shard loaded
	}
	return local
}
