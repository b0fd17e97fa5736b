package standings

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// TopIf returns the first entries that a slot would have if some players' rows were replaced. Replaced says who
// those players are. Rows has the best of their new rows, in any order, each with its profile and tally.
func (r *Reader) TopIf(ctx context.Context, slot board.Slot, limit int, rows []store.Row, replaced func(player string) bool, now time.Time) ([]Entry, error) {
	kept := make([][]store.Row, slot.Board.Shards)
	err := batch.Each(slot.Board.Shards, func(shard int) error {
		query := store.Query{Op: store.Range, Table: slot.Rows(false), Limit: batch.MaxCells, With: board.Profiles.Name, Also: talliesOf(slot).Name}
		for page, err := range r.batcher.Shard(slot.Board.Target(shard)).Pages(ctx, query) {
			kept[shard] = append(kept[shard], slices.DeleteFunc(slices.Clone(page), func(row store.Row) bool { return replaced(row.ID) })...)
			if err != nil || len(kept[shard]) >= limit {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows = append(slices.Concat(kept...), rows...)
	slices.SortFunc(rows, store.Row.Compare)
	var entries []Entry
	var previous ranked
	for before, row := range rows[:min(len(rows), limit)] {
		previous = previous.next(row, before, slot.Rows(false).Ties)
		entries = append(entries, previous.entry(slot, now))
	}
	return entries, nil
}
