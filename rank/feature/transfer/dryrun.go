package transfer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// maxDryRunRows is how many of one player's rows the check of an import tries, as they must share an op.
	maxDryRunRows = 1000

	// dryRunsAtOnce is how many groups of ops run at once, so that one computes while another waits for the store.
	dryRunsAtOnce = 3
)

// errDryRun makes an op fail, so that the next one does not see its changes.
var errDryRun = errors.New("only a dry run")

// A lineError is the refusal of a line. The zero value is none.
type lineError struct {
	line int
	err  error
}

// keepFirst keeps the earlier of two refusals.
func (v *lineError) keepFirst(other lineError) {
	if other.err != nil && (v.err == nil || other.line < v.line) {
		*v = other
	}
}

// A trial is what one player's rows would do.
type trial struct {
	refusal    lineError
	duplicates int
	row        store.Row // in a preview, their visible row in the default table afterwards, if they have one
}

// dryRun runs the rows of the groups that need it, and commits nothing. So the board's
// own rules say whether a total would overflow or an id is taken.
func (im *importer) dryRun(ctx context.Context, all *playerGroups, rows int) error {
	var first lineError
	wanted := func(row *sheet.Row) bool { return all[groupOf(row.Player)].needsDryRun }
	err := im.byPlayer(ctx, wanted, rows, maxDryRunRows, func(group *playerRows) error {
		_, err := im.try(ctx, group.lists, &first)
		return err
	})
	return cmp.Or(err, first.err)
}

// dryRunEach tries some lists of rows, and returns the refusal of the earliest line.
func (im *importer) dryRunEach(ctx context.Context, lists []playerList) error {
	var first lineError
	_, err := im.try(ctx, lists, &first)
	return cmp.Or(err, first.err)
}

// try runs each list by itself, and keeps the earliest refusal in first.
func (im *importer) try(ctx context.Context, lists []playerList, first *lineError) ([]trial, error) {
	trials := make([]trial, len(lists))
	err := im.with(ctx, func(b *rank.Board) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(dryRunsAtOnce)
		queued, cells := make([][]int, b.Shards), make([]int, b.Shards)
		start := func(shard int) {
			indexes := queued[shard]
			queued[shard], cells[shard] = nil, 0
			group.Go(func() error { return im.tryInShard(ctx, b, shard, indexes, lists, trials) })
		}
		for i, list := range lists {
			shard := b.ShardOf(list.player)
			queued[shard] = append(queued[shard], i)
			if cells[shard] += max(len(list.rows), 1) * len(b.Windows); cells[shard] >= opCells {
				start(shard)
			}
		}
		for shard := range queued {
			start(shard)
		}
		return group.Wait()
	})
	for _, t := range trials {
		first.keepFirst(t.refusal)
	}
	return trials, err
}

// tryInShard tries the lists that have the given indexes, and sets their trials.
func (im *importer) tryInShard(ctx context.Context, b *rank.Board, shard int, indexes []int, lists []playerList, trials []trial) error {
	if len(indexes) == 0 {
		return nil
	}
	var pending []*pendingRow
	players := make([]string, len(indexes))
	for j, i := range indexes {
		players[j] = lists[i].player
		for _, row := range lists[i].rows {
			pending = append(pending, &pendingRow{Row: row, now: im.began.Add(time.Duration(row.Line) * tick)}) // so that ties keep the file's order
		}
	}
	err := im.prepareChunk(ctx, b, pending)
	strikes := make([][]*rank.PlayerOp, len(players))
	if err == nil && im.old != nil {
		strikes, err = im.host.PlanStrikeImport(ctx, b, shard, im.old.tag(), players)
	}
	if err != nil {
		return err
	}
	ops := make([]*rank.Op, len(indexes))
	for j, i := range indexes {
		rows := len(lists[i].rows)
		ops[j], pending = im.dryRunOp(b, &lists[i], strikes[j], pending[:rows], &trials[i]), pending[rows:]
	}
	return im.host.Shard(b, shard).Try(ctx, ops...)
}

// dryRunOp returns an op that tries one player's rows, after the ops that strike those of the import that they replace.
func (im *importer) dryRunOp(b *rank.Board, list *playerList, strikes []*rank.PlayerOp, rows []*pendingRow, outcome *trial) *rank.Op {
	return &rank.Op{Cells: 3 * len(rows), Run: func(tx *rank.Tx) error {
		*outcome = trial{}
		for _, strike := range strikes {
			outcome.refusal.keepFirst(lineError{0, strike.Run(im.host.OpenPlayer(tx, b, list.player, im.began))})
		}
		// Rows after a refused one run too, so that one read loads the cells of all.
		for _, row := range rows {
			if duplicate, err := row.count(im.host, tx, b); err != nil && outcome.refusal.err == nil {
				outcome.refusal = lineError{row.Line, sheet.AtLine(row.Line, err)}
			} else if duplicate {
				outcome.duplicates++
			}
		}
		if im.Preview {
			outcome.row = visibleRow(im.host.OpenPlayer(tx, b, list.player, im.began), b.Windows[0].Current(im.began), list.isShown)
		}
		return errDryRun
	}}
}
