package rollover

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// chunk is how many rows a step works out.
const chunk = 512

// An outcome says what a step came to.
type outcome int

const (
	finished  outcome = iota // there was nothing to do
	advanced                 // there may be more
	overtaken                // another node did it first
)

// A job is one step of the work on one shard of a window.
type job struct {
	*board.Window
	batcher *batch.Batcher
	ledger  *ledger.Ledger
	target  batch.Target
	now     time.Time
	expiry  time.Time // periods are dropped by this time
}

func (j *job) read(ctx context.Context, queries ...store.Query) ([]store.Answer, error) {
	answers, _, err := j.batcher.Shard(j.target).ReadOrStale(ctx, queries...)
	return answers, err
}

func (j *job) step(ctx context.Context) (outcome, error) {
	if !j.HasJobs() {
		return j.dropBefore(ctx, j.Oldest(j.expiry))
	}
	answers, err := j.read(ctx,
		store.Query{Op: store.Get, Table: j.Progress(), ID: board.FrontierID},
		store.Query{Op: store.Get, Table: j.Progress(), ID: cursorID},
		store.Query{Op: store.Range, Table: j.Due(), Limit: 1},
	)
	if err != nil {
		return finished, err
	}
	frontier, begun := board.ParseFrontier(answers[0].Value)
	current, due := j.Calendar.At(j.now.Unix()).Start, answers[2].Rows
	switch {
	case j.Kind == board.Sliding:
		if len(due) == 0 || store.KeyInt(due[0].Key) >= j.Oldest(j.now) {
			return finished, nil
		}
		return j.resume(ctx, j.Oldest(j.now))
	case j.Kind == board.Carried && !begun:
		return finished, nil
	case frontier.Done < current:
		return j.advance(ctx, frontier, answers[1].Value, current)
	case len(due) > 0:
		return j.resume(ctx, frontier.Horizon+1<<32)
	default:
		return j.raiseFloor(ctx, frontier)
	}
}

// resume works out the first rows that are due before a time.
func (j *job) resume(ctx context.Context, before int64) (outcome, error) {
	answers, err := j.read(ctx, store.Query{Op: store.Range, Table: j.Due(), Limit: chunk})
	if err != nil {
		return finished, err
	}
	var ops []*batch.Op
	waiting := make([]bool, len(answers[0].Rows))
	for i, row := range answers[0].Rows {
		if store.KeyInt(row.Key) >= before {
			break
		}
		ops = append(ops, j.op(ledger.DuePlayer(row.ID), func(p *ledger.PlayerTx) {
			waiting[i] = p.Get(j.Due(), row.ID) == row.Key
			p.Resume(j.Window, row.ID)
		}))
	}
	if err = j.batcher.Shard(j.target).Write(ctx, ops...); len(ops) > 0 && !waiting[len(ops)/2] {
		return overtaken, err
	}
	return advanced, err
}

// op counts the cells that it gets too, which keeps its batches short: scores wait behind them.
func (j *job) op(player string, run func(*ledger.PlayerTx)) *batch.Op {
	return &batch.Op{Cells: 8 + len(j.Factors)/4, Run: func(tx *batch.Tx) error {
		run(j.ledger.Open(tx, j.Board, player, j.now))
		return nil
	}}
}

// editFrontier changes the frontier and the cursor, unless another node has moved on from them.
func (j *job) editFrontier(ctx context.Context, done int64, cursor string, edit func(*board.Frontier) (cursor string)) (result outcome, err error) {
	err = j.batcher.Shard(j.target).Update(ctx, func(tx *batch.Tx) error {
		frontier, _ := board.ParseFrontier(tx.Get(j.Progress(), board.FrontierID))
		if result = overtaken; tx.Get(j.Progress(), cursorID) == cursor && frontier.Done == done {
			result = advanced
			tx.Put(j.Progress(), cursorID, edit(&frontier))
			tx.Put(j.Progress(), board.FrontierID, frontier.Record())
		}
		return nil
	})
	return result, err
}
