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
	return s.readFrom(s.shard(shard), queries)
}

func (s *Source) shard(shard int) batch.Shard { return s.batcher.Shard(s.board.Target(shard)) }

func (s *Source) readFrom(shard batch.Shard, queries []store.Query) ([]store.Answer, store.Position, error) {
	answers, head, err := shard.ReadOrStale(s.ctx, queries...)
	if head.Stale {
		s.stale.Store(true)
	}
	return answers, head.Position, err
}

// IsLocal reports whether all of a board would now be read from the node's memory, under a context.
func (r *Reader) IsLocal(ctx context.Context, b *board.Board) bool {
	all := true
	for shard := range b.Shards { // to the end, because asking is what gets a shard loaded
		_, isLocal := r.batcher.Shard(b.Target(shard)).Local(ctx)
		all = all && isLocal
	}
	return all
}
