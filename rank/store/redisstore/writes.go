package redisstore

import (
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// writes are the store.Writes of a notice. The script publishes the request that it was given, which costs it no encoding.
type writes struct {
	refused []int  // the indexes of the changes that were not applied
	request []byte // ARGV[1] of commit.lua
}

func (w writes) Size() int { return len(w.request) }

func (w writes) Decode() (changes []store.Change, _ error) {
	r := &reader{rest: w.request}
	tables := make([]store.Table, r.array())
	for i := range tables {
		r.array()
		tables[i] = store.Table{Name: r.string(), Kind: store.Kind(r.int()), KeyLen: uint8(r.int()), Ties: store.Ties(r.int())}
	}
	for at, last, index := 1, r.array(), 0; at <= last && r.err == nil; index++ {
		next := r.int()
		if next <= at {
			r.fail(errMismatch)
		}
		if change := r.change(tables, next-at-1); !slices.Contains(w.refused, index) {
			changes = append(changes, change)
		}
		at = next
	}
	return changes, r.err
}

// change decodes what addWrites or addRegrouped encodes, and skips the queries that follow. Together they have so many items.
func (r *reader) change(tables []store.Table, items int) (change store.Change) {
	for items > 0 && r.err == nil {
		op, number := r.int(), r.int()
		if items -= 2; op != opPut && op != opDrop && op != opPutAll {
			break
		}
		switch {
		case number < 1 || number > len(tables):
			r.fail(errMismatch)
		case op == opDrop:
			change.Drop = append(change.Drop, tables[number-1].Name)
		case op == opPutAll:
			n := r.int()
			change.Put, items = r.putAll(change.Put, tables[number-1], n), items-1-2*n
		default:
			table := tables[number-1]
			change.Put, items = append(change.Put, store.Cell{Table: table, ID: r.string(), Value: r.value(table.Kind)}), items-2
		}
	}
	for ; items > 0 && r.err == nil; items-- {
		r.skip()
	}
	return change
}

// putAll appends the n cells that addPutAll encodes.
func (r *reader) putAll(cells []store.Cell, table store.Table, n int) []store.Cell {
	for cells = slices.Grow(cells, max(0, min(n, len(r.rest)))); n > 0 && r.err == nil; n-- {
		if table.Kind == store.Plain {
			cells = append(cells, store.Cell{Table: table, Value: r.value(store.Plain), ID: r.string()})
		} else {
			cells = append(cells, store.Cell{Table: table, ID: r.string(), Value: r.string()})
		}
	}
	return cells
}

// writes decodes the part of a published notice that comes before its note.
func (r *reader) writes() writes {
	return writes{refused: r.ints(), request: next(r, msgp.ReadStringZC)}
}
