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

// LowerBoardQuota uses up the quota of a board's guests, but for so many bytes.
func (e *Engine) LowerBoardQuota(b *Board, left int) {
	meter := e.host.meter(meterID{quota: &boardGrowth, board: b.ID})
	meter.ReserveN(e.host.now(), int(meter.TokensAt(e.host.now()))-left)
}
