package sheet

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A Format is a kind of file that a Writer writes.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// Check refuses a format that is unknown. The default is CSV.
func (f Format) Check() error { return rank.CheckChoice("format", cmp.Or(f, CSV), CSV, XLSX) }

const tiebreakPrefix = "tiebreak_"

// TiebreakHeading returns the heading of one of a board's tie-breaks.
func TiebreakHeading(t rank.Tiebreak) Field {
	if t.Name == "" {
		return Tiebreak
	}
	return Field(tiebreakPrefix + t.Name)
}

// A Writer writes a file that opens in a spreadsheet with its text intact and no formula.
type Writer interface {
	// Write adds a row, and calls cell for the text under each heading. Numbers must be in JSON's syntax, and times in RFC 3339.
	Write(cell func(Field) string) error

	// Flush ends the file.
	Flush() error

	// Close frees what the writer holds, whether or not the file was ended.
	Close()
}

// NewWriter starts a file of scores with its header.
func NewWriter(to io.Writer, format Format, headings ...Field) (Writer, error) {
	return NewTableWriter(to, format, headings, isNumeric)
}

// NewTableWriter starts a file with any headings. Numeric says which have numbers under them.
func NewTableWriter(to io.Writer, format Format, headings []Field, numeric func(Field) bool) (Writer, error) {
	if format == XLSX {
		return newWorkbookWriter(to, headings, numeric)
	}
	return newCSVWriter(to, headings, numeric), format.Check()
}

func isNumeric(heading Field) bool {
	return slices.Contains([]Field{Rank, Score, Decayed, Played, Count, Tiebreak, "start"}, heading) || strings.HasPrefix(string(heading), tiebreakPrefix)
}

type csvWriter struct {
	csv      *csv.Writer
	headings []Field
	numeric  []bool
	cells    []string
}

func newCSVWriter(to io.Writer, headings []Field, numeric func(Field) bool) *csvWriter {
	buffer := bufio.NewWriterSize(to, bufferSize)
	_, _ = buffer.WriteString(byteOrderMark) // without it, Excel takes UTF-8 for the local code page
	w := &csvWriter{csv: csv.NewWriter(buffer), headings: headings, numeric: make([]bool, len(headings)), cells: make([]string, len(headings))}
	w.csv.UseCRLF = true
	_ = w.Write(func(heading Field) string { return string(heading) }) // Flush has any error
	for i, heading := range headings {
		w.numeric[i] = numeric(heading)
	}
	return w
}

func (w *csvWriter) Write(cell func(Field) string) error {
	for i, heading := range w.headings {
		if w.cells[i] = cell(heading); !w.numeric[i] {
			w.cells[i] = escape(w.cells[i])
		}
	}
	return w.csv.Write(w.cells)
}

func (w *csvWriter) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func (*csvWriter) Close() {}
