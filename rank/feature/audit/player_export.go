package audit

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// exportPlayer returns the entries of a board that name a player, oldest first.
func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	var all []ID
	err := f.eachPageOf(ctx, player, rank.Patterns{b.Name}, func(ids []ID) error {
		all = append(all, ids...)
		return nil
	})
	if err != nil || all == nil {
		return nil, err
	}
	slices.Sort(all)
	queries := make([]store.Query, len(all))
	for i, id := range all {
		queries[i] = store.Query{Op: store.Get, Table: entries, ID: id.String()}
	}
	answers, err := f.shard.Read(ctx, queries...)
	var found []Entry
	for _, answer := range answers {
		if answer.Value != "" { // it may just have expired
			found = append(found, decode(answer.Value))
		}
	}
	return found, err
}
