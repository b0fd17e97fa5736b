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
	sorted  []pair                    // takes the place of values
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

// sorted returns the changes in the order in which pages are stored.
func (d delta) sorted() (tables []*tableDelta) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		t := d[name]
		t.sorted = make([]pair, 0, t.values.Len())
		t.values.Scan(func(id, value string) bool {
			t.sorted = append(t.sorted, pair{id, value})
			return true
		})
		t.values.Clear()
		tables = append(tables, t)
	}
	return tables
}
