package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// boardsAtOnce is for how many boards of a delivery a node commits at the same time.
const boardsAtOnce = 16

// count counts, skips or refuses each item. After an error, each shard has taken some first part of its items.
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
			if !it.done { // or it was committed in an earlier try, under older settings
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

// countInShard commits the items in parts. It stops at the first failure, or the position would pass the items that failed.
func (c *consumer) countInShard(ctx context.Context, b *rank.Board, index int, items []*item) error {
	shard := c.feature.host.Shard(b, index)
	for len(items) > 0 {
		var part []preparedScore
		op := &rank.Op{Run: func(tx *rank.Tx) error { return c.apply(tx, &shard, part) }}
		for ; len(items) > 0 && op.Cells < batch.MaxCells; items = items[1:] {
			s := &items[0].score
			part = append(part, prepare(c.feature.host, b, items[0]))
			op.Cells += rank.ScoreCells(b, len(s.Segments), s.Name != nil || s.Meta != nil, s.ID != "")
		}
		if err := shard.Write(ctx, op); err != nil {
			return err
		}
		if op.Err != nil {
			return op.Err
		}
		for _, s := range part {
			s.done = true
		}
	}
	return nil
}

// apply is the op that counts scores and moves the shard's positions past them.
func (c *consumer) apply(tx *rank.Tx, shard *rank.Shard, scores []preparedScore) error {
	for len(scores) > 0 {
		partition := scores[0].partition
		n := slices.IndexFunc(scores, func(s preparedScore) bool { return s.partition != partition })
		if n < 0 {
			n = len(scores)
		}
		position := c.getPosition(tx, partition)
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

// A preparedScore is an item's score, validated under a board's settings.
type preparedScore struct {
	*item
	host  *rank.Host
	board *rank.Board
	now   time.Time

	datedByQueue bool
	op           *rank.PlayerOp
	invalid      error
}

func prepare(h *rank.Host, b *rank.Board, it *item) preparedScore {
	s, score := preparedScore{item: it, host: h, board: b, now: h.Stamp()}, it.score.scoreFields
	if s.datedByQueue = score.At == nil && it.Time.Unix() > 0 && it.Time.Before(s.now); s.datedByQueue {
		score.At = &input.Time{Time: it.Time}
	}
	if s.invalid = it.malformed; s.invalid == nil {
		s.op, s.invalid = h.Prepare(b, &score, rank.Nothing)
	}
	return s
}

// add counts the score. If the queue's date is in a final period, it is dated now instead.
func (s *preparedScore) add(tx *rank.Tx) (err error) {
	op, p := s.op, s.host.OpenPlayer(tx, s.board, string(s.score.Player), s.now)
	if s.invalid != nil {
		return cmp.Or(p.CheckBlock(p.ID), s.invalid) // a block comes first, as its reject leaves the player out
	}
	isFinal := func(w *rank.Window) bool { return s.Time.Unix() < p.FinalBefore(w) }
	if s.datedByQueue && slices.ContainsFunc(s.board.Windows, isFinal) {
		if op, err = s.host.Prepare(s.board, new(s.score.scoreFields), rank.Nothing); err != nil {
			return err
		}
	}
	return op.Run(p)
}
