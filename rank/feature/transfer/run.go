package transfer

import (
	"context"
	"errors"

	"github.com/rankcast/rankcast/rank"
)

// with calls do with the board or draft that is being filled, under its newest settings.
func (im *importer) with(ctx context.Context, do func(*rank.Board) error) error {
	if im.draft != nil {
		return im.draft.WithBoard(ctx, do)
	}
	return im.host.WithBoard(ctx, im.name, func(b *rank.Board) error {
		if b.Generation != im.board.Generation {
			return errNewStandings
		}
		return do(b)
	})
}

func (im *importer) run(ctx context.Context) (*Report, error) {
	resumed, err := im.begin(ctx)
	if err != nil {
		return nil, err
	}
	if im.Replaced != nil && !im.Preview { // the old import is being struck, so go on even if the caller leaves
		ctx = context.WithoutCancel(ctx)
	}
	before := make([]Progress, im.board.Shards)
	if resumed {
		if before, err = im.progress(ctx); err != nil {
			return nil, err
		}
	}
	report := im.newReport(before)
	report.AlreadyImported = resumed && report.Finished
	if resumed && !report.Finished {
		err = im.resumeNames(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case im.Preview && report.AlreadyImported:
		return report, nil
	case im.Preview:
		return report, im.preview(ctx, report, before)
	}
	if err = im.finishStrikes(ctx); err == nil && !report.Finished {
		report.Applied, err = im.apply(ctx, before)
	}
	if err == nil {
		report.Status, err = im.finish(ctx)
	}
	if err != nil {
		return nil, im.describeFailure(err)
	}
	if refusal := im.refusal.Load(); refusal != nil && report.Refused > 0 {
		report.Refusal = *refusal
	}
	return report, nil
}

func (im *importer) progress(ctx context.Context) (shards []Progress, err error) {
	err = im.with(ctx, func(b *rank.Board) error {
		found, err := readProgress(ctx, im.host, b, im.tag())
		shards = found[0]
		return err
	})
	return shards, err
}

// describeFailure adds to an error that the import is unfinished, unless its rows are gone with their draft or board.
func (im *importer) describeFailure(err error) error {
	if im.draft != nil || errors.Is(err, errNewStandings) || errors.Is(err, errStruck) || rank.HasCode(err, rank.CodeNoBoard) {
		return err
	}
	f := rank.ErrorOf(err)
	if errors.Is(err, context.Canceled) {
		f = rank.CodeStopping.New("the request was canceled").Because(err)
	}
	cause := f.Message
	if f.Code == rank.CodeUnavailable {
		cause = "the store did not answer"
	}
	if im.Replaced != nil {
		cause += ", and the import that it replaces is struck"
	}
	return f.Code.New("the import is unfinished: %s. Send the same file again to complete it; nothing will count twice", cause).Because(errors.Unwrap(f))
}
