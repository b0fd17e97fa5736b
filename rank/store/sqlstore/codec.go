package sqlstore

import (
	"encoding/binary"
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendText(b []byte, s string) []byte { return append(appendNumber(b, len(s)), s...) }

// appendKind encodes every field of a table except its name.
func appendKind(b []byte, t store.Table) []byte {
	return append(b, byte(t.Kind), t.KeyLen, byte(t.Ties))
}

// An encoder writes the changes of an entry or an intent. A change is three lists, each after its length: the expected
// cells, the puts and the drops. A table is described at its first cell, and from then on has only its number.
type encoder struct {
	bytes  []byte
	tables []store.Table
}

func (e *encoder) change(change store.Change) {
	e.cells(change.Expect)
	e.cells(change.Put)
	e.bytes = appendNumber(e.bytes, len(change.Drop))
	for _, name := range change.Drop {
		e.bytes = appendText(e.bytes, name)
	}
}

func (e *encoder) cells(cells []store.Cell) {
	b := appendNumber(e.bytes, len(cells))
	for _, cell := range cells {
		if n := slices.Index(e.tables, cell.Table); n >= 0 {
			b = appendNumber(b, n)
		} else {
			b = appendKind(appendText(appendNumber(b, len(e.tables)), cell.Table.Name), cell.Table)
			e.tables = append(e.tables, cell.Table)
		}
		b = appendText(appendText(b, cell.ID), cell.Value)
	}
	e.bytes = b
}

// A decoder reads what an encoder or the append functions wrote, without copying. After an
// error it is empty, and returns zeros.
type decoder struct {
	rest   string
	tables []store.Table
	err    error
}

func (d *decoder) more() bool { return d.rest != "" }

func (d *decoder) fail() { d.rest, d.err = "", errDamaged }

// number reads a number, which must not be above limit.
func (d *decoder) number(limit int) int {
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 || limit < 0 || n > uint64(limit) {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int(n)
}

// count reads the length of a list or a text, which cannot exceed the bytes that are left.
func (d *decoder) count() int { return d.number(len(d.rest)) }

func (d *decoder) take(n int) (s string) {
	if n > len(d.rest) {
		d.fail()
		return ""
	}
	s, d.rest = d.rest[:n], d.rest[n:]
	return s
}

func (d *decoder) text() string { return d.take(d.count()) }

func (d *decoder) table(name string) store.Table {
	kind := d.take(3)
	if kind == "" {
		return store.Table{}
	}
	return store.Table{Name: name, Kind: store.Kind(kind[0]), KeyLen: kind[1], Ties: store.Ties(kind[2])}
}

// change reads a change, and reuses the memory of the one that it is given.
func (d *decoder) change(old store.Change) store.Change {
	change := store.Change{Expect: d.cells(old.Expect[:0]), Put: d.cells(old.Put[:0])}
	for range d.count() {
		change.Drop = append(change.Drop, d.text())
	}
	return change
}

func (d *decoder) cells(cells []store.Cell) []store.Cell {
	count := d.count()
	for cells = slices.Grow(cells, count); len(cells) < count; {
		n := d.number(len(d.tables))
		if n == len(d.tables) {
			d.tables = append(d.tables, d.table(d.text()))
		}
		cells = append(cells, store.Cell{Table: d.tables[n], ID: d.text(), Value: d.text()})
	}
	return cells
}
