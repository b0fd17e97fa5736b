package transfer

import (
	"context"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/store"
)

// A group sums up the rows of the players whose ids hash alike. Most files show
// by their groups alone that no row can be refused for what came before it.
type group struct {
	rows     int
	weight   float64 // no total moves further than this
	doubtful bool
}

type groups [4096]group

func (g *groups) index(player string) int { return int(xxhash.Sum64String(player) % uint64(len(g))) }

// check counts the file's rows, and refuses it if the board would refuse any.
func (j *job) check(ctx context.Context) error {
	all := new(groups)
	var repeats [][]*sheet.Row // each is a row that must repeat an id, however many its player has
	err := j.each(ctx, func(row *sheet.Row) error {
		if j.Rows++; j.Rows > MaxRows {
			return ErrTooLarge
		}
		score, count, tiebreak := roughly(row.Score), roughly(row.Count), roughly(row.Tiebreak)
		j.digest.add(row, score, count, tiebreak)
		g := &all[all.index(row.Player)]
		g.rows++
		g.weight += weigh(j.board, row.Event, score, count, tiebreak)
		g.doubtful = g.doubtful || row.ID != "" || row.Segments != nil
		posted, err := j.post(j.board, row, j.host.Now())
		if posted.mustRepeat {
			repeats = append(repeats, []*sheet.Row{row})
		}
		if err == nil && len(repeats) == partRows {
			err, repeats = j.rehearseEach(ctx, repeats), nil
		}
		return err
	})
	if err == nil {
		err = j.rehearseEach(ctx, repeats)
	}
	if err != nil {
		return err
	}
	room, err := j.room(ctx)
	if err != nil {
		return err
	}
	doubtful := 0
	for i := range all {
		if all[i].doubtful = all[i].doubtful || all[i].weight > room; all[i].doubtful {
			doubtful += all[i].rows
		}
	}
	if doubtful == 0 {
		return nil
	}
	return j.rehearse(ctx, all, doubtful)
}

// weigh returns roughly the most units by which a row moves a total.
func weigh(b *rank.Board, event string, score, count, tiebreak float64) float64 {
	return (math.Abs(score)+math.Abs(roughly(b.Events[event]))*max(math.Abs(count), 1))*math.Pow10(int(b.Decimals)) + math.Abs(tiebreak)
}

// room returns a weight that can be added to any total, judging by the
// highest and lowest rows now current, with half to spare.
func (j *job) room(ctx context.Context) (float64, error) {
	if j.board.Operator != rank.OperatorAdd {
		return math.Inf(1), nil
	}
	limit, reach := float64(points.Max/2), make([]int64, j.board.Shards)
	for _, w := range j.board.Windows {
		gain := w.Gain.Of(1) + 1 // at least the factor by which a sum multiplies a score
		limit = min(limit, points.Max/2/float64(gain))
	}
	err := j.with(ctx, func(b *rank.Board) error {
		return rank.EachShard(b, func(shard int) (err error) {
			reach[shard], err = j.reach(ctx, b, shard)
			return err
		})
	})
	room := limit
	for _, units := range reach {
		room = min(room, limit-float64(units))
	}
	return room, err
}

// reach returns how far from zero a shard's scores go.
func (j *job) reach(ctx context.Context, b *rank.Board, shard int) (units int64, err error) {
	var sizes, ends []store.Query
	for _, w := range b.Windows {
		if slot := w.Current(j.host.Now()); w.Kind != rank.Decaying {
			sizes = append(sizes, store.Query{Op: store.Size, Table: slot.Rows(false)}, store.Query{Op: store.Size, Table: slot.Rows(true)})
		}
	}
	answers, _, err := j.host.Shard(b, shard).ReadOrStale(ctx, sizes...)
	if err != nil {
		return 0, err
	}
	for i, size := range answers {
		for _, offset := range []int{0, max(size.Count-1, 0)} {
			ends = append(ends, store.Query{Op: store.Range, Table: sizes[i].Table, Offset: offset, Limit: 1})
		}
	}
	answers, _, err = j.host.Shard(b, shard).ReadOrStale(ctx, ends...)
	for _, end := range answers {
		for _, row := range end.Rows {
			t := b.Tally(row.Key)
			units = max(units, t.Score, -t.Score, t.Tiebreak, -t.Tiebreak)
		}
	}
	return units, err
}
