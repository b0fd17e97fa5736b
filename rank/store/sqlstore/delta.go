package sqlstore

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/tidwall/btree"

	"github.com/rankcast/rankcast/rank/store"
)

// blockSize limits a block of changes, so that growing one never copies much.
const blockSize = 32 << 10

// A delta is the net effect of consecutive entries, by table name. It is a sink.
type delta map[string]*tableDelta

// A tableDelta packs its changes into blocks. A checkpoint can hold millions for minutes, and with a
// pointer for each, the garbage collector would slow reads down.
type tableDelta struct {
	table   store.Table
	dropped bool                    // the table was dropped before these changes
	blocks  [][]byte                // each ID and then its value, which is empty to delete
	changes *btree.BTreeG[blockRef] // kept sorted by ID, because one large sort could not pause
}

// A blockRef locates a change in the blocks.
type blockRef struct {
	// These are the ID's first 16 bytes, so that most comparisons need not read a block. Eight are too few for IDs like player-1234.
	high, low uint64

	block, from, valueFrom, to uint32
}

func newTableDelta(table store.Table, dropped bool) *tableDelta {
	t := &tableDelta{table: table, dropped: dropped}
	t.changes = btree.NewBTreeGOptions(t.less, btree.Options{NoLocks: true})
	return t
}

func (t *tableDelta) less(a, b blockRef) bool {
	switch {
	case a.high != b.high:
		return a.high < b.high
	case a.low != b.low:
		return a.low < b.low
	}
	return bytes.Compare(t.id(a), t.id(b)) < 0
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
	var prefix [16]byte
	copy(prefix[:], cell.ID)
	high, low := binary.BigEndian.Uint64(prefix[:]), binary.BigEndian.Uint64(prefix[8:])
	t.changes.Set(blockRef{high, low, uint32(last), uint32(from), uint32(from + len(cell.ID)), uint32(len(t.blocks[last]))})
}

func (d delta) Drop(name string) { d[name] = newTableDelta(store.Table{Name: name}, true) }

// sorted returns the tables in the order in which pages are stored.
func (d delta) sorted() []*tableDelta {
	return slices.SortedFunc(maps.Values(d), func(a, b *tableDelta) int { return cmp.Compare(a.table.Name, b.table.Name) })
}

func (t *tableDelta) id(r blockRef) []byte { return t.blocks[r.block][r.from:r.valueFrom] }

// firstID returns the lowest ID that has a change. There must be one.
func (t *tableDelta) firstID() string {
	r, _ := t.changes.Min()
	return string(t.id(r))
}

// take removes about size bytes of the first changes, and appends them to pairs. It stops after
// lastID, unless that is empty.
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
