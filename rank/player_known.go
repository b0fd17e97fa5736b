package rank

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// knows reports whether Engine.Players would list a player, now or once a running replace is done.
func (h *Host) knows(ctx context.Context, b *Board, player string) (known bool, err error) {
	for _, generation := range slices.Backward(b.WithDrafts()) {
		if known, err = h.hasCellOf(ctx, generation, player); known || err != nil {
			break
		}
	}
	return known, err
}

func (h *Host) hasCellOf(ctx context.Context, b *Board, player string) (bool, error) {
	// Most players are found by the first read, which needs no list of tables.
	usual := []store.Table{board.Profiles, board.States, b.Windows[0].Current(h.now()).Rows(false)}
	if found, err := h.hasCellIn(ctx, b, player, usual, nil); found || err != nil {
		return found, err
	}
	tables, err := h.PlayerTables(ctx, b, b.ShardOf(player))
	if err != nil {
		return false, err
	}
	return h.hasCellIn(ctx, b, player, tables, h.featureTables(b))
}

// hasCellIn reports whether a player has a cell in any of some tables of their own shard, or of some features' tables.
func (h *Host) hasCellIn(ctx context.Context, b *Board, player string, own []store.Table, features []PlayerTable) (bool, error) {
	for _, table := range own {
		features = append(features, PlayerTable{Table: table})
	}
	var found atomic.Bool
	err := EachShard(b, func(shard int) error {
		var queries []store.Query
		var cellOf []func(store.Answer) string
		for _, table := range features {
			if table.First != nil || shard == b.ShardOf(player) {
				query, cell := table.first(player)
				queries, cellOf = append(queries, query), append(cellOf, cell)
			}
		}
		if queries == nil {
			return nil
		}
		answers, err := h.Shard(b, shard).Read(ctx, queries...)
		for i, answer := range answers {
			if cellOf[i](answer) != "" {
				found.Store(true)
			}
		}
		return err
	})
	return found.Load(), err
}
