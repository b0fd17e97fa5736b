package votes

import (
	"strings"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// atOnce is how many votes one step of an erase removes.
const atOnce = 100

// Eraser removes the votes by and for a player. Theirs are taken back, except
// that a final result keeps the point without the id.
func Eraser(e *rank.Engine) rank.Eraser {
	return rank.Eraser{
		Before: func(b *board.Board, player string) (bool, error) {
			voted, err := forgetBy(e, b, player)
			if err != nil {
				return voted, err
			}
			votedFor, err := forgetFor(e, b, player)
			return voted || votedFor, err
		},
		With: forgetLatest,

		// The player's own votes are in their items' shards, where the last act cannot reach.
		After: func(b *board.Board, player string) error {
			_, err := forgetBy(e, b, player)
			return err
		},
	}
}

// forgetBy takes back a voter's votes, and reports whether there were any.
func forgetBy(e *rank.Engine, b *board.Board, voter string) (bool, error) {
	var found atomic.Bool
	theirs := Vote{Voter: voter}.id()
	err := batch.Each(b.Shards, func(shard int) error {
		some, err := drain(e, b, shard, store.Query{Table: byVoter, Key: voterKey(voter), ID: theirs}, func(row store.Row) *rank.PlayerOp {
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

// forgetFor removes an item's votes, and reports whether there were any.
func forgetFor(e *rank.Engine, b *board.Board, item string) (bool, error) {
	return drain(e, b, b.ShardOf(item), store.Query{Table: votersOf(item)}, func(row store.Row) *rank.PlayerOp {
		return &rank.PlayerOp{Player: item, Run: func(p *ledger.PlayerTx) error {
			Vote{Item: item, Voter: row.ID}.remove(p)
			return nil
		}}
	})
}

// drain removes rows a few at a time, until act has none for a row or they run out.
func drain(e *rank.Engine, b *board.Board, shard int, query store.Query, act func(store.Row) *rank.PlayerOp) (found bool, _ error) {
	query.Op, query.Limit = store.Range, atOnce
	for {
		answers, _, err := e.Batcher.ReadCurrent(b.Target(shard), query)
		if err != nil {
			return found, err
		}
		var acts []*rank.PlayerOp
		for _, row := range answers[0].Rows {
			if a := act(row); a != nil {
				acts, found = append(acts, a), true
			}
		}
		if err = e.DoAll(b, acts...); err != nil || len(acts) < atOnce {
			return found, err
		}
	}
}

// withdraw never fails, so that the voter's id always goes.
func (v Vote) withdraw(p *ledger.PlayerTx) error {
	if key := p.Get(votersOf(v.Item), v.Voter); key != "" && checkOpen(p, key) == nil {
		_ = refund(p, key) // refused only for a total at the very end of the range
	}
	v.remove(p)
	return nil
}

// forgetLatest removes the votes that an item has had since forgetFor. One that
// comes after the list is read changes the item's rows, so the act runs again.
func forgetLatest(p *ledger.PlayerTx) (found bool, err error) {
	voters := p.Ask(store.Query{Op: store.Range, Table: votersOf(p.ID), Limit: atOnce + 1}).Rows
	if len(voters) > atOnce {
		return false, rank.ErrPlayerChanged
	}
	for _, voter := range voters {
		Vote{Item: p.ID, Voter: voter.ID}.remove(p)
	}
	return len(voters) > 0, nil
}
