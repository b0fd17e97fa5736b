package rank

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// CodeNotEnded refuses to make a period final before it has ended.
const CodeNotEnded Code = "period_not_ended"

// OnSeal has hook called inside each op that seals more periods of a window in one shard. Other shards may be behind.
func (h *Host) OnSeal(hook func(*Tx, *Window)) { h.ledger.OnSeal = append(h.ledger.OnSeal, hook) }

// MakeFinal makes a period that has ended final without waiting for its grace, and with it every earlier period of
// the window. It also ends an all-time window of a board that has closed. It returns the slot that the names mean.
func (h *Host) MakeFinal(ctx context.Context, name, window, period string) (slot Slot, err error) {
	if _, err = h.LoadBoard(ctx, name); err != nil { // no read follows that would show the node's settings to be stale
		return slot, err
	}
	var before int64
	err = h.WithBoard(ctx, name, func(b *Board) (err error) {
		if slot, err = (Table{Window: window, Period: period}).Find(b, h.now()); err == nil {
			before, err = finalBefore(slot, h.now())
		}
		return err
	})
	if err != nil || before <= slot.SealAt(h.now()).Before {
		return slot, err
	}
	_, err = h.Amend(ctx, name, func(record *BoardRecord) (func(*Tx) error, error) {
		if record.ID != slot.Board.ID || record.Generation != slot.Board.Generation || record.WindowIDs[slot.Name] != slot.ID {
			return nil, CodeOverloaded.New("the board changed meanwhile; try again")
		}
		record.MakeFinal(slot.ID, before)
		return func(catalog *Tx) error {
			ScheduleInShards(catalog, slot.Board, ledger.SealTask, slot.ID)
			return nil
		}, nil
	})
	return slot, err
}

// finalBefore returns the seal that makes a slot final, if it has ended.
func finalBefore(slot Slot, now time.Time) (int64, error) {
	switch closes := slot.Board.ClosesAt; {
	case slot.HasPeriods():
		end := time.Unix(slot.Next().Period, 0)
		if now.Before(end) {
			return 0, CodeNotEnded.New("period %s of window %q does not end until %s", slot.Label(), slot.Name, end.UTC().Format(time.RFC3339))
		}
		return end.Unix(), nil
	case slot.Kind != AllTime:
		return 0, CodeInvalid.New("window %q is never final: only an all-time window and one with every can be", slot.Name)
	case !slot.Ended() && (closes == nil || now.Before(closes.Time)):
		return 0, CodeNotEnded.New("window %q is all time, so it can end only once the board's closes_at has passed", slot.Name)
	}
	return board.Forever, nil
}

// Seal seals every shard of a window as far as is due, and finishes its carries. The periods that start before the
// Unix second that it returns are then final. It may take many commits, so call it from a task.
func (h *Host) Seal(ctx context.Context, w *Window) (before int64, err error) {
	if before, err = h.leastSeal(ctx, w); err == nil && before < w.SealAt(h.now()).Before {
		if err = h.tasks.RunNow(ctx, w.Board, ledger.SealTask, w.ID); err == nil {
			before, err = h.leastSeal(ctx, w)
		}
	}
	if err == nil && w.Kind == Carried {
		err = h.tasks.RunNow(ctx, w.Board, ledger.RolloverTask, w.ID)
	}
	return before, err
}

// leastSeal reads the seals in ops. A plain read may see a seal, and scores before it, that are not yet durable.
func (h *Host) leastSeal(ctx context.Context, w *Window) (int64, error) {
	seals := make([]int64, w.Board.Shards)
	err := EachShard(w.Board, func(shard int) error {
		return h.Shard(w.Board, shard).For(store.Upkeep).Update(ctx, func(tx *Tx) error {
			seals[shard] = board.ParseSeal(tx.Get(w.Progress(), board.SealID)).Before
			return nil
		})
	})
	return slices.Min(seals), err
}

// FirstPeriod returns the first slot of a window that has a visible row, among those that start at a Unix second or later.
func (h *Host) FirstPeriod(ctx context.Context, w *Window, from int64) (first Slot, found bool, _ error) {
	query := store.Query{Op: store.List, Table: store.Table{Name: w.WholePrefix()}, Limit: 1}
	if from > 0 {
		query.ID = board.BeforePeriod(w.WholePrefix(), from)
	}
	tables := make([]string, w.Board.Shards)
	err := EachShard(w.Board, func(shard int) error {
		answers, err := h.Shard(w.Board, shard).Read(ctx, query)
		if err == nil && len(answers[0].Rows) > 0 {
			tables[shard] = answers[0].Rows[0].ID
		}
		return err
	})
	if tables = slices.DeleteFunc(tables, func(name string) bool { return name == "" }); len(tables) == 0 {
		return first, false, err
	}
	return w.SlotOf(slices.Min(tables)), true, err
}

// Expiry returns the time by which to free old data. It is behind Now for a while after the clock has jumped.
func (h *Host) Expiry() time.Time { return h.clock.Expiry() }
