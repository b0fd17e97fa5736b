package sheet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// CodeInvalidCSV is the code of an error in a file of any format.
const CodeInvalidCSV rank.Code = "invalid_csv"

// A Refusal is an error with what a program needs in order to offer a way forward. It encodes as the API's reply.
type Refusal struct { //nolint:errname // it is also the body of a reply
	Err     *rank.Error  `json:"error"`
	Line    int          `json:"line,omitzero"`
	Choices []Choice     `json:"choices,omitempty"`
	File    *Description `json:"file,omitzero"`
}

// A Choice is a parameter with which a refused file may be sent again.
type Choice struct {
	Parameter string `json:"parameter"`
	Value     string `json:"value"` // empty if the caller makes one up
	Meaning   string `json:"meaning"`
}

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

// Offering sets the choices of a new refusal.
func (r *Refusal) Offering(choices ...Choice) *Refusal {
	r.Choices = choices
	return r
}

// RefusalOf returns a copy of the Refusal in err, or makes one of any other error.
func RefusalOf(err error) *Refusal {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return new(*r)
	}
	return &Refusal{Err: rank.ErrorOf(err)}
}

// AtLine adds a line number to an error. An invalid request becomes an error in the file.
func AtLine(line int, err error) *Refusal {
	f := rank.ErrorOf(err)
	code := f.Code
	if code == rank.CodeInvalid {
		code = CodeInvalidCSV
	}
	return &Refusal{Err: code.New("line %d: %s", line, f.Message), Line: line}
}

// AtLineIf is AtLine for an error that may be nil.
func AtLineIf(line int, err error) error {
	if err == nil {
		return nil
	}
	return AtLine(line, err)
}

func lineError(line int, format string, args ...any) *Refusal {
	return AtLine(line, CodeInvalidCSV.New(format, args...))
}

// maxQuoted is how many headings or names an error lists.
const maxQuoted = 30

// list quotes the first few texts.
func list[T ~string](texts []T) string {
	var quoted []string
	for _, text := range texts[:min(len(texts), maxQuoted)] {
		quoted = append(quoted, fmt.Sprintf("%.64q", text))
	}
	return strings.Join(quoted, ", ")
}
