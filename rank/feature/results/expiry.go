package results

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A step expires up to this many blocks, and stops once they have this many rows.
	blocksToExpire, rowsToExpire = 8, 100

	// recheckDelay is when to look again at a period whose expiry the clock is holding back.
	recheckDelay = time.Minute
)

// rescheduleExpiry schedules the task when a board that may have results loses a window or changes a keep.
func rescheduleExpiry(catalog *rank.Tx, before, after *rank.Board) {
	if before == nil || after == nil || before.FeatureState[historyState.Name] == nil {
		return
	}
	sameKeep := func(v, w *rank.Window) bool { return reflect.DeepEqual(v.Keep, w.Keep) }
	if !maps.Equal(before.WindowIDs, after.WindowIDs) || !slices.EqualFunc(before.Windows, after.Windows, sameKeep) {
		rank.ScheduleInShards(catalog, after, expiryTask, "")
	}
}

// expire drops a shard's tables of deleted windows, and of periods that are no longer kept.
func (f *Feature) expire(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	b, now := task.Board, f.host.Now()
	shard := f.host.Shard(b, task.Shard).For(store.Upkeep)
	for after := ""; ; {
		answers, err := shard.Read(ctx, store.Query{Op: store.List, Table: store.Table{Name: prefix}, ID: after, Limit: 1})
		if err != nil || len(answers[0].Rows) == 0 {
			return next, err
		}
		first := answers[0].Rows[0].ID
		set, role := parseTable(b, first)
		if set.Shard = task.Shard; set.Window == nil {
			return now, drop(ctx, shard, first)
		}
		if role != "" && set.Keep != nil {
			if set.Period < set.Oldest(f.host.Expiry()) {
				return now, f.expirePeriod(ctx, shard, set)
			}
			next = rank.Earliest(next, expiryOf(set.Slot, now))
		}
		after = windowPrefix(set.ID) + "\xfe"
	}
}

func expiryOf(slot rank.Slot, now time.Time) time.Time {
	for range *slot.Keep {
		slot = slot.Next()
	}
	if due := time.Unix(slot.Period, 0); due.After(now) {
		return due
	}
	return now.Add(recheckDelay)
}

func drop(ctx context.Context, shard rank.Shard, tables ...string) error {
	return shard.Update(ctx, func(tx *rank.Tx) error {
		for _, table := range tables {
			tx.Drop(table)
		}
		return nil
	})
}

// expirePeriod deletes some of a period's blocks of players. When none is left, it drops the period's tables.
func (f *Feature) expirePeriod(ctx context.Context, shard rank.Shard, set Set) error {
	var some bool
	for _, set.Name = range []string{f.currentTerms(set.Window).Groups, playersSet} {
		if set.Name == "" {
			continue
		}
		err := shard.Write(ctx, &rank.Op{Cells: 4 * rowsToExpire, Run: func(tx *rank.Tx) error {
			some = f.expireBlocks(tx, set)
			return nil
		}})
		if some || err != nil {
			return err
		}
	}
	tables, err := shard.Tables(ctx, periodPrefix(set.Slot))
	if err != nil {
		return err
	}
	return drop(ctx, shard, tables...)
}

// expireBlocks deletes the last few blocks of a set, and reports whether there were any.
func (f *Feature) expireBlocks(tx *rank.Tx, set Set) (some bool) {
	sizes := set.Sizes(tx)
	for blocks, rows := 0, 0; blocks < blocksToExpire && rows < rowsToExpire; blocks++ {
		section := slices.IndexFunc(sizes, func(size int) bool { return size > 0 })
		if section < 0 {
			break
		}
		sizes[section]--
		id := BlockID{section, sizes[section]}
		block := ParseBlock(tx.Get(set.Blocks(), id.String()))
		if set.Name != playersSet {
			f.grouping.Expire(tx, set, id, block)
		}
		for _, row := range block.Rows {
			if row.ID != "" {
				set.expireTimeline(tx, row.ID)
			}
		}
		tx.Put(set.Blocks(), id.String(), "")
		some, rows = true, rows+len(block.Rows)
	}
	set.SetSizes(tx, sizes)
	return some
}
