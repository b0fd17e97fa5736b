package archive

import (
	"maps"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// A delta is the net effect of a run of entries, by table name. It is a sink.
type delta map[string]*tableDelta

type tableDelta struct {
	table   store.Table
	dropped bool              // before the values were put
	values  map[string]string // by ID; empty to delete
	sorted  []pair            // takes the place of values
}

func (d delta) Put(cell store.Cell) {
	t := d[cell.Table.Name]
	if t == nil {
		t = &tableDelta{values: map[string]string{}}
		d[cell.Table.Name] = t
	}
	t.table = cell.Table
	t.values[cell.ID] = cell.Value
}

func (d delta) Drop(name string) {
	d[name] = &tableDelta{table: store.Table{Name: name}, dropped: true, values: map[string]string{}}
}

// sorted returns the changes in the order in which pages are stored.
func (d delta) sorted() (tables []*tableDelta) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		d[name].sort()
		tables = append(tables, d[name])
	}
	return tables
}

func (t *tableDelta) sort() {
	pairs := make([]pair, 0, len(t.values))
	for id, value := range t.values {
		pairs = append(pairs, pair{id, value})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(a.id, b.id) })
	t.values, t.sorted = nil, pairs
}
