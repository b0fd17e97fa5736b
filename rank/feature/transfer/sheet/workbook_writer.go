package sheet

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/rankcast/rankcast/rank"
)

// exactDigits is how many digits a spreadsheet keeps of a number.
const exactDigits = 15

var errTooManyRows = rank.CodeInvalid.New("a sheet holds only %d rows; use format=csv", excelize.TotalRows)

// A workbookWriter writes one sheet. Its cells have types, so no locale can misread a number, and no text is a formula.
type workbookWriter struct {
	to       io.Writer
	book     *excelize.File
	stream   *excelize.StreamWriter
	headings []Field
	numeric  func(Field) bool
	cells    []any
	rows     int
}

func newWorkbookWriter(to io.Writer, headings []Field, numeric func(Field) bool) (_ Writer, err error) {
	w := &workbookWriter{to: to, book: excelize.NewFile(), headings: headings, numeric: numeric, cells: make([]any, len(headings))}
	if w.stream, err = w.book.NewStreamWriter(w.book.GetSheetName(0)); err == nil {
		for i, heading := range headings {
			w.cells[i] = string(heading)
		}
		err = cmp.Or(w.stream.SetColWidth(1, len(headings), 16), w.writeCells())
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *workbookWriter) Write(cell func(Field) string) error {
	for i, heading := range w.headings {
		switch text := cell(heading); {
		case text == "":
			w.cells[i] = nil
		case w.numeric(heading):
			w.cells[i] = numberCell(text)
		case unescape(strings.TrimSpace(text)) != text: // a Reader would change it
			w.cells[i] = escape(text)
		default:
			w.cells[i] = text
		}
	}
	return w.writeCells()
}

// numberCell returns a number, or its text if a spreadsheet would round it.
func numberCell(text string) any {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || len(strings.Replace(strings.TrimLeft(text, "-0."), ".", "", 1)) > exactDigits {
		return text
	}
	return value
}

func (w *workbookWriter) writeCells() error {
	if w.rows++; w.rows > excelize.TotalRows {
		return errTooManyRows
	}
	return w.stream.SetRow("A"+strconv.Itoa(w.rows), w.cells)
}

func (w *workbookWriter) Flush() error {
	if err := w.stream.Flush(); err != nil {
		return err
	}
	return w.book.Write(w.to)
}

func (w *workbookWriter) Close() { _ = w.book.Close() } // it only deletes temporary files
