package standings

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// A Distribution can be asked for MinBuckets to MaxBuckets buckets. With round
// edges, scores on both sides of zero need at least two.
const (
	MinBuckets = 2
	MaxBuckets = 100
)

// A Bucket counts the players whose score is From or more, and less than To.
type Bucket struct {
	From    input.Number `json:"from"`
	To      input.Number `json:"to"`
	Players int          `json:"players"`
}

// A Distribution is a histogram of a table's scores, lowest first.
type Distribution struct {
	Summary
	Buckets []Bucket `json:"buckets"`
}

// Distribution counts a table's rows in at most the given number of buckets, which all have
// the same round width. Each bucket takes one query of logarithmic cost.
func (r *Reader) Distribution(ctx context.Context, b *board.Board, table Table, buckets int) (*Distribution, error) {
	return read(ctx, r, b, table, buckets, func(t *reading) (*Distribution, error) {
		extremes, err := t.extremes()
		if err != nil {
			return nil, err
		}
		d := &Distribution{}
		if len(extremes) > 0 {
			low, high := decimal.Min(extremes[0], extremes...), decimal.Max(extremes[0], extremes...)
			d.Buckets = roundBuckets(low, high, -int32(b.Decimals), buckets)
			err = t.fill(d.Buckets)
		}
		d.Summary, _ = t.summary()
		return d, err
	})
}

// extremes returns the first and last score in each shard.
func (t *reading) extremes() (scores []decimal.Decimal, err error) {
	if _, err = t.askAll(); err != nil {
		return nil, err
	}
	answers, err := t.ask(func(shard int) []store.Query {
		return []store.Query{
			{Op: store.Range, Table: t.rowTable, Limit: 1},
			{Op: store.Range, Table: t.rowTable, Limit: 1, Offset: max(0, t.Sizes[shard]-1)},
		}
	})
	for _, found := range answers {
		for _, answer := range found {
			for _, row := range answer.Rows {
				score, _ := t.Slot.ScoreOf(row.Key, t.now)
				scores = append(scores, decimal.RequireFromString(string(score)))
			}
		}
	}
	return scores, err
}

// roundBuckets covers low to high with at most the given number of buckets. Their width is the
// smallest that is enough of 1, 2 or 5 times a power of ten, and at least 10^exponent.
func roundBuckets(low, high decimal.Decimal, exponent int32, most int) (buckets []Bucket) {
	for step := 0; ; step++ {
		width := decimal.New([...]int64{1, 2, 5}[step%3], exponent+int32(step/3))
		from := low.Sub(low.Mod(width))
		if from.GreaterThan(low) {
			from = from.Sub(width)
		}
		if high.Sub(from).GreaterThanOrEqual(width.Mul(decimal.NewFromInt(int64(most)))) {
			continue
		}
		for ; from.LessThanOrEqual(high); from = from.Add(width) {
			buckets = append(buckets, Bucket{From: input.Number(from.String()), To: input.Number(from.Add(width).String())})
		}
		return buckets
	}
}

// fill counts the players in each bucket. It counts only at the edges between
// buckets, so they add up to the total even if rows have moved.
func (t *reading) fill(buckets []Bucket) error {
	queries := make([]store.Query, len(buckets)-1)
	for i := range queries {
		key, worst, err := t.Slot.Bound("an edge", buckets[i].To, false, t.now)
		if err != nil {
			return err
		}
		if queries[i] = (store.Query{Op: store.Range, Table: t.rowTable, Key: key, Limit: 1}); worst {
			queries[i].ID = afterAllIDs
		}
	}
	answers, err := t.askAll(queries...)
	if err != nil {
		return err
	}
	for shard, found := range answers {
		counted := 0
		for i := range found {
			below := t.passed(shard, found[i])
			if t.Slot.Board.Order == board.Desc {
				below = t.Sizes[shard] - below
			}
			buckets[i].Players += below - counted
			counted = below
		}
		buckets[len(found)].Players += t.Sizes[shard] - counted
	}
	return nil
}
