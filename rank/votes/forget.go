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
		Before: func(b *board.Board, player string) (bool, error) { return forget(e, b, player) },
		With:   forgetLatest,
	}
}

// forget removes them a few at a time, and reports whether there were any.
func forget(e *rank.Engine, b *board.Board, player string) (bool, error) {
	var found atomic.Bool
	drain := func(shard int, query store.Query, act func(store.Row) *rank.Act) error {
		query.Op, query.Limit = store.Range, atOnce
		for {
			answers, _, err := e.Merger.Read(b.Target(shard), query)
			if err != nil {
				return err
			}
			var acts []*rank.Act
			for _, row := range answers[0].Rows {
				if a := act(row); a != nil {
					acts = append(acts, a)
					found.Store(true)
				}
			}
			if err = e.DoAll(b, acts...); err != nil || len(acts) < atOnce {
				return err
			}
		}
	}

	theirs := Vote{Voter: player}.id()
	err := batch.Each(b.Shards, func(shard int) error {
		return drain(shard, store.Query{Table: byVoter, Key: voterKey(player), ID: theirs}, func(row store.Row) *rank.Act {
			if item, ok := strings.CutPrefix(row.ID, theirs); ok {
				return &rank.Act{Player: item, Run: Vote{Item: item, Voter: player}.withdraw}
			}
			return nil
		})
	})
	if err == nil {
		err = drain(b.ShardOf(player), store.Query{Table: votersOf(player)}, func(row store.Row) *rank.Act {
			return &rank.Act{Player: player, Run: func(p *ledger.Player) error {
				Vote{Item: player, Voter: row.ID}.remove(p)
				return nil
			}}
		})
	}
	return found.Load(), err
}

// withdraw never fails, so that the voter's id always goes.
func (v Vote) withdraw(p *ledger.Player) error {
	if key := p.Get(votersOf(v.Item), v.Voter); key != "" && checkOpen(p, key) == nil {
		_ = refund(p, key) // refused only for a total at the very end of the range
	}
	v.remove(p)
	return nil
}

// forgetLatest removes the votes that an item has had since forget. One that
// comes after the list is read changes the item's rows, so the act runs again.
func forgetLatest(p *ledger.Player) (found bool, err error) {
	voters := p.Ask(store.Query{Op: store.Range, Table: votersOf(p.ID), Limit: atOnce + 1}).Rows
	if len(voters) > atOnce {
		return false, rank.ErrDisturbed
	}
	for _, voter := range voters {
		Vote{Item: p.ID, Voter: voter.ID}.remove(p)
	}
	return len(voters) > 0, nil
}
