package sqlstore

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// DumpParts implements [store.Origin]. The parts come from the index unchecked, so a copy needs a Read to confirm it.
func (s *Store) DumpParts(ctx context.Context, shard store.Shard, visit func(store.Part) error) error {
	return s.index.DumpParts(ctx, shard, visit)
}

// DumpJournal is like DumpParts, for a caller who cannot reach the index. All the parts have the same head.
func (s *Store) DumpJournal(ctx context.Context, shard store.Shard, visit func(store.Part) error) error {
	return s.db.read(ctx, func(t *Tx) error {
		state, err := t.shard(shard)
		if err != nil {
			return err
		}
		changes := changeList{{}}
		flush := func(int) error {
			for _, change := range changes {
				if err := visit(store.Part{Head: state.head, Change: change}); err != nil {
					return err
				}
			}
			changes = changeList{{}}
			return nil
		}
		if err := flush(0); err != nil || state.id == 0 {
			return err
		}
		return load(t, state, &changes, flush)
	})
}

// A changeList is a sink that is never empty. A change drops tables after its puts, so each drop ends one.
type changeList []store.Change

func (l *changeList) Put(cell store.Cell) {
	last := &(*l)[len(*l)-1]
	last.Put = append(last.Put, cell)
}

func (l *changeList) Drop(table string) {
	(*l)[len(*l)-1].Drop = []string{table}
	*l = append(*l, store.Change{})
}
