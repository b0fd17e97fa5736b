package client

import (
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Number is a score's decimal text, which is exact where a float64 may lose the last digit. A posted one may also be a
// time such as "1:23.456", on a board of times.
type Number string

// Int returns n as a Number.
func Int[N ~int | ~int32 | ~int64](n N) Number { return Number(strconv.FormatInt(int64(n), 10)) }

// Float returns f as a Number.
func Float(f float64) Number { return Number(strconv.FormatFloat(f, 'f', -1, 64)) }

// Float64 returns the nearest float64, which is exact for any whole score. It is 0 for an empty Number.
func (n Number) Float64() float64 {
	f, _ := strconv.ParseFloat(string(n), 64)
	return f
}

// MarshalJSON writes a number, or else a string for the server to judge.
func (n Number) MarshalJSON() ([]byte, error) {
	if value := jsontext.Value(n); value.Kind() == '0' && value.IsValid() {
		return value, nil
	}
	return json.Marshal(string(n))
}

// UnmarshalJSON keeps a number's digits.
func (n *Number) UnmarshalJSON(text []byte) error {
	if jsontext.Value(text).Kind() == '0' {
		*n = Number(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(n))
}

// Numbers are a row's tie-breaks.
type Numbers []Number

// UnmarshalJSON reads a list, or a single number as a list of one.
func (n *Numbers) UnmarshalJSON(text []byte) error {
	if jsontext.Value(text).Kind() == '0' {
		*n = Numbers{Number(text)}
		return nil
	}
	return json.Unmarshal(text, (*[]Number)(n))
}
