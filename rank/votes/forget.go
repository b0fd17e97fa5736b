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

// atOnce is how many votes one step of Forget removes.
const atOnce = 100

// Forget removes the votes by and for a player who is about to be erased, a few
// at a time, and reports whether there were any. Theirs are taken back, except
// that a final result keeps the point without the id. If it fails, calling it
// again finishes the work.
func Forget(e *rank.Engine, b *board.Board, player string) (bool, error) {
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
			if err = e.Act(b, acts...); err != nil || len(acts) < atOnce {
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
