package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store"
)

var replaceAll = sheet.Choice{Parameter: "mode", Value: "replace", Meaning: "Make these the board's only scores"}

var errLooksExported = sheet.RefusalOf(rank.CodeInvalid.New("the file has a rank column, as an export does, and this board would add its scores to those it has; "+
	"give mode=replace to make them the only scores, or mode=append to add them")).
	Offering(sheet.Choice{Parameter: "mode", Value: "append", Meaning: "Add these scores to the board's"}, replaceAll)

// offerToAdd gives the choices for a file that may have been counted already.
func offerToAdd(err error) error {
	return sheet.RefusalOf(err).Offering(sheet.Choice{Parameter: "id", Meaning: "Count these scores as well"}, replaceAll)
}

// checkNew checks a file that has not been imported. If the board adds scores up, it also
// refuses a file whose scores the board may have counted already.
func (im *importer) checkNew(ctx context.Context) (err error) {
	if err = im.open(ctx); err != nil {
		return err
	}
	if im.sheet.IsBackup() && im.Replaces == "" {
		return errIsBackup
	} else if im.sheet.IsBackup() {
		return errHasScores
	}
	if err = cmp.Or(im.finishStrikes(ctx), im.findOld(ctx)); err != nil {
		return err
	}
	if im.Placement, err = im.resolveNames(ctx); err != nil {
		return err
	}
	if im.Replace || im.board.PicksOne() {
		return im.check(ctx)
	}
	if err := im.with(ctx, func(b *rank.Board) error { return im.refuseExport(ctx, b) }); err != nil {
		return err
	}
	if err := im.with(ctx, func(b *rank.Board) error { return im.refuseWhileUnfinished(ctx, b) }); err != nil {
		return err
	}
	if err := im.check(ctx); err != nil {
		return err
	}
	return im.with(ctx, func(b *rank.Board) error { return im.refuseSameScores(ctx, b) })
}

// findOld finds the import that this one replaces.
func (im *importer) findOld(ctx context.Context) error {
	if im.Replaces == "" {
		return nil
	}
	return im.with(ctx, func(b *rank.Board) (err error) {
		im.old, err = im.findStrikable(ctx, b, im.Replaces)
		im.Replaced = im.old.struck()
		return err
	})
}

// refuseExport refuses to add a file with a rank column to a board that has rows, unless the caller chose to.
func (im *importer) refuseExport(ctx context.Context, b *rank.Board) error {
	if im.Append || im.old != nil || !im.sheet.Ranked() {
		return nil
	}
	var queries []store.Query
	for _, w := range b.Windows {
		for _, prefix := range w.RowPrefixes() {
			queries = append(queries, store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: 1})
		}
	}
	return rank.EachShard(b, func(shard int) error {
		answers, _, err := im.host.Shard(b, shard).ReadOrStale(ctx, queries...)
		if slices.ContainsFunc(answers, func(tables store.Answer) bool { return len(tables.Rows) > 0 }) {
			return errLooksExported
		}
		return err
	})
}

// refuseWhileUnfinished refuses while another import is unfinished, as this may be the same file saved
// again. It never refuses an import that has an id, so an abandoned import blocks nobody.
func (im *importer) refuseWhileUnfinished(ctx context.Context, b *rank.Board) error {
	if im.hasID {
		return nil
	}
	imports, err := listImports(ctx, im.host, b)
	if err != nil {
		return err
	}
	for _, other := range imports {
		if !other.Finished && other.ID != im.Replaces {
			return offerToAdd(rank.CodeIDConflict.New("import %.64q is unfinished, at %d of %d rows, and they would count twice if this is its file saved again; "+
				"send that import again unchanged to complete it, or use mode=replace, or give id=NAME if these are other scores", other.ID, other.Done, other.Rows))
		}
	}
	return nil
}

// refuseSameScores refuses a file that has the same digest as an earlier import.
func (im *importer) refuseSameScores(ctx context.Context, b *rank.Board) error {
	if im.hasID || im.Rows == 0 {
		return nil
	}
	answers, _, err := im.host.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Get, Table: digests, ID: im.Digest})
	if err == nil && answers[0].Value != "" && answers[0].Value != im.Replaces {
		err = offerToAdd(rank.CodeIDConflict.New("import %.64q had these very scores, so this looks like its file saved again; "+
			"give id=NAME to count them once more, or use mode=replace", answers[0].Value))
	}
	return err
}
