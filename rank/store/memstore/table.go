package memstore

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// A table keeps its cells by ID and, if they are rows, in order too.
type table struct {
	store.Table
	cells cells
	rows  index // empty for records
	keys  index // the distinct keys; empty unless ties are dense
}

// emptyTable stands for any table that does not exist. It is never changed.
var emptyTable = newTable(store.Table{})

func newTable(spec store.Table) *table {
	spec.Name = strings.Clone(spec.Name)
	return &table{Table: spec}
}

func (t *table) get(id string) string { return string(t.cells.get(id).value()) }

func (t *table) keyLen() int {
	if t.Kind == store.Keyed {
		return int(t.KeyLen)
	}
	return store.IntKeyLen
}

// split splits the text of a row into its key and its ID.
func (t *table) split(row string) (key, id string) { return row[:t.keyLen()], row[t.keyLen():] }

func (t *table) put(id, value string) {
	t.cells.put(id, value, func(old cell) { t.updateIndexes(old, id, value) })
}

// updateIndexes moves a row to its new key in the indexes. Records have no indexes.
func (t *table) updateIndexes(old cell, id, key string) {
	if t.Kind == store.Records || string(old.value()) == key {
		return
	}
	switch row := append(append(make([]byte, 0, 64), key...), id...); {
	case old.text == nil:
		t.rows.add(row)
	case key == "":
		t.rows.remove(old.text)
	default:
		t.rows.replace(old.text, row)
	}
	if t.Ties != store.Dense {
		return
	}
	if old.text != nil && !t.rows.hasPrefix(string(old.value())) {
		t.keys.remove(old.value())
	}
	if key != "" {
		t.keys.add([]byte(key))
	}
}

// place returns the places ahead of a row with this key and ID, and the number
// of rows before its tie.
func (t *table) place(key, id string) (ahead, before int) {
	if t.Ties == store.Unique {
		key += id
	}
	before = t.rows.countBefore(key)
	if t.Ties == store.Dense {
		return t.keys.countBefore(key), before
	}
	return before, before
}

// countToPlace returns the number of rows with fewer than the given places ahead.
func (t *table) countToPlace(places int) int {
	switch {
	case places <= 0:
		return 0
	case t.Ties == store.Dense && places < t.keys.size():
		return t.rows.countBefore(t.keys.at(places))
	case t.Ties == store.Dense || places >= t.rows.size():
		return t.rows.size()
	case t.Ties == store.Unique:
		return places
	default:
		key, _ := t.split(t.rows.at(places - 1))
		return t.countThrough(key)
	}
}

// countThrough returns the number of rows with this key or a smaller one.
func (t *table) countThrough(key string) int {
	for i, b := range slices.Backward([]byte(key)) {
		if b < 0xff {
			return t.rows.countBefore(key[:i] + string([]byte{b + 1}))
		}
	}
	return t.rows.size()
}
