// Package sheet reads and writes scores as CSV. It uses no board, store or clock.
//
// A Reader accepts files as spreadsheets and people save them. It resolves an ambiguous number or
// date from the rest of its column, or returns an error with the line, the cause and the fix. A
// Writer's output is safe to open in a spreadsheet, and reads back exactly.
package sheet

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/rankcast/rankcast/rank"
)

// A Column is a name in the header.
type Column string

// The columns. Rank and Decayed are only exported: a Reader ignores them.
const (
	Player   Column = "player"
	Score    Column = "score"
	Event    Column = "event"
	Count    Column = "count"
	Tiebreak Column = "tiebreak"
	ID       Column = "id"
	At       Column = "at"
	Name     Column = "name"
	Meta     Column = "meta"
	Segment  Column = "segment"
	Segments Column = "segments"
	Rank     Column = "rank"
	Decayed  Column = "decayed"
)

var columns = []Column{Player, Score, Event, Count, Tiebreak, ID, At, Name, Meta, Segment, Segments, Rank, Decayed}

// columnOf returns the column that a header cell names, ignoring case, spaces, underscores and hyphens.
func columnOf(cell string) Column {
	return Column(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, cell))
}

// A Row is one line of a file, with its numbers and times in JSON's syntax. An empty cell gives a zero value.
type Row struct {
	Line                          int
	Player, Event, ID, Name, Meta string
	Score, Count, Tiebreak        rank.Number
	Segments                      []string
	At                            *time.Time
}

// Options describe a file where its contents are ambiguous. Each may be empty.
type Options struct {
	Decimal  string   `json:"decimal,omitzero"`  // "point" or "comma"
	Dates    string   `json:"dates,omitzero"`    // "dmy" or "mdy"
	Encoding string   `json:"encoding,omitzero"` // a name that browsers know; UTF-8 by default
	Ignore   []string `json:"ignore,omitempty"`  // columns to leave out
}

// Check validates the options.
func (o *Options) Check() error {
	if _, err := htmlindex.Get(cmp.Or(o.Encoding, "utf-8")); err != nil {
		return rank.CodeInvalid.New("encoding must be a name such as windows-1252, utf-16 or shift_jis, not %.64q", o.Encoding)
	}
	return cmp.Or(numbers.check(o.Decimal), dates.check(o.Dates))
}

// lineError returns the error for a line of the file.
func lineError(line int, format string, args ...any) error {
	return CodeInvalidCSV.New("line %d: %s", line, fmt.Sprintf(format, args...))
}

// CodeInvalidCSV is the code of an error in a file.
const CodeInvalidCSV rank.Code = "invalid_csv"
