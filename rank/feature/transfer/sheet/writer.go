package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
)

// A Writer writes a file that opens in a spreadsheet with its text intact and no formula.
type Writer struct {
	csv     *csv.Writer
	columns []Column
	cells   []string
}

// NewWriter starts a file with its header. Any error is left for Write or Flush.
func NewWriter(to io.Writer, columns ...Column) *Writer {
	buffer := bufio.NewWriterSize(to, 64<<10)
	_, _ = buffer.WriteString(byteOrderMark) // without it, Excel takes UTF-8 for the local code page
	w := &Writer{csv: csv.NewWriter(buffer), columns: columns, cells: make([]string, len(columns))}
	w.csv.UseCRLF = true
	_ = w.Write(func(column Column) string { return string(column) })
	return w
}

// Write adds a row, and calls cell for the text of each column. Numbers must be in JSON's syntax, and times in RFC 3339.
func (w *Writer) Write(cell func(Column) string) error {
	for i, column := range w.columns {
		switch column {
		case Rank, Score, Decayed, Count, Tiebreak, At:
			w.cells[i] = cell(column)
		default:
			w.cells[i] = escape(cell(column))
		}
	}
	return w.csv.Write(w.cells)
}

// Flush ends the file.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
