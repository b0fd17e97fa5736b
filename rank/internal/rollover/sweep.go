package rollover

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// dropsAtOnce is how many tables of one prefix a step drops.
const dropsAtOnce = 32

// Sweep starts the jobs that no reader has, and frees what has expired.
func (r *Runner) Sweep(ctx context.Context) error {
	if err := r.clock.Sync(ctx, r.batcher.Shard(catalog.Target)); err != nil {
		return err
	}
	var failure error // one board out of reach must not starve the rest
	err := r.catalog.Each(ctx, func(b *board.Board) error {
		for _, w := range b.Windows {
			if w.HasJobs() || w.Keep != nil {
				r.Start(w)
			}
		}
		if err := batch.Each(b.Shards, func(shard int) error { return errors.Join(r.tidy(ctx, b, shard), r.expire(ctx, b, shard)) }); !errors.Is(err, store.ErrStale) && err != nil {
			failure = err
		}
		return ctx.Err()
	})
	return errors.Join(err, failure, r.catalog.EmptyTrash(ctx, r.clock.Expiry()))
}

// tidy drops a shard's expired tables and retry guards, and the tables of windows that are gone.
func (r *Runner) tidy(ctx context.Context, b *board.Board, shard int) error {
	// Any stray table is the first of all, or the first after a window's own.
	windows := store.Query{Op: store.List, Table: store.Table{Name: board.WindowPrefix}, Limit: dropsAtOnce}
	expiring := store.Query{Op: store.List, Table: store.Table{Name: board.ExpiringPrefix}, Limit: dropsAtOnce}
	queries := []store.Query{expiring, ledger.GuardSets, windows}
	for _, w := range b.Windows {
		windows.ID = w.Prefix() + "\xfe"
		queries = append(queries, windows)
	}
	for {
		answers, _, err := r.batcher.Shard(b.Target(shard)).ReadOrStale(ctx, queries...)
		if err != nil {
			return err
		}
		var stray []string
		for i, answer := range answers {
			for _, table := range answer.Rows {
				owns := func(w *board.Window) bool { return strings.HasPrefix(table.ID, w.Prefix()) }
				if timed := i < 2; timed && board.Expired(table.ID, r.clock.Expiry()) || !timed && !slices.ContainsFunc(b.Windows, owns) {
					stray = append(stray, table.ID)
				}
			}
		}
		if outcome, err := drop(ctx, r.batcher, b.Target(shard), stray); outcome == finished || err != nil {
			return err
		}
	}
}

func drop(ctx context.Context, batcher *batch.Batcher, target batch.Target, tables []string) (outcome, error) {
	if len(tables) == 0 {
		return finished, nil
	}
	target.Purpose = store.Upkeep
	return advanced, batcher.Shard(target).Update(ctx, func(tx *batch.Tx) error {
		for _, table := range tables {
			tx.Drop(table)
		}
		return nil
	})
}

// dropBefore drops some tables of the periods before one.
func (j *job) dropBefore(ctx context.Context, period int64) (outcome, error) {
	if j.Keep == nil {
		return finished, nil
	}
	tables, err := j.list(ctx, j.SlotPrefixes(), "", dropsAtOnce)
	if err != nil {
		return finished, err
	}
	return drop(ctx, j.batcher, j.target, slices.DeleteFunc(tables, func(name string) bool { return j.SlotOf(name).Period >= period }))
}

// raiseFloor drops the periods of a carried window that are not kept, but for
// the last, from which the first kept one is worked out.
func (j *job) raiseFloor(ctx context.Context, f board.Frontier) (outcome, error) {
	if j.Keep == nil {
		return finished, nil
	}
	floor := board.Slot{Window: j.Window, Period: j.Oldest(j.expiry)}.Previous().Period
	if floor <= f.Floor {
		return j.dropBefore(ctx, f.Floor)
	}
	return j.editFrontier(ctx, f.Done, "", func(f *board.Frontier) string {
		f.Floor = max(f.Floor, floor)
		return ""
	})
}
