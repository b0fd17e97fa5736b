package memstore

import "github.com/rankcast/rankcast/rank/store"

// A Draft collects the cells of a shard for [Store.Restore], which indexes them in bulk. The zero value is empty.
type Draft struct {
	tables map[string]*table
}

// Put sets a cell, or deletes it if its Value is empty. The last Put to a table sets its Kind, KeyLen and Ties.
func (d *Draft) Put(cell store.Cell) {
	t := d.tables[cell.Table.Name]
	if t == nil {
		if d.tables == nil {
			d.tables = map[string]*table{}
		}
		t = newTable(cell.Table)
		d.tables[t.Name] = t
	}
	cell.Table.Name = t.Name
	t.Table = cell.Table
	t.cells.put(cell.ID, cell.Value, nil)
}

// Drop empties a table.
func (d *Draft) Drop(name string) { delete(d.tables, name) }

// Restore replaces a shard with a draft, which it leaves empty, and puts the
// shard at the given head. It publishes no notice.
func (s *Store) Restore(name store.Shard, head store.Head, draft *Draft) {
	restored := state{head: head}
	for _, t := range draft.tables {
		if t.cells.count > 0 {
			t.buildIndexes()
			restored.tables.Set(t.Name, t)
		}
	}
	draft.tables = nil

	sh := s.lock(name)
	defer s.unlock(sh)
	sh.state = restored
}

// buildIndexes builds the indexes of a table that has only cells.
func (t *table) buildIndexes() {
	if t.Kind == store.Records {
		return
	}
	all := make([]item, 0, t.cells.count)
	for c := range t.cells.all() {
		all = append(all, newItem(c.text))
	}
	t.rows.fill(all)

	if t.Ties == store.Dense {
		for i := range all {
			all[i] = newItem(all[i].text[:t.keyLen()])
		}
		t.keys.fill(all)
	}
}
