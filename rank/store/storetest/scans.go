package storetest

import (
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank/store"
)

var scanCases = map[string]func(*fixture){
	"a scan meets each cell of any table once": func(f *fixture) {
		for _, table := range append(slices.Clone(orderings), profiles) {
			f.Empty(f.scan(table, func() {}))
			want := f.fill(table, "cell", 700)
			got := f.scan(table, func() {})
			slices.Sort(got)
			f.Equal(want, got, table.Name)
		}
	},
	"a scan misses no cell while the table grows": func(f *fixture) {
		want, step := f.fill(scores, "old", 300), 0
		f.Subset(f.scan(scores, func() {
			if step++; step < 10 {
				f.fill(scores, "new"+strconv.Itoa(step), 100)
			}
		}), want)
	},
}

// fill puts count cells in a table, and returns their IDs in order.
func (f *fixture) fill(table store.Table, prefix string, count int) (ids []string) {
	var cells []store.Cell
	for i := range count {
		ids = append(ids, prefix+"."+strconv.Itoa(i))
		cells = append(cells, row(table, ids[i], int64(i%7)))
	}
	f.put(cells...)
	slices.Sort(ids)
	return ids
}

// scan returns the IDs that a full scan finds, and calls between after each step.
func (f *fixture) scan(table store.Table, between func()) (ids []string) {
	for query := (store.Query{Op: store.Scan, Table: table, Limit: 40}); ; between() {
		answer := f.ask(query)
		for _, row := range answer.Rows {
			ids = append(ids, row.ID)
		}
		if query.ID = answer.Value; query.ID == "" {
			return ids
		}
	}
}
