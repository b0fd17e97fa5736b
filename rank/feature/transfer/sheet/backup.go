package sheet

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
)

// A backup has a row for each rank.KeptScore, and a column for each member of its JSON. A cell holds a string's text, or else the JSON itself.
var (
	backupHeadings = []Field{
		Player, Name, Score, Tiebreak, Status, At, ID, Event, Count, Segments, Team, Details, "struck", "edited", "match", "import",
		"corrects", "leaves", "start", "fields", "received", "dated", "by", "key", "hidden", "name_locked", "meta_locked", Meta,
	}
	backupJSON = []Field{Score, Tiebreak, Count, Segments, Details, "struck", "edited", "corrects", "start", "fields", "dated", "hidden", "name_locked", "meta_locked", Meta}
)

// IsBackup reports whether the file has the header that a BackupWriter writes. It is then read with EachKept, and no option Map applies.
func (f *File) IsBackup() bool {
	return !slices.ContainsFunc([]Field{Player, Score, "struck", "corrects", "received", "by"}, func(heading Field) bool {
		return !slices.Contains(f.header.cells, string(heading))
	})
}

// EachKept calls visit with each row of a backup, until it fails.
func (f *File) EachKept(visit func(line int, score *rank.KeptScore) error) error {
	for _, cell := range f.header.filled() {
		if !slices.Contains(backupHeadings, Field(cell)) {
			return f.headerError("a backup has no column %.64q; remove it", cell)
		}
	}
	for records := f.records(); ; {
		in, err := records.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var score *rank.KeptScore
		if err == nil {
			score, err = f.readKept(in)
		}
		if err == nil {
			err = visit(in.line, score)
		}
		if err != nil {
			return err
		}
	}
}

func (f *File) readKept(in record) (*rank.KeptScore, error) {
	members := make(map[string]jsontext.Value, len(in.cells))
	for column, cell := range in.cells {
		heading, text := f.header.cell(column), unescape(cell)
		switch {
		case cell == "":
		case heading == "":
			return nil, lineError(in.line, "cell %d, %.64q, is in no column of the header", column+1, cell)
		case !slices.Contains(backupJSON, Field(heading)):
			members[heading], _ = jsontext.AppendQuote(nil, text) // the encoding has been checked
		case text == "TRUE" || text == "FALSE": // as a spreadsheet saves them
			members[heading] = jsontext.Value(strings.ToLower(text))
		case !jsontext.Value(text).IsValid():
			return nil, lineError(in.line, "%s %.64q is not as an export writes it; restore the file as it was exported", heading, cell)
		default:
			members[heading] = jsontext.Value(text)
		}
	}
	object, _ := json.Marshal(members) // each member is valid
	score := new(rank.KeptScore)
	if err := json.Unmarshal(object, score); err != nil {
		var heading string
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			heading, _, _ = strings.Cut(strings.TrimPrefix(string(wrong.JSONPointer), "/"), "/")
		}
		return nil, lineError(in.line, "%.64s is not as an export writes it; restore the file as it was exported", heading)
	}
	return score, nil
}

// A BackupWriter writes the kept scores of a board.
type BackupWriter struct{ Writer }

// NewBackupWriter starts a backup with its header.
func NewBackupWriter(to io.Writer, format Format) (BackupWriter, error) {
	w, err := NewWriter(to, format, backupHeadings...)
	return BackupWriter{w}, err
}

// WriteScore adds a row.
func (w BackupWriter) WriteScore(score *rank.KeptScore) error {
	var members map[Field]jsontext.Value
	object, err := json.Marshal(score, json.Deterministic(true))
	if err == nil {
		err = json.Unmarshal(object, &members)
	}
	if err != nil {
		return err
	}
	if score.OnlyDescribes() {
		delete(members, "received")
		delete(members, At)
	}
	return w.Write(func(heading Field) string {
		if value := members[heading]; value.Kind() == '"' {
			text, _ := jsontext.AppendUnquote(nil, value) // it has just been encoded
			return string(text)
		}
		return string(members[heading])
	})
}
