package transfer

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

var errLooksExported = fault.Invalid.New("the file has a rank column, as an export does, and this board would add its scores to those it has; " +
	"give mode=replace to make them the only scores, or mode=append to add them")

// admit checks a new import, and refuses one that may add scores which the board has counted already.
func (j *job) admit(ctx context.Context) error {
	if j.Replace || j.board.Operator != board.Add {
		return j.check(ctx)
	}
	if err := j.with(j.refuseExport); err != nil {
		return err
	}
	if err := j.with(j.refuseSecondTry); err != nil {
		return err
	}
	if err := j.check(ctx); err != nil {
		return err
	}
	return j.with(j.refuseSameScores)
}

func (j *job) refuseExport(b *board.Board) error {
	if j.Append {
		return nil
	}
	header, err := j.open()
	if err != nil || !header.Ranked() {
		return err
	}
	hasRows := board.Condition{Refusal: errLooksExported}
	for _, w := range b.Windows {
		hasRows.Prefixes = append(hasRows.Prefixes, w.RowPrefixes()...)
	}
	return batch.Each(b.Shards, func(shard int) error {
		answers, _, err := j.engine.Batcher.Read(b.Target(shard), hasRows.Queries()...)
		return cmp.Or(hasRows.Check(answers), err)
	})
}

// refuseSecondTry never refuses an import that has an id, so one that is abandoned locks nobody out.
func (j *job) refuseSecondTry(b *board.Board) error {
	if j.named {
		return nil
	}
	imports, err := List(j.engine, b)
	if err != nil {
		return err
	}
	for _, other := range imports {
		if !other.Finished {
			return fault.IDConflict.New("import %.64q is unfinished, at %d of %d rows, and they would count twice if this is its file saved again; "+
				"send that import again unchanged to complete it, or use mode=replace, or give id=NAME if these are other scores", other.ID, other.Done, other.Rows)
		}
	}
	return nil
}

// refuseSameScores knows a file that was saved again by what it would add.
func (j *job) refuseSameScores(b *board.Board) error {
	if j.named || j.Rows == 0 {
		return nil
	}
	answers, _, err := j.engine.Batcher.Read(b.Target(0), store.Query{Op: store.Get, Table: digests, ID: j.digest.id()})
	if err == nil && answers[0].Value != "" {
		err = fault.IDConflict.New("import %.64q had these very scores, so this looks like its file saved again; "+
			"give id=NAME to count them once more, or use mode=replace", answers[0].Value)
	}
	return err
}
