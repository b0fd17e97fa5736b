package standings

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// picksAtOnce is how many rows one round of a draw fetches.
	picksAtOnce = 200

	// drawRounds is the most rounds of one draw. A draw needs extra rounds when its picks move out of the view.
	drawRounds = MaxLimit/picksAtOnce + 16
)

// A Lottery says how to draw.
type Lottery struct {
	Count   int
	Repeats bool // a row may be drawn more than once
	Random  *rand.Rand
}

// A Draw is some rows of a view, in the order in which they were drawn.
type Draw struct {
	Summary
	Pool    int     `json:"pool"` // how many rows could have been drawn
	Entries []Entry `json:"entries"`
}

// Draw picks rows at random from all that pass a view's filters, each as likely
// as any other. The view's Limit and Offset do not count. It stops when ctx ends.
func (r *Reader) Draw(ctx context.Context, b *board.Board, v *View, l Lottery) (*Draw, error) {
	if v.Unranked {
		return nil, errUnrankedFilter
	}
	return read(ctx, r, b, v.Table, v.rowsRead(l.Count), func(t *reading) (*Draw, error) {
		bounds, err := v.bounds(t.Slot.Window, t.now)
		if err != nil {
			return nil, err
		}
		if v.Segments != nil || v.Players != nil {
			return t.drawFromList(v, &bounds, l)
		}
		return t.draw(&bounds, l)
	})
}

// drawFromList draws from a view whose rows are not consecutive in the table. It ranks them all first.
func (t *reading) drawFromList(v *View, b *bounds, l Lottery) (*Draw, error) {
	rows, total, err := t.rankListed(v)
	if err != nil {
		return nil, err
	}
	rows = b.from(rows)
	rows = rows[:sort.Search(len(rows), func(i int) bool { return b.ends(rows[i]) })]
	var picks []ranked
	for _, n := range newSampler(l, len(rows)).take(l.Count) {
		picks = append(picks, rows[n])
	}
	draw := &Draw{Pool: len(rows)}
	if v.Segments != nil { // the rows of named players already have their profiles
		err = t.limited(len(picks), func() error { return t.addProfiles(picks) })
	}
	draw.Entries = t.entries(picks)
	draw.Summary, _ = t.summary()
	draw.Total = total
	return draw, err
}

// rankListed returns the rows of a view of named players or of several
// segments, and its total. Other requests may share the slice.
func (t *reading) rankListed(v *View) (rows []ranked, total int, err error) {
	if v.Segments == nil {
		return t.rankNamed(v)
	}
	group, err := t.smallestSegment(v)
	if err != nil {
		return nil, 0, err
	}
	all, err := t.ranking(group, v)
	if err != nil {
		return nil, 0, err
	}
	return all.rows, all.total, nil
}

// draw numbers the rows that are within bounds, shard by shard, and then picks numbers at random.
func (t *reading) draw(b *bounds, l Lottery) (*Draw, error) {
	from, to, err := t.extent(b)
	if err != nil {
		return nil, err
	}
	draw := &Draw{}
	for shard := range from {
		draw.Pool += to[shard] - from[shard]
	}
	sampler, drawn := newSampler(l, draw.Pool), map[string]bool{}
	for range drawRounds {
		numbers := sampler.take(min(l.Count-len(draw.Entries), picksAtOnce))
		if len(numbers) == 0 {
			draw.Summary, _ = t.summary()
			return draw, nil
		}
		picks, err := t.pick(numbers, from, to)
		if err != nil {
			return nil, err
		}
		// A write may have moved rows since they were numbered.
		for _, p := range picks {
			if p.Key != "" && b.starts(p.ranked) && !b.ends(p.ranked) && (l.Repeats || !drawn[p.ID]) {
				draw.Entries, drawn[p.ID] = append(draw.Entries, p.entry(t.Slot, t.now)), true
			}
		}
	}
	return nil, fault.Overloaded.New("the view keeps changing under the draw; try again")
}

// extent returns, for each shard, the offsets between which the rows within bounds lie.
func (t *reading) extent(b *bounds) (from, to []int, err error) {
	if from, err = t.countsBefore(b.after, b.minRank); err != nil {
		return nil, nil, err
	}
	to = slices.Clone(t.Sizes)
	narrow := func(ends []int, failure error) error {
		for shard, end := range ends {
			to[shard] = min(to[shard], end)
		}
		return failure
	}
	if b.maxRank != math.MaxInt {
		err = narrow(t.countsBefore(cursor{}, b.maxRank+1))
	}
	if b.worst != "" && err == nil {
		err = narrow(t.counts(cursor{b.worst, afterAllIDs}))
	}
	for shard := range to {
		to[shard] = max(from[shard], to[shard])
	}
	return from, to, err
}

// countsBefore returns how many of each shard's rows are before a cursor, or better than a rank.
func (t *reading) countsBefore(c cursor, rank int) ([]int, error) {
	if rank == 1 {
		return t.counts(c)
	}
	first, err := t.scan(c, rank-1, 0, 1)
	if err != nil || len(first) == 0 {
		return slices.Clone(t.Sizes), err
	}
	row := first[0]
	answers, err := t.askAll(store.Query{Op: store.Place, Table: t.rowTable, Key: row.Key, ID: row.ID})
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(answers))
	for shard, found := range answers {
		counts[shard] = found[0].Count
	}
	return counts, nil
}

// pick fetches and ranks the rows with the given numbers. A row that no longer exists has an empty key.
func (t *reading) pick(numbers, from, to []int) ([]placement, error) {
	queries, shards := make([][]store.Query, len(from)), make([]int, len(numbers))
	for i, n := range numbers {
		shard := 0
		for ; n >= to[shard]-from[shard]; shard++ {
			n -= to[shard] - from[shard]
		}
		query := t.rowsAfter(cursor{}, 1)
		query.Offset = from[shard] + n
		shards[i], queries[shard] = shard, append(queries[shard], query)
	}
	answers, err := t.ask(func(shard int) []store.Query { return queries[shard] })
	if err != nil {
		return nil, err
	}
	picks := make([]placement, len(numbers))
	for i, shard := range shards {
		if found := answers[shard][0]; len(found.Rows) > 0 {
			picks[i] = placement{ranked: ranked{found.Rows[0], found.Ahead + 1}, shard: shard, better: make([]int, len(from))}
		}
		answers[shard] = answers[shard][1:]
	}
	return picks, t.countElsewhere(picks)
}

// A sampler draws numbers from zero up to a size. It is a Fisher–Yates shuffle that stores only the swapped positions.
type sampler struct {
	Lottery
	left    int
	swapped map[int]int
}

func newSampler(l Lottery, size int) *sampler { return &sampler{l, size, map[int]int{}} }

// take draws n numbers, or as many as are left.
func (s *sampler) take(n int) (numbers []int) {
	for len(numbers) < n && s.left > 0 {
		i := s.Random.IntN(s.left)
		if numbers = append(numbers, s.at(i)); !s.Repeats {
			s.left--
			s.swapped[i] = s.at(s.left)
		}
	}
	return numbers
}

func (s *sampler) at(i int) int {
	if n, ok := s.swapped[i]; ok {
		return n
	}
	return i
}
