package tasks

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/clock"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// leaseTime is how long a task waits for a node that has died.
	leaseTime = 5 * time.Second

	// leasePrefix starts the ID of a lease, which is a row of the task table that is due when the lease expires.
	leasePrefix = "\x01"

	// longestLease is how far ahead a live lease can expire. A later one was taken while a clock was wrong.
	longestLease = leaseTime + 2*clock.MaxSkew
)

var errLeaseLost = errors.New("another node has taken over the task")

// A lease is a node's right to run a task.
type lease struct {
	place
	id  string // the task's
	key string // of the lease's row
}

// claim swaps a row that is due for a lease on its task. It returns nil if another node came first.
// A task that is still leased is postponed to the lease's expiry. The holder recognises it by that
// key, moves it along with each renewal, and makes it due when the run ends.
func (r *Runner) claim(tx *batch.Tx, at place, row store.Row) *lease {
	id, now := strings.TrimPrefix(row.ID, leasePrefix), r.now()
	held := tx.Get(batch.Tasks, leasePrefix+id)
	if tx.Get(batch.Tasks, row.ID) != row.Key {
		return nil
	}
	if batch.DueKey(now) < held && held <= batch.DueKey(now.Add(longestLease)) {
		tx.Put(batch.Tasks, id, held)
		return nil
	}
	l := &lease{at, id, batch.DueKey(now.Add(leaseTime))}
	tx.Put(batch.Tasks, row.ID, "")
	tx.Put(batch.Tasks, leasePrefix+id, l.key)
	return l
}

// run takes a task's steps for a time slice, and then schedules the rest.
func (r *Runner) run(ctx context.Context, group *workGroup, l *lease) {
	var task Task
	task.Kind, task.Key = batch.ParseTaskID(l.id)
	var next time.Time
	err := r.whileLeased(ctx, l, func(ctx context.Context) (err error) {
		if task.Kind == wakeUpKind {
			next, err = r.wakeUp(ctx, group, task.Key)
			return err
		}
		return r.withShard(ctx, l.place, func(b *board.Board, _ batch.Shard) (err error) {
			task.Board, task.Shard = b, l.shard
			next, err = r.takeSteps(ctx, task, time.Now().Add(timeSlice))
			return err
		})
	})
	if err == nil {
		err = r.update(ctx, l.place, func(tx *batch.Tx) error {
			if tx.Get(batch.Tasks, leasePrefix+l.id) == l.key {
				tx.Put(batch.Tasks, leasePrefix+l.id, "")
			}
			if tx.Get(batch.Tasks, l.id) == l.key {
				tx.Schedule(task.Kind, task.Key, r.now())
			} else if !next.IsZero() {
				tx.Schedule(task.Kind, task.Key, next)
			}
			return nil
		})
	}
	if err != nil && !errors.Is(err, errGone) {
		group.failed(task, err)
	}
}

// whileLeased renews a lease while work runs, and cancels the work if the lease is lost.
func (r *Runner) whileLeased(ctx context.Context, l *lease, work func(context.Context) error) error {
	var renewer sync.WaitGroup
	defer renewer.Wait()
	ctx, cancel := context.WithCancelCause(batch.WithoutStaleReads(ctx)) // a task must not end because an old copy shows no work
	defer cancel(nil)
	renewer.Go(func() {
		for wait.For(ctx, leaseTime/3) {
			if err := r.renew(ctx, l); err != nil {
				cancel(errLeaseLost)
			}
		}
	})
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *Runner) renew(ctx context.Context, l *lease) error {
	key := batch.DueKey(r.now().Add(leaseTime))
	err := r.update(ctx, l.place, func(tx *batch.Tx) error {
		if tx.Get(batch.Tasks, leasePrefix+l.id) != l.key {
			return errLeaseLost
		}
		tx.Put(batch.Tasks, leasePrefix+l.id, key)
		if tx.Get(batch.Tasks, l.id) == l.key {
			tx.Put(batch.Tasks, l.id, key)
		}
		return nil
	})
	if err == nil {
		l.key = key
	}
	return err
}
