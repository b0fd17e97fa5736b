package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// A Reader reads the rows of a file in constant memory.
type Reader struct {
	file    *io.SectionReader
	options Options
	zone    *time.Location

	*header
	source   *source
	csv      *csv.Reader
	rowLine  int         // the line on which the last row began
	detected []detection // of each column
}

// NewReader reads a file's header. Times without a zone are read in the given zone.
func NewReader(file *io.SectionReader, options Options, zone *time.Location) (*Reader, error) {
	err := options.Check()
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, options: options, zone: zone, source: newSource(file, options.Encoding)}
	lines := bufio.NewReaderSize(r.source, 64<<10)
	if r.header, err = readHeader(r.source, lines, options.Ignore); err != nil {
		return nil, err
	}
	r.csv, r.rowLine, r.detected = newCSV(lines, r.separator), r.line, make([]detection, len(r.columns))
	return r, nil
}

// Read returns the next row that is not empty, or io.EOF.
func (r *Reader) Read() (Row, error) {
	cells, err := r.next()
	if err != nil {
		return Row{}, err
	}
	row := Row{Line: r.rowLine}
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		if err := r.fill(&row, i, cell); err != nil {
			return Row{}, err
		}
	}
	return row, nil
}

// next returns the cells of the next row that has any, without the space around them.
func (r *Reader) next() ([]string, error) {
	for {
		cells, err := r.csv.Read()
		if errors.Is(err, errLongRow) {
			return nil, lineError(r.rowLine+1, "a row from here on is over 1 MiB long; close its quote")
		}
		if err != nil {
			return nil, err
		}
		line, _ := r.csv.FieldPos(0)
		r.rowLine, r.source.pending = r.line+line, 0
		empty := true
		for i, cell := range cells {
			if err := r.checkCell(i, cell); err != nil {
				return nil, err
			}
			cells[i] = strings.TrimSpace(cell)
			empty = empty && cells[i] == ""
		}
		if !empty {
			return cells, nil
		}
	}
}

// checkCell checks a cell's encoding. It also detects an unclosed quote, by a line break
// that is followed by a separator.
func (r *Reader) checkCell(i int, cell string) error {
	if _, more, _ := strings.Cut(cell, "\n"); strings.ContainsRune(more, r.separator) && r.column(i) != Meta {
		return lineError(r.rowLine, `cell %d runs on into the next line; close its quote right before the separator, write a quote within it as "", or take out its line break`, i+1)
	}
	return r.source.check(r.rowLine, cell)
}

func (r *Reader) column(i int) Column {
	if i >= len(r.columns) {
		return unnamed
	}
	return r.columns[i]
}

func (r *Reader) fill(row *Row, i int, cell string) (err error) {
	switch r.column(i) {
	case Player:
		row.Player = unescape(cell)
	case Event:
		row.Event = unescape(cell)
	case ID:
		row.ID = unescape(cell)
	case Name:
		row.Name = unescape(cell)
	case Meta:
		row.Meta = unescape(cell)
	case Segment:
		row.Segments = append(row.Segments, unescape(cell))
	case Segments:
		row.Segments = append(row.Segments, split(unescape(cell))...)
	case Score:
		row.Score, err = scores.read(r, i, cell, r.options.Decimal)
	case Count:
		row.Count, err = numbers.read(r, i, cell, r.options.Decimal)
	case Tiebreak:
		row.Tiebreak, err = numbers.read(r, i, cell, r.options.Decimal)
	case At:
		row.At = new(time.Time)
		*row.At, err = dates.read(r, i, cell, r.options.Dates)
	case unnamed:
		err = lineError(r.rowLine, "cell %d, %.64q, is in no column of the header; name the column, or put quotes round a value that holds %q", i+1, cell, r.separator)
	}
	return err
}

// split parses a JSON array, or a list separated by commas, semicolons or bars.
func split(cell string) (items []string) {
	if cell[0] == '[' && json.Unmarshal([]byte(cell), &items) == nil {
		return items
	}
	items = strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ';' || r == '|' })
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
