package sheet

import (
	"context"
	"errors"
	"io"
	"slices"
)

// A Line is a row of text cells, without the space around them.
type Line struct {
	Number int
	Cells  []string
}

// Cell returns the text in a column, or "" if the line has no such column.
func (l Line) Cell(column int) string { return record{cells: l.Cells}.cell(column) }

// ReadCells reads a table of anything but scores, and returns its header and up to limit lines that are not empty. It uses
// only the Encoding and Sheet of the options. The header is the first line that isHeader accepts, and is zero if there is none.
func ReadCells(ctx context.Context, contents *io.SectionReader, options Options, isHeader func([]string) bool, limit int) (header Line, lines []Line, _ error) {
	if err := options.Check(); err != nil {
		return header, nil, err
	}
	f := &File{options: options, text: contents}
	defer f.Close()
	if err := f.unpack(ctx); err != nil {
		return header, nil, err
	}
	heads, err := f.readHeads()
	if err != nil {
		return header, nil, err
	}
	for _, separator := range "\t;|,: " {
		head := heads[separator]
		if i := slices.IndexFunc(head, func(r record) bool { return isHeader(r.cells) }); i >= 0 && len(head[i].cells) > len(f.header.cells) {
			f.separator, f.header = separator, head[i]
		}
	}
	if f.header.cells == nil {
		return header, nil, nil
	}
	f.fields = slices.Repeat([]Field{Meta}, len(f.header.cells)) // so that any cell may have line breaks
	for records := f.records(); len(lines) < limit; {
		r, err := records.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return header, nil, err
		}
		line := Line{Number: r.line, Cells: make([]string, len(r.cells))}
		for i, cell := range r.cells {
			line.Cells[i] = unescape(cell)
		}
		lines = append(lines, line)
	}
	return Line{f.header.line, f.header.cells}, lines, nil
}
