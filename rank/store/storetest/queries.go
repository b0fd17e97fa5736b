package storetest

import (
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// putSevenRows fills a table with a1, b2, c2, d2, e5, f5 and g7, and returns the
// places ahead of each.
func (f *fixture) putSevenRows(table store.Table) []int {
	f.t.Helper()
	f.put(row(table, "g", 7), row(table, "d", 2), row(table, "a", 1), row(table, "f", 5),
		row(table, "b", 2), row(table, "e", 5), row(table, "c", 2))
	return map[store.Ties][]int{
		store.Shared: {0, 1, 1, 1, 4, 4, 6},
		store.Dense:  {0, 1, 1, 1, 2, 2, 3},
		store.Unique: {0, 1, 2, 3, 4, 5, 6},
	}[table.Ties]
}

// requirePage checks a page of the table that putSevenRows made.
func (f *fixture) requirePage(want string, ahead []int, query store.Query) {
	f.t.Helper()
	f.Equal(want, strings.Join(f.ids(query), ""), "%+v", query)
	answer := f.ask(query)
	if want == "" {
		f.Zero(answer, "%+v", query)
		return
	}
	before := int(want[0] - 'a')
	f.Equal(before, answer.Count, "%+v", query)
	f.Equal(ahead[before], answer.Ahead, "%+v", query)
}

var queryCases = map[string]func(*fixture){
	"Place counts as the ties say": func(f *fixture) {
		for _, table := range orderings {
			ahead := f.putSevenRows(table)
			smaller := []int{0, 1, 1, 1, 4, 4, 6}
			if table.Ties == store.Unique {
				smaller = ahead
			}
			for i, n := range []int64{1, 2, 2, 2, 5, 5, 7} {
				query := store.Query{Op: store.Place, Table: table, ID: "abcdefg"[i : i+1]}
				f.Equal(store.Answer{Value: key(table, n), Ahead: ahead[i], Count: smaller[i]}, f.ask(query), "%+v", query)
			}
			f.Zero(f.ask(store.Query{Op: store.Place, Table: table, ID: "nobody"}))
		}
	},

	"Place with a key answers for a row that need not be there": func(f *fixture) {
		for _, table := range orderings {
			query := store.Query{Op: store.Place, Table: table, ID: "ee", Key: key(table, 5)}
			f.Equal(store.Answer{Value: query.Key}, f.ask(query))

			f.putSevenRows(table)
			f.Equal(map[store.Ties]store.Answer{
				store.Shared: {Value: query.Key, Ahead: 4, Count: 4},
				store.Dense:  {Value: query.Key, Ahead: 2, Count: 4},
				store.Unique: {Value: query.Key, Ahead: 5, Count: 5},
			}[table.Ties], f.ask(query), table.Name)

			query.ID, query.Key = "a", key(table, 9)
			f.Equal(7, f.ask(query).Count, table.Name)
		}
	},

	"a dense place goes with the last row that has its key": func(f *fixture) {
		for _, table := range []store.Table{orderings[1], orderings[3]} {
			f.putSevenRows(table)
			last := store.Query{Op: store.Place, Table: table, ID: "g"}
			f.put(none(table, "e"))
			f.Equal(3, f.ask(last).Ahead)
			f.put(row(table, "f", 2))
			f.Equal(2, f.ask(last).Ahead)
		}
	},

	"Range pages by offset and from a row or key": func(f *fixture) {
		for _, table := range orderings {
			ahead := f.putSevenRows(table)
			for want, query := range map[string]store.Query{
				"abcdefg": {Limit: 100},
				"cde":     {Offset: 2, Limit: 3},
				"":        {Offset: 7, Limit: 3},
				"bc":      {Key: key(table, 2), Limit: 2},
				"de":      {Key: key(table, 2), ID: "c", Limit: 2},
				"cd":      {Key: key(table, 2), ID: "bb", Limit: 2},
				"fg":      {Key: key(table, 3), ID: "z", Offset: 1, Limit: 5},
			} {
				query.Op, query.Table = store.Range, table
				f.requirePage(want, ahead, query)
			}
			f.requirePage("", ahead, store.Query{Op: store.Range, Table: table})
		}
	},

	"Range skips places and never splits a tie": func(f *fixture) {
		for _, table := range orderings {
			ahead := f.putSevenRows(table)
			for skip, want := range map[store.Ties][]string{
				store.Shared: {"ab", "bc", "ef", "ef", "ef", "g", "g", "", ""},
				store.Dense:  {"ab", "bc", "ef", "g", "", ""},
				store.Unique: {"ab", "bc", "cd", "de", "ef", "fg", "g", "", ""},
			}[table.Ties] {
				f.requirePage(want, ahead, store.Query{Op: store.Range, Table: table, Skip: skip, Limit: 2})
			}
			f.requirePage("fg", ahead, store.Query{Op: store.Range, Table: table, Skip: 1, Key: key(table, 5), Offset: 1, Limit: 2})
		}
	},

	"Around keeps its size at either end": func(f *fixture) {
		for _, table := range orderings {
			ahead := f.putSevenRows(table)
			for id, want := range map[string]string{"a": "abc", "b": "abc", "d": "cde", "g": "efg", "nobody": ""} {
				f.requirePage(want, ahead, store.Query{Op: store.Around, Table: table, ID: id, Limit: 3})
			}
			f.requirePage("d", ahead, store.Query{Op: store.Around, Table: table, ID: "d", Limit: 1})
			f.requirePage("abcdefg", ahead, store.Query{Op: store.Around, Table: table, ID: "f", Limit: 11})
		}
	},

	"With brings the record of each row that has one": func(f *fixture) {
		f.put(score("ann", 1), score("bob", 2), profile("bob", "Bob"), profile("cy", "Cy"))
		want := []store.Row{{Key: store.IntKey(1), ID: "ann"}, {Key: store.IntKey(2), ID: "bob", Record: "Bob"}}
		f.Equal(want, f.ask(store.Query{Op: store.Range, Table: scores, Limit: 3, With: profiles.Name}).Rows)
		f.Equal(want, f.ask(store.Query{Op: store.Around, Table: scores, ID: "ann", Limit: 3, With: profiles.Name}).Rows)

		want[1].Record = ""
		f.Equal(want, f.ask(store.Query{Op: store.Range, Table: scores, Limit: 3, With: "unknown"}).Rows)
	},

	"Also brings a second record of each row": func(f *fixture) {
		notes := store.Table{Name: "notes"}
		f.put(score("ann", 1), score("bob", 2), profile("bob", "Bob"), store.Cell{Table: notes, ID: "ann", Value: "late"})
		want := []store.Row{{Key: store.IntKey(1), ID: "ann", Extra: "late"}, {Key: store.IntKey(2), ID: "bob", Record: "Bob"}}
		f.Equal(want, f.ask(store.Query{Op: store.Range, Table: scores, Limit: 3, With: profiles.Name, Also: notes.Name}).Rows)
		f.Equal(want, f.ask(store.Query{Op: store.Around, Table: scores, ID: "ann", Limit: 3, With: profiles.Name, Also: notes.Name}).Rows)

		want[1].Record = ""
		f.Equal(want, f.ask(store.Query{Op: store.Range, Table: scores, Limit: 3, Also: notes.Name}).Rows)
	},

	"List finds the tables that have cells by prefix in either direction": func(f *fixture) {
		for _, name := range []string{"b\xfe", "a", "b2", "b", "c", "b1", "B", "b3", "b4"} {
			f.put(row(store.Table{Name: name, Kind: store.Plain}, "ann", 1))
		}
		f.commit(drop("b3"), put(
			none(store.Table{Name: "b4", Kind: store.Plain}, "ann"),
			store.Cell{Table: store.Table{Name: "b0"}, ID: "ann", Value: "Ann"},
		))

		list := func(prefix, past string, limit int, reverse bool) string {
			query := store.Query{Op: store.List, Table: store.Table{Name: prefix}, ID: past, Limit: limit, Reverse: reverse}
			return strings.Join(f.ids(query), " ")
		}
		f.Equal("B a b b0 b1 b2 b\xfe c", list("", "", 20, false))
		f.Equal("b b0", list("b", "", 2, false))
		f.Equal("b\xfe b2", list("b", "", 2, true))
		f.Equal("b2 b\xfe", list("b", "b1", 20, false))
		f.Equal("b0 b", list("b", "b1", 20, true))
		f.Equal("b", list("b", "B", 1, false))
		f.Equal("b\xfe", list("b", "d", 1, true))
		f.Empty(list("bb", "", 20, false))
	},
}
