package votes

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// An exportedVote is a vote that a player has cast.
type exportedVote struct {
	Item string    `json:"item"`
	At   time.Time `json:"at"`
}

// exportBy returns the votes that a player has cast, by item.
func (f *Feature) exportBy(ctx context.Context, b *rank.Board, voter string) (any, error) {
	found, prefix := make([][]exportedVote, b.Shards), Vote{Voter: voter}.id()
	err := rank.EachShard(b, func(number int) error {
		shard := f.host.Shard(b, number)
		for rows, err := range shard.Pages(ctx, store.Query{Op: store.Range, Table: byVoter, Key: voterKey(voter), ID: prefix, Limit: votesPerStep}) {
			var queries []store.Query
			for _, row := range rows {
				if item, isTheirs := strings.CutPrefix(row.ID, prefix); isTheirs {
					queries = append(queries, store.Query{Op: store.Get, Table: votersOf(item), ID: voter})
				}
			}
			if err != nil || queries == nil {
				return err
			}
			keys, err := shard.Read(ctx, queries...)
			for i, key := range keys {
				if key.Value != "" { // it may just have been taken back
					found[number] = append(found[number], exportedVote{parseVote(rows[i].ID).Item, dateOf(key.Value)})
				}
			}
			if err != nil || len(queries) < len(rows) {
				return err
			}
		}
		return nil
	})
	all := slices.Concat(found...)
	slices.SortFunc(all, func(v, w exportedVote) int { return strings.Compare(v.Item, w.Item) })
	return all, err
}

// exportFor returns how many votes an item has. Who cast them is the voters' data.
func (f *Feature) exportFor(ctx context.Context, b *rank.Board, item string) (any, error) {
	answers, err := f.host.Shard(b, b.ShardOf(item)).Read(ctx, store.Query{Op: store.Size, Table: votersOf(item)})
	if err != nil {
		return nil, err
	}
	return answers[0].Count, nil
}
