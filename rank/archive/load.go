package archive

import (
	"fmt"

	"github.com/rankcast/rankcast/rank/memstore"
	"github.com/rankcast/rankcast/rank/store"
)

// load plays the whole of a shard into a sink: its pages, then its journal.
func load(t txn, shard shardState, into sink) error {
	var pairs []pair
	size := 0
	err := t.pages(shard, func(p page) (err error) {
		var table store.Table
		table, pairs, err = p.decode(pairs[:0])
		for _, cell := range pairs {
			into.Put(store.Cell{Table: table, ID: cell.id, Value: cell.value})
		}
		size += len(p.cells)
		return err
	})
	if err != nil {
		return err
	}
	if size != shard.pageBytes {
		return errDamaged
	}
	return t.entries(shard, shard.folded, func(e entry) error { return e.effect.play(into) })
}

// restore returns an in-memory store that holds the shards.
func restore(t txn, shards []shardState) (*memstore.Store, error) {
	memory := memstore.New()
	for _, shard := range shards {
		var draft memstore.Draft
		if err := load(t, shard, &draft); err != nil {
			return nil, fmt.Errorf("shard %s: %w", shard.name, err)
		}
		memory.Restore(shard.name, shard.head, &draft)
	}
	return memory, nil
}
