package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A notation is a kind of value that has two conflicting formats, such as dates. A column must
// use one format, which is detected from the first cell that is valid in only one.
type notation[T comparable] struct {
	option   string
	formats  [2]string // the values of the option
	meanings [2]string
	expected string

	// parse returns a cell's value in each format, or the zero value where the cell is invalid.
	parse func(cell string, zone *time.Location) [2]T

	// isDefault reports whether an ambiguous cell is read in the first format if its column has no other evidence.
	isDefault func(cell string, separator rune) bool

	show func(T) string
}

// A detection is what is known of a column's format.
type detection struct {
	format   int
	line     int // of the cell that revealed the format, or 0 if none has
	searched bool
}

func (n *notation[T]) check(format string) error {
	return rank.CheckChoice(n.option, cmp.Or(format, n.formats[0]), n.formats[:]...)
}

// soleFormat returns the format in which a cell is valid, if there is exactly one.
func soleFormat[T comparable](values [2]T) (format int, ok bool) {
	var nothing T
	return slices.IndexFunc(values[:], func(v T) bool { return v != nothing }), (values[0] == nothing) != (values[1] == nothing)
}

// read parses a cell of the current row. It uses the given format, or else the one detected for the column.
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

// detect reads the file again, up to the first cell of a column that reveals its format. It
// stops at an error, which the main reader will report when it gets there.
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
