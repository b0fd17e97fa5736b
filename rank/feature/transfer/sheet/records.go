package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// A record is a row of cells, without the space around them. It spans more than one line if a cell has a line break.
type record struct {
	line, lastLine int
	cells          []string
}

func (r record) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// filled returns the cells that are not empty.
func (r record) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
}

// trim removes the space around each cell, and reports whether any is left with text.
func trim(cells []string) (filled bool) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		filled = filled || cells[i] != ""
	}
	return filled
}

// squeeze replaces each run of white space with one space.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// oneLine replaces the line breaks and tabs in a name with spaces.
func oneLine(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return squeeze(text)
	}
	return text
}

// newCSV returns a reader that accepts a quote inside an unquoted cell, as spreadsheets do.
func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = separator, -1, true, true
	r.TrimLeadingSpace = separator != '\t' && separator != ' ' // it would swallow empty cells
	return r
}

// A recordReader reads the records below the header in constant memory.
type recordReader struct {
	file   *File
	source *source
	csv    *csv.Reader
	line   int // of the last record
}

func (f *File) records() *recordReader {
	r := &recordReader{file: f, source: newSource(f.text, f.options.Encoding), line: f.header.lastLine}
	lines := bufio.NewReaderSize(r.source, bufferSize)
	for skipped := 0; f.workbook == nil && skipped < f.header.lastLine; skipped++ {
		_, _ = lines.ReadString('\n') // findHeader has read these
		r.source.pending = 0
	}
	r.csv = newCSV(lines, f.separator)
	return r
}

// next returns the next record that is not empty, or io.EOF. Its cells are valid until the next call.
func (r *recordReader) next() (record, error) {
	for {
		cells, err := r.csv.Read()
		if errors.Is(err, errLongRow) {
			return record{}, longRow(r.line + 1)
		}
		if err != nil {
			return record{}, err
		}
		r.source.pending = 0
		if r.file.workbook != nil {
			r.line, cells = atoi(cells[0]), cells[1:]
		} else {
			line, _ := r.csv.FieldPos(0)
			r.line = r.file.header.lastLine + line
			if err := r.check(cells); err != nil {
				return record{}, err
			}
		}
		if trim(cells) && r.line > r.file.header.lastLine {
			return record{line: r.line, lastLine: r.line, cells: cells}, nil
		}
	}
}

func longRow(line int) error {
	return lineError(line, "a row from here on is over 1 MiB long; close its quote")
}

// check checks the encoding of a record's cells, and detects an unclosed quote.
func (r *recordReader) check(cells []string) error {
	for i, cell := range cells {
		if _, more, _ := strings.Cut(cell, "\n"); more != "" && r.file.swallowsRows(i, more) {
			return lineError(r.line, `cell %d runs on into the next line; close its quote right before the separator, write a quote within it as "", or take out its line break`, i+1)
		}
		if err := r.source.check(r.line, cell); err != nil {
			return err
		}
	}
	return nil
}

// swallowsRows reports whether the later lines of a cell look like rows of their own. Any separator is
// enough in a column that is used. A note in another column may have those, but not a result in its place.
func (f *File) swallowsRows(column int, lines string) bool {
	field := f.field(column)
	if field == Meta || field == Details || !strings.ContainsRune(lines, f.separator) {
		return false
	}
	if field != "" || len(f.scores) == 0 {
		return true
	}
	for line := range strings.Lines(lines) {
		cells, _ := newCSV(strings.NewReader(line), f.separator).Read() // an empty line has none
		if trim(cells); f.hasResult(record{cells: cells}) {
			return true
		}
	}
	return false
}
