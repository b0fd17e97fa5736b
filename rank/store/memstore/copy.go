package memstore

import "github.com/rankcast/rankcast/rank/store"

var _ store.Copier = (*Store)(nil)

// Copy implements [store.Copier]. The copy is the shard itself, so it is never behind.
func (s *Store) Copy(name store.Shard) store.Copy { return s.find(name) }

// Read implements [store.Copy].
func (sh *shard) Read(queries []store.Query) ([]store.Answer, store.Head) {
	sh.mu.RLock()
	defer sh.mu.RUnlock()
	return sh.answers(queries), sh.head
}

// Get implements [store.Copy].
func (sh *shard) Get(table, id string) (string, store.Position) {
	sh.mu.RLock()
	defer sh.mu.RUnlock()
	return sh.table(table).get(id), sh.head.Position
}

// Contended implements [store.Copy]. A refused batch costs too little here to be worth avoiding.
func (sh *shard) Contended() bool { return false }

// Tables are the tables of one shard, for a caller who keeps a copy of another store's. They have no
// head and no lock: Apply must not overlap another call. The zero value is empty.
type Tables struct {
	state state
	bytes int
}

// Apply applies the Put and the Drop of a change.
func (ts *Tables) Apply(change *store.Change) {
	for _, cell := range change.Put {
		t := ts.state.tableForWrite(cell.Table)
		ts.bytes -= t.bytes()
		t.put(cell.ID, cell.Value)
		if ts.bytes += t.bytes(); t.cells.count == 0 {
			ts.state.tables.Delete(t.Name)
		}
	}
	for _, name := range change.Drop {
		ts.bytes -= ts.state.table(name).bytes()
		ts.state.tables.Delete(name)
	}
}

// Answer answers queries.
func (ts *Tables) Answer(queries []store.Query) []store.Answer { return ts.state.answers(queries) }

// Get returns the value of a cell.
func (ts *Tables) Get(table, id string) string { return ts.state.table(table).get(id) }

// Bytes estimates the memory that the tables take.
func (ts *Tables) Bytes() int { return ts.bytes }

// bytes estimates the memory of a table, with the spare capacity of its slices. An empty table is about to be removed.
func (t *table) bytes() int {
	const tableOverhead, bucketOverhead, itemOverhead = 300, 32, 16
	if t.cells.count == 0 {
		return 0
	}
	indexed := t.keys.size() * (itemOverhead + t.keyLen())
	if t.Kind != store.Records {
		indexed += t.cells.totalBytes + itemOverhead*t.cells.count
	}
	return tableOverhead + len(t.Name) + bucketOverhead*t.cells.buckets + t.cells.totalBytes*9/8 + indexed*4/3
}
