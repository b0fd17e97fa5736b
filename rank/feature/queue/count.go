package queue

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
)

// boardsAtOnce is for how many boards of a delivery a node commits at the same time.
const boardsAtOnce = 16

var errOutOfOrder = rank.CodeOverloaded.New("earlier messages have not been committed")

// count counts, skips or refuses each item. After an error, each shard has committed its items up to some point, and none after it.
func (c *consumer) count(ctx context.Context, items []*item) error {
	byBoard := map[string][]*item{}
	for _, it := range items {
		if it.refusal == nil {
			byBoard[it.score.Board] = append(byBoard[it.score.Board], it)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(boardsAtOnce)
	for name, items := range byBoard {
		group.Go(func() error { return c.countOnBoard(ctx, name, items) })
	}
	return group.Wait()
}

func (c *consumer) countOnBoard(ctx context.Context, name string, items []*item) error {
	err := c.feature.host.WithBoard(ctx, name, func(b *rank.Board) error {
		byShard := make([][]*item, b.Shards)
		for _, it := range items {
			if !it.done { // or it was skipped, or committed in an earlier try under older settings
				shard := b.ShardOf(string(it.score.Player))
				byShard[shard] = append(byShard[shard], it)
			}
		}
		return rank.EachShard(b, func(shard int) error { return c.countInShard(ctx, b, shard, byShard[shard]) })
	})
	if !rank.HasCode(err, rank.CodeNoBoard) {
		return err
	}
	for _, it := range items {
		if !it.done {
			it.skippedBy, it.refusal, it.refusedIn = Position{}, err, nil
		}
	}
	return nil
}

// countInShard commits the items in parts. It queues each part as soon as the one before has begun, so that the node
// computes one while the store commits another. It returns the error of the first part that failed.
func (c *consumer) countInShard(ctx context.Context, b *rank.Board, index int, items []*item) error {
	shard, latest := c.feature.host.Shard(b, index), map[int32]Position{}
	var (
		writes   sync.WaitGroup
		failed   atomic.Bool
		failures = make([]error, len(items)) // at the index of each part's first item
	)
	for next := 0; next < len(items) && !failed.Load(); {
		failure := &failures[next]
		part, cells := c.preparePart(b, items[next:], latest)
		next += len(part)

		begun, begin := context.WithCancel(context.Background())
		op := &rank.Op{Cells: cells, Run: func(tx *rank.Tx) error {
			begin()
			return c.apply(tx, &shard, part)
		}}
		writes.Go(func() {
			defer begin()
			if *failure = cmp.Or(shard.Write(ctx, op), op.Err); *failure != nil {
				failed.Store(true)
			}
			for _, s := range part {
				s.done = *failure == nil
			}
		})
		<-begun.Done()
	}
	writes.Wait()
	return cmp.Or(failures...)
}

// preparePart prepares as many of the first items as fit in one commit. It updates latest, the position last prepared in each partition.
func (c *consumer) preparePart(b *rank.Board, items []*item, latest map[int32]Position) (part []preparedScore, cells int) {
	part = make([]preparedScore, 0, min(len(items), rank.MaxCells))
	for _, it := range items {
		if cells >= rank.MaxCells {
			break
		}
		s := prepare(c.feature.host, b, it)
		s.follows, latest[it.partition] = latest[it.partition], it.Position
		part = append(part, s)
		cells += rank.ScoreCells(b, len(it.score.Segments), it.score.Name != nil || it.score.Meta != nil, it.score.ID != "")
	}
	return part, cells
}

// apply is the op that counts scores and moves the shard's positions past them. It fails if
// an earlier part has not committed, as that part's messages would then be skipped for good.
func (c *consumer) apply(tx *rank.Tx, shard *rank.Shard, scores []preparedScore) error {
	for len(scores) > 0 {
		partition := scores[0].partition
		n := slices.IndexFunc(scores, func(s preparedScore) bool { return s.partition != partition })
		if n < 0 {
			n = len(scores)
		}
		position := c.getPosition(tx, partition)
		if scores[0].follows.After(position) && !tx.WillRunAgain() {
			return errOutOfOrder
		}
		for i := range scores[:n] {
			if err := c.applyOne(tx, shard, position, &scores[i]); err != nil {
				return err
			}
		}
		if last := scores[n-1].Position; last.After(position) {
			c.putPosition(tx, partition, last)
		}
		scores = scores[n:]
	}
	return nil
}

// applyOne sets what becomes of a score, in a shard that is at a position. It returns an error only if the score should wait.
func (c *consumer) applyOne(tx *rank.Tx, shard *rank.Shard, position Position, s *preparedScore) error {
	s.skippedBy, s.refusal, s.refusedIn = Position{}, nil, nil
	if !s.Position.After(position) {
		refusal, err := c.getRefusal(tx, s.item)
		if s.skippedBy = position; refusal != nil {
			s.refusal, s.refusedIn = refusal, shard
		}
		return err
	}
	err := tx.Attempt(func() error { return s.add(tx) })
	if err == nil || rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded, rank.CodeStopping, rank.CodeInternal) {
		return err
	}
	s.refusal, s.refusedIn = err, shard
	return c.putRefusal(tx, s.item)
}
