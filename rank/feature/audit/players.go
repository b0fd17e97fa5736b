package audit

import (
	"context"
	"path"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Forget takes a player's id, and the details, out of the entries of some boards. They need not exist any more.
func (f *Feature) Forget(ctx context.Context, player string, boards rank.Patterns) error {
	return f.eachPageOf(ctx, player, boards, func(ids []ID) error {
		return f.edit(ctx, store.Erasure, ids, func(e *Entry) bool {
			e.Player, e.Details = "", nil
			return true
		})
	})
}

// eachPageOf calls visit with the entries that name a player on some boards, a few at a time, until it fails.
func (f *Feature) eachPageOf(ctx context.Context, player string, boards rank.Patterns, visit func([]ID) error) error {
	for _, pattern := range boards {
		prefix := playerPrefix(player) + strings.TrimSuffix(pattern+"/", "*/")
		for rows, err := range f.shard.Pages(ctx, store.Query{Op: store.Range, Table: byPlayer, Key: byPlayerKey, ID: prefix, Limit: entriesAtOnce}) {
			var ids []ID
			for _, row := range rows {
				if strings.HasPrefix(row.ID, prefix) {
					ids = append(ids, parseID(path.Base(row.ID)))
				}
			}
			if len(ids) > 0 {
				err = visit(ids)
			}
			if err != nil {
				return err
			}
			if len(ids) < len(rows) {
				break
			}
		}
	}
	return nil
}
