package transfer

import (
	"context"
	"errors"
	"io"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// errIsBackup says that a file must go into a draft, because a backup is restored whole.
var errIsBackup = errors.New("the file is a backup")

var errHasScores = sheet.RefusalOf(rank.CodeHasScores.New("the file is a backup of a whole board, and this board has players; " +
	"give mode=replace to restore it in their place, or import it into an empty board")).Offering(replaceAll)

var errMayNotRestore = rank.CodeForbidden.New("the file is a backup of a whole board, and restoring one needs the admin key or a key that may manage")

// ExportScores writes all that a board with rank.HistoryAll keeps, oldest first, as a file that imports to the same board.
// Players who have no score come last. What is posted, struck or edited during the call may or may not be in it.
func (f *Feature) ExportScores(ctx context.Context, name string, format sheet.Format, to io.Writer) error {
	out, err := sheet.NewBackupWriter(to, format)
	if err != nil {
		return err
	}
	defer out.Close()
	var written playerSet
	err = f.host.Engine().EachScore(ctx, name, func(score *rank.KeptScore) error {
		written.add(score.Player)
		return out.WriteScore(score)
	})
	if written.seal(); err == nil {
		err = f.host.Engine().EachDescription(ctx, name, func(player string) bool { return !written.has(player) }, out.WriteScore)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// restoreIntoEmpty restores a backup that was sent without Replace, unless the board has a player by the time that it is done.
func (im *importer) restoreIntoEmpty(ctx context.Context) (*Report, error) {
	if im.AddOnly {
		return nil, errMayNotRestore
	}
	return im.inDraft(ctx, func(draft *rank.Draft) (*Report, error) {
		if err := draft.RequireEmpty(ctx, errHasScores); err != nil {
			return nil, err
		}
		return im.fill(ctx, draft)
	})
}

// restore fills the draft from a backup. A draft that fails is discarded, so the file needs no check beforehand.
func (im *importer) restore(ctx context.Context) (*Report, error) {
	if err := rank.CheckKeepsAll(im.board); err != nil {
		return nil, err
	}
	im.Backup, im.draft.DropNames, im.draft.DropMeta = true, true, true
	var scores []rank.KeptScore
	flush := func() error {
		err := im.draft.Restore(ctx, scores...)
		scores = scores[:0]
		return err
	}
	err := im.sheet.EachKept(func(line int, score *rank.KeptScore) error {
		if im.Rows++; im.Rows > MaxRows {
			return ErrTooLarge
		}
		if err := im.host.CheckKept(im.board, score); err != nil {
			return sheet.AtLine(line, err)
		}
		im.roster.addRow(Person{score.Player, score.Name}, line)
		if scores = append(scores, *score); len(scores) < rank.MaxLimit {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err == nil {
		err = im.findNewcomers(ctx)
	}
	if err != nil {
		return nil, err
	}
	return im.finishRestore(ctx)
}

func (im *importer) finishRestore(ctx context.Context) (*Report, error) {
	if _, err := im.putManifest(ctx); err != nil {
		return nil, err
	}
	progress := Progress{Done: im.Rows, UpdatedAt: im.StartedAt}
	report := im.newReport([]Progress{progress})
	if report.Applied = im.Rows; im.Preview {
		if err := im.draft.RankRestored(ctx); err != nil {
			return nil, err
		}
		return report, im.forecastTop(ctx, report, nil, func(string) bool { return false })
	}
	return report, im.editFirstShard(ctx, func(tx *rank.Tx) error {
		tx.Put(progressTable, im.tag(), encode(progress))
		tx.Put(importList, im.ID, im.listKey(true))
		return nil
	})
}
