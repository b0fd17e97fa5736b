package transfer

import (
	"cmp"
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
// only if it has an id or segments, or if a total could overflow. Only groups with such a row need a dry run, unless the board blocks players.
type group struct {
	rows        int
	change      float64 // the most that the rows can change any total
	needsDryRun bool
}

const groups = 4096

type playerGroups [groups]group

func groupOf(player string) int { return int(xxhash.Sum64String(player) % groups) }

// check counts the file's rows, and refuses it if the board would refuse any.
func (im *importer) check(ctx context.Context) error {
	all := new(playerGroups)
	var repeats []playerList // rows that are valid only as repeats of an id; each is tried alone
	rows := im.sheet.Rows()
	err := eachRowAhead(ctx, rows, func(row *sheet.Row) error {
		if im.Rows++; im.Rows > MaxRows {
			return ErrTooLarge
		}
		im.identify(row)
		im.roster.addRow(Person{row.Player, row.Name}, row.Line)
		numbers := approximateRow(row)
		im.digest.add(row, &numbers)
		g := &all[groupOf(row.Player)]
		g.rows++
		g.change += maxChange(im.board, row.Event, &numbers)
		g.needsDryRun = g.needsDryRun || im.board.HasBlocks || row.ID != "" || row.Segments != nil || row.Team != ""
		e := pendingRow{Row: row, now: im.host.Now()}
		err := im.validate(im.board, &e)
		if err == nil && row.ID != "" && e.checkOpen(im.board) != nil {
			repeats = append(repeats, playerList{player: row.Player, rows: []*sheet.Row{row}})
		}
		if err == nil && len(repeats) == partitionRows {
			err, repeats = im.dryRunEach(ctx, repeats), nil
		}
		return err
	})
	if im.Skipped, im.Digest, im.countedTotal = rows.Skipped, im.digest.id(), rows.CountedTotal(); err == nil {
		im.rankWarning = rows.RankWarning()
		err = cmp.Or(checkNotAllSkipped(im.Rows, im.Skipped), im.dryRunEach(ctx, repeats))
	}
	if err == nil {
		err = im.findNewcomers(ctx)
	}
	if err != nil || im.Preview { // a preview goes on to try every row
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

// checkNotAllSkipped refuses a file that has rows and no score, because the wrong column is likely to blame.
func checkNotAllSkipped(rows int, skipped sheet.Skipped) error {
	if rows > 0 || skipped.Count == 0 {
		return nil
	}
	first := skipped.Examples[0]
	return sheet.AtLine(first.Line, rank.CodeInvalid.New("%s, and no other row has a score; fill them in, or name another column with map=score:COLUMN", first.Reason))
}

// maxChange returns about the most units by which a row changes a total.
func maxChange(b *rank.Board, event string, n *rowNumbers) float64 {
	change := (math.Abs(n.score) + math.Abs(approximate(b.Events[event]))*max(math.Abs(n.count), 1)) * math.Pow10(int(b.Decimals))
	for i, t := range b.Tiebreak {
		change += math.Abs(n.tiebreaks[i]) * math.Pow10(int(t.Decimals))
	}
	return change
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
