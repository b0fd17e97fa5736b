package votes

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// votesPerStep is how many votes one step of an erase removes.
const votesPerStep = 100

// eraser removes the votes by and for a player. The player's own votes are taken back,
// except that a final result keeps the point and loses only the voter's id.
func (f *Feature) eraser() rank.Eraser {
	return rank.Eraser{
		Before: func(ctx context.Context, b *rank.Board, player string) (bool, error) {
			voted, err := f.eraseBy(ctx, b, player)
			if err != nil {
				return voted, err
			}
			votedFor, err := f.eraseFor(ctx, b, player)
			return voted || votedFor, err
		},
		With: eraseLatest,

		// Votes that the player cast during the erase are in their items' shards, which the last op cannot change.
		After: func(ctx context.Context, b *rank.Board, player string) error {
			_, err := f.eraseBy(ctx, b, player)
			return err
		},
	}
}

// eraseBy takes back a voter's votes, and reports whether there were any.
func (f *Feature) eraseBy(ctx context.Context, b *rank.Board, voter string) (bool, error) {
	var found atomic.Bool
	prefix := Vote{Voter: voter}.id()
	query := store.Query{Table: byVoter, Key: voterKey(voter), ID: prefix}
	err := rank.EachShard(b, func(shard int) error {
		return f.eraseRows(ctx, b, shard, query, func(row store.Row) *rank.PlayerOp {
			item, ok := strings.CutPrefix(row.ID, prefix)
			if !ok {
				return nil
			}
			found.Store(true)
			return &rank.PlayerOp{Player: item, Run: Vote{Item: item, Voter: voter}.withdraw}
		})
	})
	return found.Load(), err
}

// eraseFor removes an item's votes, and reports whether there were any.
func (f *Feature) eraseFor(ctx context.Context, b *rank.Board, item string) (found bool, err error) {
	err = f.eraseRows(ctx, b, b.ShardOf(item), store.Query{Table: votersOf(item)}, func(row store.Row) *rank.PlayerOp {
		found = true
		return &rank.PlayerOp{Player: item, Run: func(p *rank.PlayerTx) error {
			Vote{Item: item, Voter: row.ID}.remove(p)
			return nil
		}}
	})
	return found, err
}

// eraseRows runs the op that opFor returns for each row, a page at a time. It stops at the first page with a row that has none.
func (f *Feature) eraseRows(ctx context.Context, b *rank.Board, shard int, query store.Query, opFor func(store.Row) *rank.PlayerOp) error {
	query.Op, query.Limit = store.Range, votesPerStep
	for rows, err := range f.host.Shard(b, shard).Pages(ctx, query) {
		if err != nil {
			return err
		}
		var ops []*rank.PlayerOp
		for _, row := range rows {
			if op := opFor(row); op != nil {
				ops = append(ops, op)
			}
		}
		if err = f.host.DoAll(ctx, b, ops...); err != nil || len(ops) < len(rows) {
			return err
		}
	}
	return nil
}

// withdraw removes a vote, and its point if that may still change. It never fails, so the voter's id is always erased.
func (v Vote) withdraw(p *rank.PlayerTx) error {
	key := p.Get(votersOf(v.Item), v.Voter)
	if team := v.remove(p); key != "" && checkOpen(p, key) == nil {
		_ = refund(p, key, team) // fails only if the total would go out of range
	}
	return nil
}

// eraseLatest removes the votes that an item has received since eraseFor. A vote that arrives
// after this reads the voters also changes the item's rows, which makes the op run again.
func eraseLatest(p *rank.PlayerTx) (found bool, err error) {
	voters := p.Ask(store.Query{Op: store.Range, Table: votersOf(p.ID), Limit: votesPerStep + 1}).Rows
	if len(voters) > votesPerStep {
		return false, rank.ErrPlayerChanged
	}
	for _, voter := range voters {
		Vote{Item: p.ID, Voter: voter.ID}.remove(p)
	}
	return len(voters) > 0, nil
}
