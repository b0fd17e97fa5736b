package transfer

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

var errLooksExported = rank.CodeInvalid.New("the file has a rank column, as an export does, and this board would add its scores to those it has; " +
	"give mode=replace to make them the only scores, or mode=append to add them")

// admit checks a new import, and refuses one that may add scores which the board has counted already.
func (j *job) admit(ctx context.Context) error {
	if j.Replace || j.board.Operator != rank.OperatorAdd {
		return j.check(ctx)
	}
	if err := j.with(ctx, func(b *rank.Board) error { return j.refuseExport(ctx, b) }); err != nil {
		return err
	}
	if err := j.with(ctx, func(b *rank.Board) error { return j.refuseSecondTry(ctx, b) }); err != nil {
		return err
	}
	if err := j.check(ctx); err != nil {
		return err
	}
	return j.with(ctx, func(b *rank.Board) error { return j.refuseSameScores(ctx, b) })
}

func (j *job) refuseExport(ctx context.Context, b *rank.Board) error {
	if j.Append {
		return nil
	}
	header, err := j.open()
	if err != nil || !header.Ranked() {
		return err
	}
	var queries []store.Query
	for _, w := range b.Windows {
		for _, prefix := range w.RowPrefixes() {
			queries = append(queries, store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: 1})
		}
	}
	return rank.EachShard(b, func(shard int) error {
		answers, _, err := j.host.Shard(b, shard).ReadOrStale(ctx, queries...)
		if slices.ContainsFunc(answers, func(tables store.Answer) bool { return len(tables.Rows) > 0 }) {
			return errLooksExported
		}
		return err
	})
}

// refuseSecondTry never refuses an import that has an id, so one that is abandoned locks nobody out.
func (j *job) refuseSecondTry(ctx context.Context, b *rank.Board) error {
	if j.named {
		return nil
	}
	imports, err := listImports(ctx, j.host, b)
	if err != nil {
		return err
	}
	for _, other := range imports {
		if !other.Finished {
			return rank.CodeIDConflict.New("import %.64q is unfinished, at %d of %d rows, and they would count twice if this is its file saved again; "+
				"send that import again unchanged to complete it, or use mode=replace, or give id=NAME if these are other scores", other.ID, other.Done, other.Rows)
		}
	}
	return nil
}

// refuseSameScores knows a file that was saved again by what it would add.
func (j *job) refuseSameScores(ctx context.Context, b *rank.Board) error {
	if j.named || j.Rows == 0 {
		return nil
	}
	answers, _, err := j.host.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Get, Table: digests, ID: j.digest.id()})
	if err == nil && answers[0].Value != "" {
		err = rank.CodeIDConflict.New("import %.64q had these very scores, so this looks like its file saved again; "+
			"give id=NAME to count them once more, or use mode=replace", answers[0].Value)
	}
	return err
}
