// Package sheet reads and writes scores as CSV and as Excel workbooks. It uses no store or clock.
//
// A File is read as spreadsheets and people save it. An ambiguous number or date is resolved from the
// rest of its column, or refused with the line, the cause and the choice to make. Each row that is left
// out is reported. A Writer's output is safe to open in a spreadsheet, and reads back exactly.
package sheet

import (
	"cmp"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/rankcast/rankcast/rank"
)

// A Field is what a column means.
type Field string

// The fields of a score. Segment is one name, and Segments a list.
const (
	Player   Field = "player"
	Name     Field = "name"
	Score    Field = "score"
	Event    Field = "event"
	Count    Field = "count"
	Tiebreak Field = "tiebreak"
	Status   Field = "status"
	Details  Field = "details"
	ID       Field = "id"
	At       Field = "at"
	Meta     Field = "meta"
	Segment  Field = "segment"
	Segments Field = "segments"
	Team     Field = "team"
)

// An export also writes these. Of them a Reader uses only Rank, to check the board's order and to find a status.
const (
	Rank    Field = "rank"
	Decayed Field = "decayed"
	Played  Field = "played"
	Members Field = "members"
)

// fields are those that a column can be mapped to.
var fields = []Field{Player, Name, Score, Event, Count, Tiebreak, Status, Details, ID, At, Meta, Segment, Segments, Team, Rank}

// A Row is one score of a file, with its numbers in JSON's syntax and its time in seconds. An empty cell gives a zero value.
type Row struct {
	Line                                           int
	Player, Name, Event, ID, Status, Details, Meta string
	Team                                           string
	Score, Count                                   rank.Number
	Tiebreak                                       rank.Numbers
	Segments                                       []string
	At                                             *time.Time
}

// Options describe a file where its contents are ambiguous. Each may be empty.
type Options struct {
	Decimal  string   `json:"decimal,omitzero"`  // "point" or "comma"
	Dates    string   `json:"dates,omitzero"`    // "dmy" or "mdy"
	Encoding string   `json:"encoding,omitzero"` // a name that browsers know; UTF-8 by default
	Ignore   []string `json:"ignore,omitempty"`  // columns to leave out
	Map      []string `json:"map,omitempty"`     // the only columns to use, each as FIELD:HEADING or FIELD:#3
	Sheet    string   `json:"sheet,omitzero"`    // of a workbook; the first by default
}

// Check validates the options.
func (o *Options) Check() error {
	if _, err := htmlindex.Get(cmp.Or(o.Encoding, "utf-8")); err != nil {
		return rank.CodeInvalid.New("encoding must be a name such as windows-1252, utf-16 or shift_jis, not %.64q", o.Encoding)
	}
	_, err := parseMap(o.Map)
	return cmp.Or(err, amounts.check(o.Decimal), dates.check(o.Dates))
}

// A Target is the board that a file is read for.
type Target struct {
	// Settings is nil if there is no board yet. A Reader can then suggest them.
	Settings *rank.Settings

	// Zone is that of times which name none. The default is UTC.
	Zone *time.Location
}
