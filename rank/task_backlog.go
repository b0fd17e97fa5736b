package rank

import (
	"context"
	"time"
)

// TaskBacklog counts the tasks, of all nodes, that fell due before a time and have not started. Those of one shard count as one.
func (h *Host) TaskBacklog(ctx context.Context, before time.Time) (int, error) {
	return h.tasks.Backlog(ctx, before)
}

// TaskFailures returns how many runs of tasks have failed on this node.
func (h *Host) TaskFailures() uint64 { return h.tasks.Failures() }

// BoardsWithLastingTasks returns the names of the boards whose Lasting shard has a task that is running, or is due by
// a time. It reads no board, so a feature can find its unfinished work without a scan. Some may have been deleted.
func (h *Host) BoardsWithLastingTasks(ctx context.Context, by time.Time) ([]string, error) {
	return h.tasks.LastingBoards(ctx, by)
}
