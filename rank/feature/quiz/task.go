package quiz

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// closeTask, in the catalog, closes a board's running question. A board has at most one, so the key is the board's name.
	closeTask = "close-question"

	// takeoverDelay is how long the node that began a close has before the task finishes it.
	takeoverDelay = 5 * time.Second
)

// closeIfDue closes a question whose countdown has ended, or whose close was cut off.
func (f *Feature) closeIfDue(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	q, err := rank.WithBoard(ctx, f.host, task.Key, func(b *rank.Board) (*question, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err != nil {
			return nil, err
		}
		return set.first((*question).running), f.checkCurrent(ctx, b)
	})
	if err == nil && q != nil {
		if q.Round.Phase == Open && !q.Round.timeIsUp(f.host.Now()) {
			return q.Round.ClosesAt, nil // zero if there is no countdown
		}
		_, err = f.close(ctx, task.Key, q.ID, q.Round.ID)
	}
	if rank.HasCode(err, rank.CodeNoBoard, CodeNoQuestion, rank.CodeClosed, rank.CodeInvalid) {
		err = nil // a delete or a reset has ended the round
	}
	return next, err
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
