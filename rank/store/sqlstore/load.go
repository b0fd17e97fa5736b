package sqlstore

import (
	"fmt"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// load sends a whole shard to a sink: its pages, and then its entries. It calls progress with the size
// of each, and stops if that fails.
func load(t *Tx, shard shardRow, into sink, progress func(bytes int) error) error {
	var pairs []pair
	err := t.pages(shard, func(p page) (err error) {
		var table store.Table
		if table, pairs, err = p.decode(pairs[:0]); err != nil {
			return err
		}
		for _, cell := range pairs {
			into.Put(store.Cell{Table: table, ID: cell.id, Value: cell.value})
		}
		return progress(len(p.cells))
	})
	if err != nil {
		return err
	}
	return t.entries(shard, shard.checkpointed, func(e entry) error {
		if err := e.effect.replay(into); err != nil {
			return err
		}
		return progress(e.size())
	})
}

// restore returns an in-memory store that holds the shards.
func restore(t *Tx, shards []shardRow) (*memstore.Store, error) {
	memory := memstore.New()
	for _, shard := range shards {
		var draft memstore.Draft
		if err := load(t, shard, &draft, func(int) error { return nil }); err != nil {
			return nil, fmt.Errorf("shard %s: %w", shard.name, err)
		}
		memory.Restore(shard.name, shard.head, &draft)
	}
	return memory, nil
}
