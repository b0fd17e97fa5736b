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

	// assume returns the format of an ambiguous cell whose column has no other evidence, if it is safe to assume one.
	assume func(r *Reader, column int, cell string) (format int, ok bool)

	show func(T) string
}

// A detection is what is known of a column's format.
type detection struct {
	format   int
	line     int // of the cell that revealed the format, or 0 if none has
	searched bool
	hasWhole bool // the search passed a cell of nothing but digits
}

func (n *notation[T]) check(format string) error {
	return rank.CheckChoice(n.option, cmp.Or(format, n.formats[0]), n.formats[:]...)
}

// soleFormat returns the format in which a cell is valid, if there is exactly one.
func soleFormat[T comparable](values [2]T) (format int, ok bool) {
	var nothing T
	return slices.IndexFunc(values[:], func(v T) bool { return v != nothing }), (values[0] == nothing) != (values[1] == nothing)
}

// read parses a cell of a record. It uses the given format, or else the one detected for the column.
func (n *notation[T]) read(r *Reader, in record, column int, given string) (T, error) {
	var nothing T
	cell, h := in.cells[column], &r.columns[column].detection
	values := n.parse(cell, r.target.Zone)
	if values[0] == values[1] && values[0] != nothing {
		return values[0], nil
	}
	if values[0] == values[1] {
		return nothing, r.cellError(in, column, "is not %s", n.expected)
	}
	if format := slices.Index(n.formats[:], given); format >= 0 {
		if values[format] == nothing {
			return nothing, r.cellError(in, column, "has %s, but %s=%s was given; correct one of them", n.meanings[1-format], n.option, given)
		}
		return values[format], nil
	}

	if format, ok := soleFormat(values); ok && h.line == 0 {
		h.format, h.line = format, in.line
	} else if h.line == 0 && !h.searched {
		*h = n.detect(r.File, column)
	}
	if h.line == 0 {
		if format, ok := n.assume(r, column, cell); ok {
			return values[format], nil
		}
		first, second := n.show(values[0]), n.show(values[1])
		return nothing, r.cellError(in, column, "could be %s or %s, and nothing else in the column says which; give %s=%s for the first or %[3]s=%[5]s for the second",
			first, second, n.option, n.formats[0], n.formats[1]).
			Offering(Choice{n.option, n.formats[0], cell + " is " + first}, Choice{n.option, n.formats[1], cell + " is " + second})
	}
	if values[h.format] == nothing {
		return nothing, r.cellError(in, column, "has %s, but line %d has %s; write the whole column in one way", n.meanings[1-h.format], h.line, n.meanings[h.format])
	}
	return values[h.format], nil
}

func (f *File) cellError(in record, column int, format string, args ...any) *Refusal {
	return lineError(in.line, "%s %.64q %s", f.fields[column], in.cells[column], fmt.Sprintf(format, args...))
}

// detect reads the file again, up to the first cell of a column that reveals its format. It
// stops at an error, which the main reader will report when it gets there.
func (n *notation[T]) detect(f *File, column int) detection {
	found := detection{searched: true}
	for ahead := f.records(); ; {
		in, err := ahead.next()
		if err != nil {
			return found
		}
		if cell := in.cell(column); cell != "" {
			if format, ok := soleFormat(n.parse(cell, f.target.Zone)); ok {
				return detection{format: format, line: in.line}
			}
			found.hasWhole = found.hasWhole || isDigits(cell)
		}
	}
}
