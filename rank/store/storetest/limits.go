package storetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// edgeCaseStrings is sorted by bytes, which differs from the order of every locale.
var edgeCaseStrings = []string{
	"\x00", "\x00\x00", "\x00a", "\n", " ", "%s", "(", "*", "+", "-", "0", "00", "1e3", ":", "B", "[",
	"a", "a\x00", "a\x00b", "a b", "ab", "a\xff", "{a}", "}", "\x80\xfe", "é", "名", "\xff", "\xff\x00", "\xff\xff",
}

var limitCases = map[string]func(*fixture){
	"plain keys are exact out to MaxPlain": func(f *fixture) {
		numbers := []int64{-store.MaxPlain, 1 - store.MaxPlain, -1e15 - 1, -1 << 32, -1, 0, 1, 1 << 32, 1e14 + 1, store.MaxPlain - 1, store.MaxPlain}
		for _, table := range orderings[:2] {
			var want []store.Row
			for i, n := range numbers {
				cell := row(table, fmt.Sprint(99-i), n)
				f.put(cell)
				want = append(want, store.Row{Key: cell.Value, ID: cell.ID})
			}
			f.requireOrder(table, want)
			f.True(f.commit(swap(row(table, "99", 1-store.MaxPlain), none(table, "99"))).Results[0].Refused)
		}
	},

	"keys may hold any bytes": func(f *fixture) {
		for _, table := range orderings[2:] {
			var want []store.Row
			for _, fill := range []string{"\x00", "\x7f", "\x80", "\xff"} {
				for _, last := range []string{"\x00", "\x01", "\xfe", "\xff"} {
					id := edgeCaseStrings[len(edgeCaseStrings)-1-len(want)]
					cell := store.Cell{Table: table, ID: id, Value: strings.Repeat(fill, int(table.KeyLen)-1) + last}
					f.put(cell)
					want = append(want, store.Row{Key: cell.Value, ID: id})
				}
			}
			f.requireOrder(table, want)
		}
	},

	"ids may hold any bytes and break ties by them": func(f *fixture) {
		for _, table := range orderings {
			for _, id := range slices.Backward(edgeCaseStrings) {
				f.put(row(table, id, 1), profile(id, id))
			}
			for i, id := range edgeCaseStrings {
				f.requireCells(row(table, id, 1), profile(id, id))
				f.Equal(nilIfEmpty(edgeCaseStrings[i+1:]), f.ids(store.Query{Op: store.Range, Table: table, Key: key(table, 1), ID: id, Limit: 99}))
				answer := f.ask(store.Query{Op: store.Around, Table: table, ID: id, Limit: 1, With: profiles.Name})
				f.Equal([]store.Row{{Key: key(table, 1), ID: id, Record: id}}, answer.Rows)
				f.Equal(i, answer.Count)
			}
		}
	},

	"table names may hold any bytes but 0xff": func(f *fixture) {
		names := slices.DeleteFunc(slices.Clone(edgeCaseStrings), func(name string) bool { return strings.Contains(name, "\xff") })
		var cells []store.Cell
		for i, name := range names {
			table := orderings[i%len(orderings)]
			table.Name = name
			cells = append(cells, row(table, "ann", int64(i)))
		}
		f.Len(f.put(cells...).Notice.Sizes, len(names))
		f.requireCells(cells...)
		f.Equal(names, f.ids(store.Query{Op: store.List, Limit: 99}))
	},

	"batches and pages may be large": func(f *fixture) {
		const size = 4500 // twice this is more than Lua can unpack
		for _, table := range orderings {
			var whole store.Change
			var want []store.Row
			for i := range size {
				id := fmt.Sprintf("p%04d", i)
				cell := row(table, id, int64(i/5))
				whole.Expect = append(whole.Expect, none(table, id))
				whole.Put = append(whole.Put, cell, profile(id, id+table.Name))
				want = append(want, store.Row{Key: cell.Value, ID: id, Record: id + table.Name})
			}
			f.Equal(size, f.commit(whole).Notice.Sizes[table.Name])
			f.Equal(want[2000:3000], f.ask(store.Query{Op: store.Range, Table: table, Offset: 2000, Limit: 1000, With: profiles.Name}).Rows)
			f.Equal(want[size-1001:], f.ask(store.Query{Op: store.Around, Table: table, ID: "p4400", Limit: 1001, With: profiles.Name}).Rows)

			var deletes []store.Change
			for _, r := range want[:1000] {
				deletes = append(deletes, swap(store.Cell{Table: table, ID: r.ID, Value: r.Key}, none(table, r.ID)))
			}
			f.Equal(size-1000, f.commit(deletes...).Notice.Sizes[table.Name])
		}
	},

	"a record may be large": func(f *fixture) {
		cell := profile("ann", strings.Repeat("\x00\xffé", 1<<16))
		f.put(cell)
		f.requireCells(cell)
	},
}

// requireOrder checks every way to find the rows, whose keys all differ.
func (f *fixture) requireOrder(table store.Table, rows []store.Row) {
	f.t.Helper()
	for i, r := range rows {
		f.requireCells(store.Cell{Table: table, ID: r.ID, Value: r.Key})
		f.Equal(store.Answer{Value: r.Key, Count: i, Ahead: i}, f.ask(store.Query{Op: store.Place, Table: table, ID: r.ID}))
		rest := store.Answer{Rows: rows[i:], Count: i, Ahead: i}
		f.Equal(rest, f.ask(store.Query{Op: store.Range, Table: table, Key: r.Key, Limit: len(rows)}))
		f.Equal(rest, f.ask(store.Query{Op: store.Range, Table: table, Skip: i, Limit: len(rows)}))
	}
}
