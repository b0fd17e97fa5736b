package memstore

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// A table keeps each cell as one string, its value followed by its ID, which
// the map's key, the map's value and the index all share. The keys of a table
// have one length, so these strings sort as the rows do.
type table struct {
	store.Table
	cells map[string]string
	rows  index // empty for records
	keys  index // the distinct keys; empty unless ties are dense
}

// noTable stands for any table that does not exist. It is never changed.
var noTable = newTable(store.Table{})

func newTable(spec store.Table) *table {
	spec.Name = strings.Clone(spec.Name)
	return &table{Table: spec, cells: map[string]string{}}
}

func (t *table) get(id string) string {
	return valueOf(t.cells[id], id)
}

// valueOf returns the value in a cell, which is empty for no cell.
func valueOf(cell, id string) string {
	return cell[:max(0, len(cell)-len(id))]
}

// split takes a row apart.
func (t *table) split(cell string) (key, id string) {
	n := store.IntKeyLen
	if t.Kind == store.Keyed {
		n = int(t.KeyLen)
	}
	return cell[:n], cell[n:]
}

func (t *table) put(id, value string) {
	old := t.cells[id]
	if valueOf(old, id) == value {
		return
	}
	cell := t.set(id, value)
	if t.Kind == store.Records {
		return
	}
	if old != "" {
		t.rows.remove(old)
		if key := valueOf(old, id); t.Ties == store.Dense && !t.rows.hasPrefix(key) {
			t.keys.remove(key)
		}
	}
	if cell != "" {
		t.rows.add(cell)
		if t.Ties == store.Dense {
			t.keys.add(cell[:len(value)])
		}
	}
}

// set changes a cell but not the indexes, and returns it.
func (t *table) set(id, value string) string {
	if value == "" {
		delete(t.cells, id)
		return ""
	}
	cell := value + id
	t.cells[cell[len(value):]] = cell
	return cell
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

// firstWith returns the number of rows with fewer than the given places ahead.
func (t *table) firstWith(places int) int {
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
