package transfer

import (
	"context"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/store"
)

// A group sums up the rows of the players whose ids have the same hash. A row can be refused because of earlier scores
// only if it has an id or segments, or if a total could overflow. Only groups with such a row need a dry run.
type group struct {
	rows        int
	change      float64 // the most that the rows can change any total
	needsDryRun bool
}

type playerGroups [4096]group

func (g *playerGroups) index(player string) int {
	return int(xxhash.Sum64String(player) % uint64(len(g)))
}

// check counts the file's rows, and refuses it if the board would refuse any.
func (im *importer) check(ctx context.Context) error {
	all := new(playerGroups)
	var repeats [][]*sheet.Row // rows that are valid only as repeats of an id; each is tried alone
	err := im.eachRow(ctx, func(row *sheet.Row) error {
		if im.Rows++; im.Rows > MaxRows {
			return ErrTooLarge
		}
		score, count, tiebreak := approximate(row.Score), approximate(row.Count), approximate(row.Tiebreak)
		im.digest.add(row, score, count, tiebreak)
		g := &all[all.index(row.Player)]
		g.rows++
		g.change += maxChange(im.board, row.Event, score, count, tiebreak)
		g.needsDryRun = g.needsDryRun || row.ID != "" || row.Segments != nil
		prepared, err := im.prepare(im.board, row, im.host.Now())
		if prepared.mustRepeat {
			repeats = append(repeats, []*sheet.Row{row})
		}
		if err == nil && len(repeats) == partitionRows {
			err, repeats = im.dryRunEach(ctx, repeats), nil
		}
		return err
	})
	if err == nil {
		err = im.dryRunEach(ctx, repeats)
	}
	if err != nil {
		return err
	}
	headroom, err := im.headroom(ctx)
	if err != nil {
		return err
	}
	needsDryRun := 0
	for i := range all {
		if all[i].needsDryRun = all[i].needsDryRun || all[i].change > headroom; all[i].needsDryRun {
			needsDryRun += all[i].rows
		}
	}
	if needsDryRun == 0 {
		return nil
	}
	return im.dryRun(ctx, all, needsDryRun)
}

// maxChange returns about the most units by which a row changes a total.
func maxChange(b *rank.Board, event string, score, count, tiebreak float64) float64 {
	return (math.Abs(score)+math.Abs(approximate(b.Events[event]))*max(math.Abs(count), 1))*math.Pow10(int(b.Decimals)) + math.Abs(tiebreak)
}

// headroom returns how many units can safely be added to any total. It judges by the highest and
// lowest rows of the current periods, and leaves half of the range to spare.
func (im *importer) headroom(ctx context.Context) (float64, error) {
	if im.board.PicksOne() {
		return math.Inf(1), nil
	}
	limit, largestScore := float64(points.Max/2), make([]int64, im.board.Shards)
	for _, w := range im.board.Windows {
		gain := w.TotalWeight.Of(1) + 1 // at least the factor by which a sum multiplies a score
		limit = min(limit, points.Max/2/float64(gain))
	}
	err := im.with(ctx, func(b *rank.Board) error {
		return rank.EachShard(b, func(shard int) (err error) {
			largestScore[shard], err = im.largestScore(ctx, b, shard)
			return err
		})
	})
	return limit - float64(slices.Max(largestScore)), err
}

// largestScore returns the largest absolute score or tiebreak among the first and last rows of a shard's current tables.
func (im *importer) largestScore(ctx context.Context, b *rank.Board, shard int) (units int64, err error) {
	var sizes, ends []store.Query
	for _, w := range b.Windows {
		if slot := w.Current(im.host.Now()); w.Kind != rank.Decaying {
			sizes = append(sizes, store.Query{Op: store.Size, Table: slot.Rows(false)}, store.Query{Op: store.Size, Table: slot.Rows(true)})
		}
	}
	answers, _, err := im.host.Shard(b, shard).ReadOrStale(ctx, sizes...)
	if err != nil {
		return 0, err
	}
	for i, size := range answers {
		for _, offset := range []int{0, max(size.Count-1, 0)} {
			ends = append(ends, store.Query{Op: store.Range, Table: sizes[i].Table, Offset: offset, Limit: 1})
		}
	}
	answers, _, err = im.host.Shard(b, shard).ReadOrStale(ctx, ends...)
	for _, end := range answers {
		for _, row := range end.Rows {
			t := b.ParseKey(row.Key)
			units = max(units, t.Score, -t.Score, slices.Max(t.Tiebreak[:]), -slices.Min(t.Tiebreak[:]))
		}
	}
	return units, err
}
