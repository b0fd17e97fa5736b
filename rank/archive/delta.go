package archive

import (
	"maps"
	"slices"

	"github.com/tidwall/btree"

	"github.com/rankcast/rankcast/rank/store"
)

// A delta is the net effect of a run of entries, by table name. It is a sink.
type delta map[string]*tableDelta

type tableDelta struct {
	table   store.Table
	dropped bool                      // before the values were put
	values  btree.Map[string, string] // by ID; empty to delete. Sorting at the end could not be paced.

	// These take the place of values. A fold can last minutes, and the collector
	// need not trace the changes that wait packed.
	next   []pair
	packed []page
}

func (d delta) Put(cell store.Cell) {
	t := d[cell.Table.Name]
	if t == nil {
		t = &tableDelta{}
		d[cell.Table.Name] = t
	}
	t.table = cell.Table
	t.values.Set(cell.ID, cell.Value)
}

func (d delta) Drop(name string) {
	d[name] = &tableDelta{table: store.Table{Name: name}, dropped: true}
}

// sorted returns the changes in the order in which pages are stored, in packs of about so many bytes.
func (d delta) sorted(packSize int) (tables []*tableDelta) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		t := d[name]
		pairs := make([]pair, 0, t.values.Len())
		t.values.Scan(func(id, value string) bool {
			pairs = append(pairs, pair{id, value})
			return true
		})
		t.values.Clear()
		t.packed = paginate(t.table, pairs, packSize)
		tables = append(tables, t)
	}
	return tables
}

// unpack makes the first packed changes the next.
func (t *tableDelta) unpack() (err error) {
	_, t.next, err = t.packed[0].decode(nil)
	t.packed = slices.Delete(t.packed, 0, 1)
	return err
}
