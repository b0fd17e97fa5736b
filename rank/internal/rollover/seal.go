package rollover

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/store"
)

// Seal handles a ledger.SealTask.
func (h Handlers) Seal(ctx context.Context, task tasks.Task) (next time.Time, _ error) {
	s := h.newStep(task)
	if s == nil || !s.HasSeal() {
		return next, nil
	}
	var seal board.Seal
	err := s.shard.For(store.Upkeep).Update(ctx, func(tx *batch.Tx) error {
		seal = h.Ledger.Seal(tx, s.Window, s.now)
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
