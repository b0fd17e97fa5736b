package rollover

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// dropsAtOnce is how many tables of one prefix a step drops.
const dropsAtOnce = 32

// Expiry handles a ledger.ExpiryTask.
func (h Handlers) Expiry(ctx context.Context, task tasks.Task) (next time.Time, _ error) {
	b, shard := task.Board, h.Batcher.Shard(task.Board.Target(task.Shard))

	// A deleted window's tables sort either first of all or just after those of an existing window.
	windows := store.Query{Op: store.List, Table: store.Table{Name: board.WindowPrefix}, Limit: dropsAtOnce}
	queries := []store.Query{{Op: store.List, Table: store.Table{Name: board.ExpiringPrefix}, Limit: dropsAtOnce}, ledger.ListIdempotencySets, windows}
	for _, w := range b.AllWindows() {
		windows.ID = w.Prefix() + "\xfe"
		queries = append(queries, windows)
	}
	if !b.KeepsAll() { // it may once have, and the logs belong to no window either
		queries = append(queries, store.Query{Op: store.List, Table: store.Table{Name: board.LogPrefix}, Limit: dropsAtOnce},
			store.Query{Op: store.List, Table: board.Logs, Limit: 1})
	}
	answers, err := shard.Read(ctx, queries...)
	if err != nil {
		return next, err
	}
	var unwanted []string
	for _, table := range slices.Concat(answers[0].Rows, answers[1].Rows) {
		if expiry := board.ExpiryOf(table.ID); !expiry.After(h.Clock.Expiry()) {
			unwanted = append(unwanted, table.ID)
		} else if table.ID != ledger.ImportedSet {
			next = window.Earliest(next, expiry)
		}
	}
	for _, answer := range answers[2:] {
		for _, table := range answer.Rows {
			if !slices.ContainsFunc(b.AllWindows(), func(w *board.Window) bool { return strings.HasPrefix(table.ID, w.Prefix()) }) {
				unwanted = append(unwanted, table.ID)
			}
		}
	}
	if dropped, err := drop(ctx, shard, unwanted); dropped {
		return h.Clock.Now(), err
	}
	return h.Clock.AfterHold(next), nil
}

func drop(ctx context.Context, shard batch.Shard, tables []string) (worked bool, _ error) {
	if len(tables) == 0 {
		return false, nil
	}
	return true, shard.For(store.Upkeep).Update(ctx, func(tx *batch.Tx) error {
		for _, table := range tables {
			tx.Drop(table)
		}
		return nil
	})
}

// dropBefore drops some of the tables of the periods before the given one.
func (s *step) dropBefore(ctx context.Context, period int64) (worked bool, _ error) {
	if s.Keep == nil {
		return false, nil
	}
	tables, err := s.list(ctx, s.SlotPrefixes(), "", dropsAtOnce)
	if err != nil {
		return false, err
	}
	return drop(ctx, s.shard, slices.DeleteFunc(tables, func(name string) bool { return s.SlotOf(name).Period >= period }))
}

// dropCarried drops a carried window's expired periods, except the newest, from which the oldest kept period is
// computed. It first raises the Frozen watermark, so that no write recomputes a row from a dropped period.
func (s *step) dropCarried(ctx context.Context, marks board.Watermarks) (worked bool, _ error) {
	if s.Keep == nil {
		return false, nil
	}
	frozen := board.Slot{Window: s.Window, Period: s.Oldest(s.expiry)}.Previous().Period
	if frozen <= marks.Frozen {
		return s.dropBefore(ctx, marks.Frozen)
	}
	return s.editWatermarks(ctx, marks.Done, "", func(marks *board.Watermarks) string {
		marks.Frozen = max(marks.Frozen, frozen)
		return ""
	})
}
