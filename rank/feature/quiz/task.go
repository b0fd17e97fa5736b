package quiz

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// closeTask, in the catalog, closes a board's running question. A board has at most one, so the key is the board's name.
	closeTask = "close-question"

	// regradeTask, in the catalog, finishes a board's regrades. The key is the board's name.
	regradeTask = "regrade-question"

	// takeoverDelay is how long the node that began a close or a regrade has before the task finishes it.
	takeoverDelay = 5 * time.Second
)

// closeIfDue closes a question whose countdown has ended, or whose close was cut off.
func (f *Feature) closeIfDue(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	q, err := f.firstCurrent(ctx, task.Key, (*question).running)
	if err == nil && q != nil {
		if q.Round.Phase == Open && !q.Round.timeIsUp(f.host.Now()) {
			return q.Round.ClosesAt, nil // zero if there is no countdown
		}
		_, err = f.close(ctx, task.Key, q.ID, q.Round.ID)
	}
	return next, unlessEnded(err)
}

// resumeRegrade finishes one regrade that was cut off, and runs again to look for another.
func (f *Feature) resumeRegrade(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	q, err := f.firstCurrent(ctx, task.Key, (*question).regrading)
	if err == nil && q != nil {
		_, err = f.finishRegrade(ctx, task.Key, q)
		next = f.host.Now()
	}
	return next, unlessEnded(err)
}

// firstCurrent returns the first wanted question of a board's current revision, or nil.
func (f *Feature) firstCurrent(ctx context.Context, name string, wanted func(*question) bool) (*question, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*question, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err != nil {
			return nil, err
		}
		return set.first(wanted), f.checkCurrent(ctx, b)
	})
}

// unlessEnded drops an error which says that a delete or a reset has ended the round.
func unlessEnded(err error) error {
	if rank.HasCode(err, rank.CodeNoBoard, CodeNoQuestion, rank.CodeClosed, rank.CodeInvalid) {
		return nil
	}
	return err
}

// upgrade schedules the task for a board that release 0.1.0 stored, and drops that release's own list
// of questions to close. A running question is always its board's announcement.
func upgrade(catalog *rank.Tx, before, after *rank.Board) {
	if before != after {
		return
	}
	catalog.Drop("questions-due")
	if len(after.Announcement) > 0 {
		catalog.Schedule(closeTask, after.Name, time.UnixMilli(0))
	}
}
