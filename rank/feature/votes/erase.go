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

// Eraser removes the votes by and for a player. Theirs are taken back, except
// that a final result keeps the point without the id.
func Eraser(h *rank.Host) rank.Eraser {
	return rank.Eraser{
		Before: func(ctx context.Context, b *rank.Board, player string) (bool, error) {
			voted, err := eraseBy(ctx, h, b, player)
			if err != nil {
				return voted, err
			}
			votedFor, err := eraseFor(ctx, h, b, player)
			return voted || votedFor, err
		},
		With: eraseLatest,

		// The player's own votes are in their items' shards, where the last act cannot reach.
		After: func(ctx context.Context, b *rank.Board, player string) error {
			_, err := eraseBy(ctx, h, b, player)
			return err
		},
	}
}

// eraseBy takes back a voter's votes, and reports whether there were any.
func eraseBy(ctx context.Context, h *rank.Host, b *rank.Board, voter string) (bool, error) {
	var found atomic.Bool
	theirs := Vote{Voter: voter}.id()
	err := rank.EachShard(b, func(shard int) error {
		some, err := drain(ctx, h, b, shard, store.Query{Table: byVoter, Key: voterKey(voter), ID: theirs}, func(row store.Row) *rank.PlayerOp {
			if item, ok := strings.CutPrefix(row.ID, theirs); ok {
				return &rank.PlayerOp{Player: item, Run: Vote{Item: item, Voter: voter}.withdraw}
			}
			return nil
		})
		found.CompareAndSwap(false, some)
		return err
	})
	return found.Load(), err
}

// eraseFor removes an item's votes, and reports whether there were any.
func eraseFor(ctx context.Context, h *rank.Host, b *rank.Board, item string) (bool, error) {
	return drain(ctx, h, b, b.ShardOf(item), store.Query{Table: votersOf(item)}, func(row store.Row) *rank.PlayerOp {
		return &rank.PlayerOp{Player: item, Run: func(p *rank.PlayerTx) error {
			Vote{Item: item, Voter: row.ID}.remove(p)
			return nil
		}}
	})
}

// drain removes rows a few at a time, until act has none for a row or they run out.
func drain(ctx context.Context, h *rank.Host, b *rank.Board, shard int, query store.Query, act func(store.Row) *rank.PlayerOp) (found bool, _ error) {
	query.Op, query.Limit = store.Range, votesPerStep
	for {
		answers, err := h.Shard(b, shard).Read(ctx, query)
		if err != nil {
			return found, err
		}
		var acts []*rank.PlayerOp
		for _, row := range answers[0].Rows {
			if a := act(row); a != nil {
				acts, found = append(acts, a), true
			}
		}
		if err = h.DoAll(ctx, b, acts...); err != nil || len(acts) < votesPerStep {
			return found, err
		}
	}
}

// withdraw never fails, so that the voter's id always goes.
func (v Vote) withdraw(p *rank.PlayerTx) error {
	if key := p.Get(votersOf(v.Item), v.Voter); key != "" && checkOpen(p, key) == nil {
		_ = refund(p, key) // refused only for a total at the very end of the range
	}
	v.remove(p)
	return nil
}

// eraseLatest removes the votes that an item has had since eraseFor. One that
// comes after the list is read changes the item's rows, so the act runs again.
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
