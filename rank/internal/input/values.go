package input

import (
	"errors"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// errUnexpected makes Decode report an error with the text of the type's Expected method.
var errUnexpected = errors.New("unexpected value")

// An ID is a non-empty string. In JSON, an integer is accepted too, and read as its digits.
type ID string

// Expected describes the type to a client.
func (ID) Expected() string { return "a string that is not empty, or a whole number" }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (id *ID) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	text := token.String()
	if isWhole := token.Kind() == '0' && !strings.ContainsAny(text, ".eE"); !isWhole && (token.Kind() != '"' || text == "") {
		return errUnexpected
	}
	*id = ID(text)
	return nil
}

// A Number is the exact text of a JSON number. It is empty if none was given.
//
// A request's score field may also hold a time as text. Its Number is then the JSON string, with
// the quotes, and the board decides whether to accept it.
type Number string

// Expected describes the type to a client.
func (Number) Expected() string { return "a number" }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	if kind := value.Kind(); kind != '0' && (kind != '"' || dec.StackPointer() != "/score") {
		return errUnexpected
	}
	*n = Number(value)
	return nil
}

// MarshalJSONTo implements json.MarshalerTo. An empty Number is null.
func (n Number) MarshalJSONTo(enc *jsontext.Encoder) error {
	if n == "" {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteValue(append(enc.AvailableBuffer(), n...))
}

// A Time is an instant, written as in RFC 3339.
type Time struct{ time.Time }

// Expected describes the type to a client.
func (Time) Expected() string { return `a time with its zone, such as "2026-03-08T10:00:00Z"` }

// A Delay is a length of time that may be zero. It is encoded with the text that it was decoded from.
type Delay struct {
	time.Duration
	text string
}

// Expected describes the type to a client.
func (Delay) Expected() string { return `a length of time, such as "0s", "15m", "24h" or "30d"` }

// UnmarshalText parses a duration in Go's syntax, or a number of 24-hour days.
func (d *Delay) UnmarshalText(text []byte) error {
	spelling, times := string(text), int64(1)
	if days, ok := strings.CutSuffix(spelling, "d"); ok && !strings.ContainsFunc(days, unicode.IsLetter) {
		spelling, times = days+"h", 24
	}
	length, err := time.ParseDuration(spelling)
	if err != nil || length < 0 || int64(length) > math.MaxInt64/times {
		return errUnexpected
	}
	*d = Delay{time.Duration(int64(length) * times), string(text)}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Delay) MarshalText() ([]byte, error) {
	if decoded := (Delay{}); decoded.UnmarshalText([]byte(d.text)) == nil && decoded == d {
		return []byte(d.text), nil
	}
	return []byte(d.String()), nil // Go code set the Duration
}

// A Duration is a Delay above zero.
type Duration Delay

// Expected describes the type to a client.
func (Duration) Expected() string {
	return `a length of time above zero, such as "90s", "15m", "24h" or "30d"`
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	if err := (*Delay)(d).UnmarshalText(text); err != nil || d.Duration == 0 {
		return errUnexpected
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return Delay(d).MarshalText() }
