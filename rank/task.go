package rank

import (
	"context"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// A Task is a piece of background work: a Kind, a Key that tells it from others of its kind,
// and the Board and Shard where it was scheduled. Board is nil for a task in the catalog.
//
// Tx.Schedule(kind, key, due) stores a task in the commit that causes it, so none is lost. A shard has
// at most one waiting task with a kind and key, at the earliest time that was asked for.
type Task = tasks.Task

// ErrContended is returned by a task's handler if another node took the step first. The handler is called again shortly.
var ErrContended = tasks.ErrContended

// HandleTask sets the handler of a kind of task. A handler takes one small step, and returns when to
// take the next: the zero time for never, or Now if there is more to do. Any node may call it, early or more
// than once, and after an error it is called again. So it should read what is left to do from the
// store, and save its progress in the commit that does the work.
func (h *Host) HandleTask(kind string, handler func(context.Context, Task) (next time.Time, err error)) {
	h.tasks.Handle(kind, handler)
}

// Earliest returns the earlier of two times, where the zero time means never.
func Earliest(a, b time.Time) time.Time { return window.Earliest(a, b) }

// HandleExternalTask is HandleTask for a task that waits for another server. A node runs only so many tasks at once, and
// these do not count, so a slow server delays no other work. The feature must set its own timeouts and limits.
func (h *Host) HandleExternalTask(kind string, handler func(context.Context, Task) (next time.Time, err error)) {
	h.tasks.HandleExternal(kind, handler)
}

// Hurry starts a task on each of a board's shards now, on this node, because a reader needs its work.
// The function that it returns waits until the task ends or has run for 100 ms, and reports whether it waited.
func (h *Host) Hurry(b *Board, kind, key string) (await func() bool) {
	return h.tasks.Hurry(b, kind, key)
}

// fanOutKind is the task, in the catalog, that schedules another in each of a board's shards.
const fanOutKind = "fan-out"

// ScheduleInShards schedules a task, due now, in each of a board's shards. Call it in an op on the catalog.
func ScheduleInShards(catalog *Tx, b *Board, kind, key string) {
	catalog.Schedule(fanOutKind, b.Name+"/"+batch.TaskID(kind, key), time.UnixMilli(0))
}

func (h *Host) fanOut(ctx context.Context, fanOutKey string) error {
	name, id, _ := strings.Cut(fanOutKey, "/")
	kind, key := batch.ParseTaskID(id)
	err := h.WithBoard(ctx, name, func(b *Board) error {
		return EachShard(b, func(shard int) error {
			return h.Shard(b, shard).For(store.Upkeep).Update(ctx, func(tx *Tx) error {
				tx.Unschedule(kind, key) // so that Schedule stores a wake-up: a shard that was a draft's may have none
				tx.Schedule(kind, key, h.now())
				return nil
			})
		})
	})
	if fault.Is(err, fault.NoBoard) {
		return nil
	}
	return err
}
