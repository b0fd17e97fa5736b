package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// wakeUpKind is the task, in the catalog, that starts the tasks of a board's shard.
	wakeUpKind = "wake-up"

	// tasksPerWakeUp is how many tasks a wake-up starts. If more are due, it runs again.
	tasksPerWakeUp = 16

	// quickTask is how long a wake-up waits for the tasks that it started. One that
	// has finished by then needs no second wake-up for the end of its lease.
	quickTask = 100 * time.Millisecond
)

// errGone says that a task's shard is no longer, or not yet, its board's.
var errGone = errors.New("the board has other shards")

// A place is where a task is stored: a board's shard or, as the zero value, the catalog.
type place struct {
	board, generation string
	shard             int
}

func (p place) isIn(b *board.Board) bool {
	return p.generation == b.Generation || p.generation == b.LastingGeneration()
}

func (p place) target(b *board.Board) batch.Target {
	if p.generation == b.Generation {
		return b.Target(p.shard)
	}
	return b.LastingTarget()
}

// WakeUp stores the wake-up for a task that is about to be committed to a shard.
func (r *Runner) WakeUp(target batch.Target, due time.Time) error {
	if target.Shard == catalog.Shard {
		return nil
	}
	key := fmt.Sprint(target.Board, "/", target.Shard)
	return r.update(context.Background(), place{}, func(tx *batch.Tx) error {
		tx.Schedule(wakeUpKind, key, due)
		return nil
	})
}

// wakeUp handles a wake-up: it starts a shard's due tasks, and returns when the next is due.
func (r *Runner) wakeUp(ctx context.Context, group *workGroup, key string) (time.Time, error) {
	name, shard, _ := strings.Cut(key, "/")
	generation, number, _ := strings.Cut(shard, ".")
	at := place{board: name, generation: generation}
	at.shard, _ = strconv.Atoi(number) // written by WakeUp
	next, err := r.startDue(ctx, group, at)
	if errors.Is(err, errGone) {
		return time.Time{}, nil
	}
	return next, err
}

// withShard calls do with a place's shard, and its board if it has one.
func (r *Runner) withShard(ctx context.Context, p place, do func(*board.Board, batch.Shard) error) error {
	if p.board == "" {
		return do(nil, r.batcher.Shard(catalog.Target))
	}
	err := r.catalog.With(ctx, p.board, func(b *board.Board) (err error) {
		if !p.isIn(b) { // the cached settings may be out of date
			if b, err = r.catalog.Load(ctx, p.board); err != nil {
				return err
			}
		}
		if !p.isIn(b) {
			return errGone
		}
		return do(b, r.batcher.Shard(p.target(b)))
	})
	if fault.Is(err, fault.NoBoard) {
		return errGone
	}
	return err
}

// update changes a place's task table. A full store allows that, as tasks free what has expired.
func (r *Runner) update(ctx context.Context, p place, run func(*batch.Tx) error) error {
	return r.withShard(ctx, p, func(_ *board.Board, shard batch.Shard) error { return shard.For(store.Upkeep).Update(ctx, run) })
}

// startDue claims and starts some of a place's tasks that are due, and returns when the next is.
func (r *Runner) startDue(ctx context.Context, group *workGroup, p place) (next time.Time, err error) {
	limit := tasksPerWakeUp
	if p.board == "" {
		limit = max(0, maxRunning-int(r.running.Load()))
	}
	err = r.withShard(ctx, p, func(_ *board.Board, shard batch.Shard) error {
		answers, err := shard.Read(ctx, store.Query{Op: store.Range, Table: batch.Tasks, Limit: limit})
		if err != nil {
			return err
		}
		next = time.Time{}
		if rows := answers[0].Rows; len(rows) > 0 {
			next = batch.DueTime(rows[0].Key)
		}
		now := batch.DueKey(r.now())
		due := slices.DeleteFunc(answers[0].Rows, func(row store.Row) bool { return row.Key > now })
		if p.board == "" && len(due) == 0 { // a board's shard needs its next epoch even then
			return nil
		}
		if err = r.start(ctx, group, p, shard, due); err == nil {
			next, err = firstDue(ctx, shard)
		}
		return err
	})
	return next, err
}

// start claims the rows, and runs each task that it gets in a goroutine.
func (r *Runner) start(ctx context.Context, group *workGroup, p place, shard batch.Shard, due []store.Row) error {
	var leases []*lease
	err := shard.For(store.Upkeep).Update(ctx, func(tx *batch.Tx) error {
		if leases = nil; p.board != "" {
			tx.NextEpoch() // a task that commits after this has stored a wake-up of its own
		}
		for _, row := range due {
			if l := r.claim(tx, p, row); l != nil {
				leases = append(leases, l)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	var started sync.WaitGroup
	for _, l := range leases {
		if kind, _ := batch.ParseTaskID(l.id); r.external[kind] {
			group.Go(func() { r.run(group.ctx, group, l) })
			continue
		}
		started.Add(1)
		r.running.Add(1)
		group.Go(func() {
			defer r.pollSoon()
			defer r.running.Add(-1)
			defer started.Done()
			r.run(group.ctx, group, l)
		})
	}
	if p.board != "" {
		done := make(chan struct{})
		group.Go(func() { started.Wait(); close(done) })
		select {
		case <-done:
		case <-time.After(quickTask):
		}
	}
	return nil
}

// firstDue returns when a shard's first task is due, or the zero time if it has none.
func firstDue(ctx context.Context, shard batch.Shard) (due time.Time, _ error) {
	answers, err := shard.Read(ctx, store.Query{Op: store.Range, Table: batch.Tasks, Limit: 1})
	if err == nil && len(answers[0].Rows) > 0 {
		due = batch.DueTime(answers[0].Rows[0].Key)
	}
	return due, err
}
