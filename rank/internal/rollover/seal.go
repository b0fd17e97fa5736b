package rollover

import (
	"cmp"
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/store"
)

// Seal handles a ledger.SealTask. A seal cannot be undone, so after a jump of the clock it is delayed, as expiry is.
func (h Handlers) Seal(ctx context.Context, task tasks.Task) (next time.Time, _ error) {
	s := h.newStep(task)
	if s == nil || !s.HasSeal() {
		return next, nil
	}
	var seal board.Seal
	due := s.SealAt(h.Clock.SlidingExpiry(s.now))
	err := s.shard.For(store.Upkeep).Update(ctx, func(tx *batch.Tx) error {
		seal = board.ParseSeal(tx.Get(s.Progress(), board.SealID))
		seal = board.Seal{Before: max(seal.Before, due.Before), ClosesAt: cmp.Or(due.ClosesAt, seal.ClosesAt)}
		tx.Put(s.Progress(), board.SealID, seal.Record())
		return nil
	})
	if err != nil || s.Grace == nil {
		return next, err
	}
	period, found, err := s.firstPeriod(ctx, s.Window, seal.Before)
	if found {
		next = h.Clock.AfterHold(s.FinalAt(period))
	}
	return next, err
}
