package redisstore

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// A part of a dump has at most about so many cells and bytes, which is a millisecond's work. The size
// of a table's cells is not known at first, so its first part is smaller.
const (
	partCells      = 250
	partBytes      = 128 << 10
	firstPartCells = 16
)

var _ store.Origin = (*Store)(nil)

// Dump implements [store.Index].
func (s *Store) Dump(ctx context.Context, shard store.Shard, put func(store.Cell) error) error {
	return s.DumpParts(ctx, shard, func(part store.Part) error {
		for _, cell := range part.Change.Put {
			if err := put(cell); err != nil {
				return err
			}
		}
		return nil
	})
}

// DumpParts implements [store.Origin].
func (s *Store) DumpParts(ctx context.Context, shard store.Shard, visit func(store.Part) error) error {
	for list := []store.Query{{Op: store.List, Limit: tableChunk}}; ; {
		answers, head, err := s.Read(ctx, shard, list)
		if err == nil {
			err = visit(store.Part{Head: head})
		}
		if err != nil {
			return err
		}
		for _, table := range answers[0].Rows {
			if err := s.dumpTable(ctx, s.keys.of(shard), table.ID, visit); err != nil {
				return err
			}
			list[0].ID = table.ID
		}
		if len(answers[0].Rows) < tableChunk {
			return nil
		}
	}
}

func (s *Store) dumpTable(ctx context.Context, shard shardKeys, name string, visit func(store.Part) error) error {
	keys := shard.appendTable([]string{shard.state()}, tableWithAllKeys(name))
	for cursor, count, read := "0", firstPartCells, 0; ; {
		r, err := s.read(ctx, dumpScript, keys, cursor, count)
		if err != nil {
			return err
		}
		count = max(1, min(4*count, partCells, count*partBytes/(len(r.rest)+1)))

		part, table := store.Part{Head: r.head()}, r.tableNamed(name)
		size := r.int()
		cursor = r.string()
		part.Change.Put = r.cells(table)
		if r.err != nil {
			return r.err
		}
		read += len(part.Change.Put)
		if part.Left = max(0, size-read); cursor == "0" {
			part.Sizes = map[string]int{name: size}
		}
		if err := visit(part); err != nil || cursor == "0" {
			return err
		}
	}
}

// tableNamed infers the kind of a table from which of its keys exist.
func (r *reader) tableNamed(name string) store.Table {
	table, hasRows, hasHash := store.Table{Name: name}, r.bool(), r.bool()
	if hasRows && hasHash {
		table.Kind = store.Keyed
	} else if hasRows {
		table.Kind = store.Plain
	}
	if r.bool() {
		table.Ties = store.Dense
	}
	return table
}

// cells decodes the reply to a scan.
func (r *reader) cells(table store.Table) []store.Cell {
	cells := make([]store.Cell, r.array()/2)
	for i := range cells {
		if cells[i] = (store.Cell{Table: table, ID: r.string(), Value: r.value(table.Kind)}); table.Kind == store.Keyed {
			cells[i].Table.KeyLen = uint8(len(cells[i].Value))
		}
	}
	return cells
}
