package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/ledger"
)

// Settle does a window's rollover now, whether or not its task is due.
func (e *Engine) Settle(ctx context.Context, w *Window) error {
	return e.host.tasks.RunNow(ctx, w.Board, ledger.RolloverTask, w.ID)
}

// BeginUpgrade schedules the tasks of boards that were stored without any, as Run does.
func (e *Engine) BeginUpgrade(ctx context.Context) error { return e.host.beginUpgrade(ctx) }
