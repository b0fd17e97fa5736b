package sqlstore

import (
	"encoding/binary"

	"github.com/rankcast/rankcast/rank/store"
)

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendText(b []byte, s string) []byte { return append(appendNumber(b, len(s)), s...) }

// appendKind encodes every field of a table except its name.
func appendKind(b []byte, t store.Table) []byte {
	return append(b, byte(t.Kind), t.KeyLen, byte(t.Ties))
}

// A decoder reads what the append functions wrote, without copying. After an
// error it is empty, and returns zeros.
type decoder struct {
	rest string
	err  error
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
