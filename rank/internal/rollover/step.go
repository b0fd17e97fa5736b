package rollover

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/store"
)

// rowsPerStep is how many rows a step recomputes.
const rowsPerStep = 512

// work does the next piece of a window's work, and reports whether there was any.
func (s *step) work(ctx context.Context) (worked bool, _ error) {
	if !s.IsDerived() {
		return s.dropBefore(ctx, s.Oldest(s.expiry))
	}
	answers, err := s.shard.Read(ctx,
		store.Query{Op: store.Get, Table: s.Progress(), ID: board.WatermarksID},
		store.Query{Op: store.Get, Table: s.Progress(), ID: cursorID},
		store.Query{Op: store.Range, Table: s.Due(), Limit: 1},
	)
	if err != nil {
		return false, err
	}
	watermarks, started := board.ParseWatermarks(answers[0].Value)
	current, due := s.Calendar.At(s.now.Unix()).Start, answers[2].Rows
	switch {
	case s.Kind == board.Sliding:
		if len(due) == 0 || store.KeyInt(due[0].Key) >= s.Oldest(s.now) {
			return false, nil
		}
		return s.recomputeDue(ctx, s.Oldest(s.now))
	case s.Kind == board.Carried && !started:
		return false, nil
	case watermarks.Done < current:
		return s.advance(ctx, watermarks, answers[1].Value, current)
	case len(due) > 0:
		return s.recomputeDue(ctx, watermarks.Goal+1<<32)
	default:
		return s.dropCarried(ctx, watermarks)
	}
}

// recomputeDue recomputes the first rows in Due whose step or period starts before a Unix second.
func (s *step) recomputeDue(ctx context.Context, before int64) (worked bool, _ error) {
	answers, err := s.shard.Read(ctx, store.Query{Op: store.Range, Table: s.Due(), Limit: rowsPerStep})
	if err != nil {
		return false, err
	}
	var ops []*batch.Op
	waiting := make([]bool, len(answers[0].Rows))
	for i, row := range answers[0].Rows {
		if store.KeyInt(row.Key) >= before {
			break
		}
		ops = append(ops, s.op(ledger.DuePlayer(row.ID), func(p *ledger.PlayerTx) {
			waiting[i] = p.Get(s.Due(), row.ID) == row.Key
			ledger.RecomputeDue(p, s.Window, row.ID)
		}))
	}
	if err = s.shard.Write(ctx, ops...); len(ops) > 0 && !waiting[len(ops)/2] {
		return true, cmp.Or(err, tasks.ErrContended)
	}
	return true, err
}

// op returns an op on a player. Its Cells includes the cells that it only reads, to keep batches
// short, because scores wait behind them.
func (s *step) op(player string, run func(*ledger.PlayerTx)) *batch.Op {
	return &batch.Op{Cells: 8 + len(s.Factors)/4, Run: func(tx *batch.Tx) error {
		run(s.ledger.Open(tx, s.Board, player, s.now))
		return nil
	}}
}

// editWatermarks changes the watermarks and the cursor, unless another node has already advanced them.
func (s *step) editWatermarks(ctx context.Context, done int64, cursor string, edit func(*board.Watermarks) (cursor string)) (worked bool, _ error) {
	return true, s.shard.Update(ctx, func(tx *batch.Tx) error {
		watermarks, _ := board.ParseWatermarks(tx.Get(s.Progress(), board.WatermarksID))
		if tx.Get(s.Progress(), cursorID) != cursor || watermarks.Done != done {
			return tasks.ErrContended
		}
		tx.Put(s.Progress(), cursorID, edit(&watermarks))
		tx.Put(s.Progress(), board.WatermarksID, watermarks.Record())
		return nil
	})
}
