package sqlstore

import (
	"bytes"
	"maps"
	"slices"

	"github.com/tidwall/btree"

	"github.com/rankcast/rankcast/rank/store"
)

// blockSize is the length past which a block of changes takes no more, so that none is slow to grow.
const blockSize = 32 << 10

// A delta is the net effect of a run of entries, by table name. It is a sink.
type delta map[string]*tableDelta

// A tableDelta has no pointer for each change: a fold can hold millions of those
// for minutes, and reads would wait while the collector traced them.
type tableDelta struct {
	table   store.Table
	dropped bool                    // before the changes were put
	blocks  [][]byte                // each ID and then its value, which is empty to delete
	changes *btree.BTreeG[blockRef] // by ID. Sorting at the end could not be paced.
}

// A blockRef is where a change is.
type blockRef struct{ block, from, valueFrom, to uint32 }

func newTableDelta(table store.Table, dropped bool) *tableDelta {
	t := &tableDelta{table: table, dropped: dropped}
	t.changes = btree.NewBTreeGOptions(func(a, b blockRef) bool { return bytes.Compare(t.id(a), t.id(b)) < 0 }, btree.Options{NoLocks: true})
	return t
}

func (d delta) Put(cell store.Cell) {
	t := d[cell.Table.Name]
	if t == nil {
		t = newTableDelta(cell.Table, false)
		d[cell.Table.Name] = t
	}
	t.table = cell.Table

	last := len(t.blocks) - 1
	if last < 0 || len(t.blocks[last]) >= blockSize {
		t.blocks, last = append(t.blocks, nil), last+1
	}
	from := len(t.blocks[last])
	t.blocks[last] = append(append(t.blocks[last], cell.ID...), cell.Value...)
	t.changes.Set(blockRef{uint32(last), uint32(from), uint32(from + len(cell.ID)), uint32(len(t.blocks[last]))})
}

func (d delta) Drop(name string) { d[name] = newTableDelta(store.Table{Name: name}, true) }

// sorted returns the tables in the order in which pages are stored.
func (d delta) sorted() (tables []*tableDelta) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		tables = append(tables, d[name])
	}
	return tables
}

func (t *tableDelta) id(r blockRef) []byte { return t.blocks[r.block][r.from:r.valueFrom] }

// firstID is that of the next change to be taken. There must be one.
func (t *tableDelta) firstID() string {
	r, _ := t.changes.Min()
	return string(t.id(r))
}

// take moves the first changes to pairs, until they come to size, and none past lastID unless that is empty.
func (t *tableDelta) take(pairs []pair, size int, lastID string) []pair {
	for size > 0 {
		r, found := t.changes.Min()
		if !found || lastID != "" && string(t.id(r)) > lastID {
			break
		}
		t.changes.PopMin()
		text, idLen := string(t.blocks[r.block][r.from:r.to]), r.valueFrom-r.from
		p := pair{text[:idLen], text[idLen:]}
		pairs, size = append(pairs, p), size-p.size()
	}
	return pairs
}
