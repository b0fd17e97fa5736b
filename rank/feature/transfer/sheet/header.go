package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	byteOrderMark = "\ufeff"

	// maxTitleLines is how many lines may stand above the header.
	maxTitleLines = 100

	// These stand for a column with an empty header, and for one that is ignored.
	unnamed Column = ""
	ignored Column = "-"
)

// separatorLine is Excel's way to name the separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;|\t: ])`)

// A header is the line that names the columns.
type header struct {
	line      int
	separator rune
	cells     []string
	columns   []Column
}

// newCSV returns a reader that accepts a quote inside an unquoted cell, as spreadsheets do.
func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = separator, -1, true, true
	r.TrimLeadingSpace = separator != '\t' && separator != ' ' // it would swallow empty cells
	return r
}

// readHeader finds the header: the first line that has the required columns when it is split by one of the separators.
func readHeader(from *source, lines *bufio.Reader, ignore []string) (*header, error) {
	separators, nearest := ",;\t|", &header{}
	for line := 1; line <= maxTitleLines+1; line++ {
		text, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errLongRow) {
			return nil, err
		}
		if err := from.check(line, text); err != nil {
			return nil, err
		}
		text = strings.TrimLeft(text, byteOrderMark)
		if named := separatorLine.FindStringSubmatch(text); named != nil {
			separators = named[1]
			continue
		}
		if strings.Trim(text, separators+" \n") == "" {
			continue
		}
		for _, separator := range separators {
			h := parseHeader(line, text, separator, ignore)
			if h.Has(Player) && (h.Has(Score) || h.Has(Event)) {
				return h, h.check()
			}
			if h.similarity() > nearest.similarity() {
				nearest = h
			}
		}
	}
	if nearest.line == 0 {
		return nil, CodeInvalidCSV.New("the file is empty; it needs a header, such as player,score, and then a line for each score")
	}
	return nil, lineError(nearest.line, "the header must have the columns player and score (or event), but this line has %s; rename them, or add a header",
		list(nearest.cells))
}

func parseHeader(line int, text string, separator rune, ignore []string) *header {
	cells, _ := newCSV(strings.NewReader(text), separator).Read() // an empty line has none
	h := &header{line: line, separator: separator}
	for _, cell := range cells {
		column := columnOf(cell)
		if column != unnamed {
			h.cells = append(h.cells, strings.TrimSpace(cell))
		}
		if column == Rank || column == Decayed || slices.ContainsFunc(ignore, func(name string) bool { return columnOf(name) == column }) {
			column = ignored
		}
		h.columns = append(h.columns, column)
	}
	return h
}

// Has reports whether the file has a column.
func (h *header) Has(column Column) bool { return slices.Contains(h.columns, column) }

// Ranked reports whether the header names a rank column, as that of an export does.
func (h *header) Ranked() bool {
	return slices.ContainsFunc(h.cells, func(cell string) bool { return columnOf(cell) == Rank })
}

// similarity scores how much a line looks like a header, so that an error can quote the likeliest line.
func (h *header) similarity() int {
	similarity := min(len(h.cells), 2)
	for _, column := range columns {
		if h.Has(column) {
			similarity += 2
		}
	}
	return similarity
}

func (h *header) check() error {
	var unknown []string
	for _, cell := range h.cells {
		if column := columnOf(cell); h.Has(column) && !slices.Contains(columns, column) {
			unknown = append(unknown, cell)
		}
	}
	if unknown != nil {
		return lineError(h.line, "unknown column %s; rename it to one of %s, or leave it out with ignore=%.64s", list(unknown), list(columns), unknown[0])
	}
	for _, column := range columns {
		if first := slices.Index(h.columns, column); first >= 0 && slices.Contains(h.columns[first+1:], column) {
			return lineError(h.line, "there are two columns called %s; remove one", column)
		}
	}
	return nil
}

// list quotes the first few cells.
func list[T ~string](cells []T) string {
	var quoted []string
	for _, cell := range cells[:min(len(cells), len(columns))] {
		quoted = append(quoted, fmt.Sprintf("%.64q", cell))
	}
	return strings.Join(quoted, ", ")
}
