package batch

import (
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// Every shard has these two tables, which package tasks reads.
var (
	// Tasks has a row for each task, under its TaskID. The key is when it is due, in Unix milliseconds.
	Tasks = store.Table{Name: "q", Kind: store.Plain}

	// taskEpochs has one record, which a runner changes each time that it looks at the shard's tasks.
	taskEpochs = store.Table{Name: "r"}
)

const epochID = "epoch"

// TaskID names a row of Tasks.
func TaskID(kind, key string) string { return kind + "\x00" + key }

// ParseTaskID is the inverse of TaskID.
func ParseTaskID(id string) (kind, key string) {
	kind, key, _ = strings.Cut(id, "\x00")
	return kind, key
}

// DueKey returns the key of a task that is due at a time. It rounds down to the millisecond.
func DueKey(due time.Time) string { return store.IntKey(due.UnixMilli()) }

// DueTime is the inverse of DueKey.
func DueTime(key string) time.Time { return time.UnixMilli(store.KeyInt(key)) }

// Schedule stores a task in this shard, due at the given time. If the task is already waiting, the earlier time is kept.
func (tx *Tx) Schedule(kind, key string, due time.Time) {
	id, at := TaskID(kind, key), DueKey(due)
	if old := tx.Get(Tasks, id); old != "" && old <= at {
		return
	}
	tx.Put(Tasks, id, at)

	// The shard's wake-up is stored before this commit. If a runner handles it in
	// between, the epoch changes, and the op runs again and stores another.
	tx.Get(taskEpochs, epochID)
	if tx.firstDue == "" || at < tx.firstDue {
		tx.firstDue = at
	}
}

// Unschedule removes a waiting task, and reports whether there was one. It does not stop a running task.
func (tx *Tx) Unschedule(kind, key string) bool { return tx.Put(Tasks, TaskID(kind, key), "") }

// NextEpoch makes every op that is about to schedule a task on this shard run again.
func (tx *Tx) NextEpoch() {
	epoch := int64(0)
	if record := tx.Get(taskEpochs, epochID); record != "" {
		epoch = store.KeyInt(record)
	}
	tx.Put(taskEpochs, epochID, store.IntKey(epoch+1))
}
