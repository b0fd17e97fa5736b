package rank

import (
	"context"
	"maps"
	"reflect"
	"time"

	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/rollover"
)

// handleCoreTasks registers the engine's own background work.
func (h *Host) handleCoreTasks() {
	windows := rollover.Handlers{Batcher: h.batcher, Ledger: h.ledger, Clock: h.clock}
	h.HandleTask(ledger.SealTask, windows.Seal)
	h.HandleTask(ledger.RolloverTask, windows.Rollover)
	h.HandleTask(ledger.ExpiryTask, windows.Expiry)
	h.HandleTask(ledger.GuestsTask, h.forgetIdleGuests)
	h.HandleTask(catalog.DestroyTask, singleStep(h.catalog.Destroy))
	h.HandleTask(catalog.DraftTask, singleStep(h.catalog.DiscardDraft))
	h.HandleTask(fanOutKind, singleStep(h.fanOut))
	h.HandleTask(upgradeKind, h.upgradeBoards)
	h.HandleTask(rerankTask, h.rerank)
	h.OnBoardChange(rescheduleWindows)
	h.OnBoardChange(scheduleRerank)
	h.catalog.HurryRerank = h.hurryRerank
}

// singleStep makes the handler of a task that has a single step.
func singleStep(work func(ctx context.Context, key string) error) func(context.Context, Task) (time.Time, error) {
	return func(ctx context.Context, task Task) (time.Time, error) { return time.Time{}, work(ctx, task.Key) }
}

// rescheduleWindows schedules a board's window tasks again when its windows or its shards change, or it is upgraded.
func rescheduleWindows(tx *Tx, before, after *Board) {
	if before == nil || after == nil || before != after && before.Generation == after.Generation && before.FillingKey() == after.FillingKey() &&
		maps.Equal(before.WindowIDs, after.WindowIDs) && reflect.DeepEqual(before.Settings.Windows, after.Settings.Windows) {
		return
	}
	ScheduleInShards(tx, after, ledger.ExpiryTask, "")
	for _, w := range after.Windows {
		if w.Grace != nil {
			ScheduleInShards(tx, after, ledger.SealTask, w.ID)
		}
		if w.IsDerived() || w.Keep != nil {
			ScheduleInShards(tx, after, ledger.RolloverTask, w.ID)
		}
	}
}

// hurryWindow starts the work that a reader of a window needs. It waits a little for that, and reports whether it did.
func (h *Host) hurryWindow(w *Window) (waited bool) {
	if w.IsDerived() {
		await := h.Hurry(w.Board, ledger.RolloverTask, w.ID)
		defer func() { waited = await() || waited }()
	}
	if w.Board.Shards > 1 && w.MayHaveMembers() {
		await := h.Hurry(w.Board, ledger.TeamsTask, w.ID)
		defer func() { waited = await() || waited }()
	}
	return w.HasSeal() && h.Hurry(w.Board, ledger.SealTask, w.ID)()
}
