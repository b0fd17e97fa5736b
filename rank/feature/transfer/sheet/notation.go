package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/input"
)

// A notation is a kind of value that people write in two rival ways. A column
// keeps to one of them, which any cell that reads in only that way gives away.
type notation[T comparable] struct {
	option   string
	formats  [2]string // the values of the option
	meanings [2]string
	expected string

	// parse returns what a cell means in each way, or zero where it means nothing.
	parse func(cell string, zone *time.Location) [2]T

	// isDefault reports whether a cell is read in the first way if nothing speaks against that.
	isDefault func(cell string, separator rune) bool

	show func(T) string
}

// A detection is what is known of a column's way.
type detection struct {
	format   int
	line     int // of the cell that gave it away, or 0 if none has
	searched bool
}

func (n *notation[T]) check(format string) error {
	return input.CheckChoice(n.option, cmp.Or(format, n.formats[0]), n.formats[:]...)
}

// soleFormat returns the way in which a cell reads, if there is just one.
func soleFormat[T comparable](values [2]T) (format int, ok bool) {
	var nothing T
	return slices.IndexFunc(values[:], func(v T) bool { return v != nothing }), (values[0] == nothing) != (values[1] == nothing)
}

// read reads a cell of the reader's last row, in the way that was given or else that of its column.
func (n *notation[T]) read(r *Reader, column int, cell, given string) (T, error) {
	var nothing T
	values, h := n.parse(cell, r.zone), &r.detected[column]
	if values[0] == values[1] && values[0] != nothing {
		return values[0], nil
	}
	fail := func(message string, args ...any) (T, error) {
		return nothing, lineError(r.rowLine, "%s %.64q %s", r.columns[column], cell, fmt.Sprintf(message, args...))
	}
	if values[0] == values[1] {
		return fail("is not %s", n.expected)
	}
	if format := slices.Index(n.formats[:], given); format >= 0 {
		if values[format] == nothing {
			return fail("has %s, but %s=%s was given; correct one of them", n.meanings[1-format], n.option, given)
		}
		return values[format], nil
	}

	if format, ok := soleFormat(values); ok && h.line == 0 {
		h.format, h.line = format, r.rowLine
	} else if h.line == 0 && !h.searched {
		*h = n.detect(r, column)
	}
	switch {
	case h.line == 0 && !n.isDefault(cell, r.separator):
		return fail("could be %s or %s, and nothing else in the column says which; give %s=%s for the first or %[3]s=%[5]s for the second",
			n.show(values[0]), n.show(values[1]), n.option, n.formats[0], n.formats[1])
	case values[h.format] == nothing:
		return fail("has %s, but line %d has %s; write the whole column in one way", n.meanings[1-h.format], h.line, n.meanings[h.format])
	}
	return values[h.format], nil
}

// detect goes through a column for the first cell that gives its way away. It
// stops at a fault, which the reader itself will come to.
func (n *notation[T]) detect(r *Reader, column int) detection {
	ahead, err := NewReader(r.file, r.options, r.zone)
	for err == nil {
		var cells []string
		if cells, err = ahead.next(); column >= len(cells) {
			continue
		}
		if format, ok := soleFormat(n.parse(cells[column], r.zone)); ok {
			return detection{format: format, line: ahead.rowLine}
		}
	}
	return detection{searched: true}
}
