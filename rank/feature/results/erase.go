package results

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// erase takes a player's id out of every set in their own shard and in the first, and deletes their claims and timelines.
// It leaves the heads in their own shard to the erase's last op, as a score may add to those until then.
func (f *Feature) erase(ctx context.Context, b *rank.Board, player string) (found bool, _ error) {
	for _, number := range slices.Compact([]int{0, b.ShardOf(player)}) {
		shard := f.host.Shard(b, number)
		for tables, err := range shard.Pages(ctx, store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: tablesAtOnce}) {
			if err != nil {
				return found, err
			}
			var ops []*rank.Op
			erased := make([]bool, len(tables))
			for i, table := range tables {
				switch set, role := parseTable(b, table.ID); role {
				case timelineRole:
					ops = append(ops, &rank.Op{Cells: 1, Run: func(tx *rank.Tx) error {
						tx.Put(store.Table{Name: table.ID}, player, "")
						return nil
					}})
				case indexRole:
					ops = append(ops, &rank.Op{Cells: 8, Run: func(tx *rank.Tx) error {
						erased[i] = eraseFrom(f.host.OpenPlayer(tx, b, player, f.host.Now()), set, table.ID)
						return nil
					}})
				}
			}
			if number != b.ShardOf(player) {
				ops = append(ops, &rank.Op{Cells: 2 * len(b.Windows), Run: func(tx *rank.Tx) error {
					eraseTimelines(tx, b, player)
					return nil
				}})
			}
			if err = shard.Write(ctx, ops...); err != nil {
				return found, err
			}
			found = found || slices.Contains(erased, true)
		}
	}
	return found, nil
}

// eraseFrom leaves the player in a group of an open period for as long as they have a row there.
func eraseFrom(p *rank.PlayerTx, set Set, index string) bool {
	id := p.Get(store.Table{Name: index}, p.ID)
	if id == "" || set.Window != nil && set.Period >= p.FinalBefore(set.Window) && p.Row(set.Slot) != "" {
		return false
	}
	p.Put(store.Table{Name: index}, p.ID, "")
	p.Put(sibling(index, claimsRole), p.ID, "")
	blocks := sibling(index, blocksRole)
	block := ParseBlock(p.Get(blocks, id))
	if i := block.Find(p.ID); i >= 0 {
		block.Rows[i].ID = ""
		p.Put(blocks, id, block.Record())
	}
	return true
}
