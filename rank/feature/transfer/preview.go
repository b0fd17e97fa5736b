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
	bestLists  []playerList // of the players of best
	duplicates int
	refusal    lineError
}

func (f *forecast) add(lists []playerList, trials []trial) {
	for i, t := range trials {
		f.players.add(lists[i].player)
		f.duplicates += t.duplicates
		if at, listed := slices.BinarySearchFunc(f.best, t.row, store.Row.Compare); t.row.Key != "" && !listed && at < topRows {
			n := min(len(f.best)+1, topRows)
			f.best, f.bestLists = slices.Insert(f.best, at, t.row)[:n], slices.Insert(f.bestLists, at, lists[i])[:n]
			f.bestLists[at].isShown = true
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
	if f.players.seal(); err == nil && im.old != nil {
		err = im.tryOthersOfOld(ctx, &f)
	}
	if err = cmp.Or(err, f.refusal.err); err != nil {
		return err
	}
	shown, err := im.try(ctx, f.bestLists, &f.refusal)
	if err != nil {
		return err
	}
	var best []store.Row
	for _, t := range shown {
		if t.row.Key != "" { // they may have been hidden meanwhile
			best = append(best, t.row)
		}
	}
	report.Applied, report.Duplicates = left-f.duplicates, report.Duplicates+f.duplicates
	report.Done, report.Finished = report.Rows, true
	return im.forecastTop(ctx, report, best, f.players.has)
}

// tryOthersOfOld adds to a forecast the players of the replaced import who are not in the file.
func (im *importer) tryOthersOfOld(ctx context.Context, f *forecast) error {
	inFile := playerSet{slices.Clone(f.players.hashes)}
	defer f.players.seal()
	return im.with(ctx, func(b *rank.Board) error {
		for shard := range b.Shards {
			for players, err := range im.host.ImportedPlayers(ctx, b, shard, im.old.tag()) {
				var lists []playerList
				for _, player := range slices.DeleteFunc(players, inFile.has) {
					lists = append(lists, playerList{player: player})
				}
				trials, failure := im.try(ctx, lists, &f.refusal)
				if err = cmp.Or(err, failure); err != nil {
					return err
				}
				f.add(lists, trials)
			}
		}
		return nil
	})
}

// forecastTop sets a report's top rows, given the best new rows of the players whose rows would change.
func (im *importer) forecastTop(ctx context.Context, report *Report, best []store.Row, changes func(player string) bool) error {
	return im.with(ctx, func(b *rank.Board) error {
		entries, err := im.host.Standings().TopIf(ctx, b.Windows[0].Current(im.began), topRows, best, changes, im.began)
		report.Top = im.mark(entries)
		return err
	})
}

// visibleRow returns a player's row in a slot, with no Key if readers see none. Only a row that is shown has its profile and tally.
func visibleRow(p *rank.PlayerTx, slot rank.Slot, isShown bool) (row store.Row) {
	if !p.State.Hidden {
		row = store.Row{Key: p.Row(slot), ID: p.ID}
	}
	if isShown {
		profile := p.Profile()
		row.Record, row.Extra = profile.Record(), p.TallyRecord(slot)
	}
	return row
}
