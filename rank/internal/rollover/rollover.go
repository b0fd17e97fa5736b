// Package rollover handles the tasks that fall due as time passes: sealing a period, recomputing
// carried, summed and sliding windows, and dropping expired tables.
//
// Each step is safe to repeat and saves its progress in the store, so any node can take the next step.
package rollover

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/clock"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/store"
)

// Handlers has the handlers of the tasks that package ledger schedules.
type Handlers struct {
	Batcher *batch.Batcher
	Ledger  *ledger.Ledger
	Clock   *clock.Clock
}

// A step is one step of a task on one shard of a window.
type step struct {
	*board.Window
	shard  batch.Shard
	ledger *ledger.Ledger
	now    time.Time
	expiry time.Time // the time to use for dropping periods; behind now after a jump of the clock
}

// newStep returns nil if the task's window has been deleted.
func (h Handlers) newStep(task tasks.Task) *step {
	i := slices.IndexFunc(task.Board.Windows, func(w *board.Window) bool { return w.ID == task.Key })
	if i < 0 {
		return nil
	}
	return &step{task.Board.Windows[i], h.Batcher.Shard(task.Board.Target(task.Shard)), h.Ledger, h.Clock.Now(), h.Clock.Expiry()}
}

// Rollover handles a ledger.RolloverTask.
func (h Handlers) Rollover(ctx context.Context, task tasks.Task) (time.Time, error) {
	s := h.newStep(task)
	if s == nil {
		return time.Time{}, nil
	}
	now := s.now
	if s.Kind == board.Sliding {
		s.now = h.Clock.SlidingExpiry(now)
	}
	if worked, err := s.work(ctx); worked || err != nil {
		return now, err
	}
	due, err := s.nextDue(ctx)
	if due.IsZero() {
		return due, err
	}
	return ledger.RolloverTime(due, now), err
}

// nextDue returns when a window that has no work now will have some, or the zero time for never.
func (s *step) nextDue(ctx context.Context) (due time.Time, _ error) {
	if !s.IsDerived() && s.Keep == nil {
		return due, nil
	}
	current := s.Calendar.At(s.now.Unix())
	switch s.Kind {
	case board.Sliding:
		answers, err := s.shard.Read(ctx, store.Query{Op: store.Range, Table: s.Due(), Limit: 1})
		if err == nil && len(answers[0].Rows) > 0 {
			due = time.Unix(store.KeyInt(answers[0].Rows[0].Key), 0).Add(s.Last.Duration)
		}
		return due, err
	case board.Summed: // due every period, while its source has any period to add up
		_, found, err := s.firstPeriod(ctx, s.Source, s.PeriodStarts(current.Start, len(s.Factors))[0])
		if found {
			due = time.Unix(current.End, 0)
		}
		return due, err
	case board.Carried: // due every period, while there are rows to carry
		if _, found, err := s.firstPeriod(ctx, s.Window, current.Start); found || err != nil {
			return time.Unix(current.End, 0), err
		}
	}
	if s.Keep == nil {
		return due, nil
	}
	oldest, found, err := s.firstPeriod(ctx, s.Window, 0)
	if !found {
		return due, err
	}
	for range *s.Keep {
		oldest = s.Calendar.At(oldest).End
	}
	if s.Kind == board.Carried { // it stores one more period, from which the oldest kept one is computed
		oldest = s.Calendar.At(oldest).End
	}
	return time.Unix(oldest, 0), nil
}

// firstPeriod returns the first period of a window, from a given one on, that has any table in the shard.
func (s *step) firstPeriod(ctx context.Context, w *board.Window, from int64) (period int64, found bool, _ error) {
	var queries []store.Query
	for _, prefix := range w.SlotPrefixes() {
		queries = append(queries, store.Query{Op: store.List, Table: store.Table{Name: prefix}, ID: board.BeforePeriod(prefix, from), Limit: 1})
	}
	answers, err := s.shard.Read(ctx, queries...)
	for _, answer := range answers {
		for _, table := range answer.Rows {
			if start := w.SlotOf(table.ID).Period; !found || start < period {
				period, found = start, true
			}
		}
	}
	return period, found, err
}
