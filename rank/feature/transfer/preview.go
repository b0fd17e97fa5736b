package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store"
)

// maxPreviewRows is how many rows one player may have in a preview, which holds them all in memory.
const maxPreviewRows = 100_000

// errPreviewed makes a replace discard its draft.
var errPreviewed = errors.New("only a preview")

// A forecast sums up the trials of all of a file's players.
type forecast struct {
	players    playerSet
	best       []store.Row
	duplicates int
	refusal    lineError
}

func (f *forecast) add(lists [][]*sheet.Row, trials []trial) {
	for i, t := range trials {
		f.players.add(lists[i][0].Player)
		f.duplicates += t.duplicates
		if at, _ := slices.BinarySearchFunc(f.best, t.row, store.Row.Compare); t.row.Key != "" && at < topRows {
			f.best = slices.Insert(f.best, at, t.row)
			f.best = f.best[:min(len(f.best), topRows)]
		}
	}
}

// preview completes a report as if the rows that are still to do had been applied. It runs them through the board's
// own rules, and commits nothing.
func (im *importer) preview(ctx context.Context, report *Report, before []Progress) error {
	var f forecast
	left, seen := im.Rows-report.Done, make([]int, len(before))
	isLeft := func(row *sheet.Row) bool {
		shard := im.board.ShardOf(row.Player)
		seen[shard]++
		return seen[shard] > before[shard].Done
	}
	err := im.byPlayer(ctx, isLeft, left, maxPreviewRows, func(group *playerRows) error {
		if group.cut {
			return rank.CodeTooLarge.New("a preview takes up to %d rows of one player; leave out preview, or send the file in parts", maxPreviewRows)
		}
		trials, err := im.try(ctx, group.lists, &f.refusal)
		f.add(group.lists, trials)
		return err
	})
	if err = cmp.Or(err, f.refusal.err); err != nil {
		return err
	}
	f.players.seal()
	report.Applied, report.Duplicates = left-f.duplicates, report.Duplicates+f.duplicates
	report.Done, report.Finished = report.Rows, true
	return im.with(ctx, func(b *rank.Board) error {
		entries, err := im.host.Standings().TopIf(ctx, b.Windows[0].Current(im.began), topRows, f.best, f.players.has, im.began)
		report.Top = im.mark(entries)
		return err
	})
}

// visibleRow returns a player's row as a read of a slot would. Its Key is empty if they have none that readers see.
func visibleRow(p *rank.PlayerTx, slot rank.Slot) store.Row {
	if p.State.Hidden {
		return store.Row{}
	}
	profile := p.Profile()
	return store.Row{Key: p.Row(slot), ID: p.ID, Record: profile.Record(), Extra: p.TallyRecord(slot)}
}
