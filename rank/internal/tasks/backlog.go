package tasks

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/store"
)

// Failures returns how many runs of tasks have failed on this node.
func (r *Runner) Failures() uint64 { return r.failed.Load() }

// Backlog counts the tasks that fell due before a time and have not started. It reads only the catalog, so all those of one shard count as one.
func (r *Runner) Backlog(ctx context.Context, before time.Time) (int, error) {
	answers, err := r.batcher.Shard(catalog.Target).Read(ctx, store.Query{Op: store.Place, Table: batch.Tasks, Key: batch.DueKey(before), ID: "-"})
	if err != nil {
		return 0, err
	}
	return answers[0].Count, nil
}

// LastingBoards returns, sorted, the boards whose lasting shard has a task that is running, or is due by a time.
func (r *Runner) LastingBoards(ctx context.Context, by time.Time) (names []string, _ error) {
	last := batch.DueKey(by.Add(leaseTime))
	for rows, err := range r.batcher.Shard(catalog.Target).Pages(ctx, store.Query{Op: store.Range, Table: batch.Tasks, Limit: batch.MaxCells}) {
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			kind, key := batch.ParseTaskID(strings.TrimPrefix(row.ID, leasePrefix))
			if name, shard, _ := strings.Cut(key, "/"); kind == wakeUpKind && row.Key <= last && board.IsLasting(store.Shard(shard)) {
				names = append(names, name)
			}
		}
		if rows[len(rows)-1].Key > last {
			break
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
