package input

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

const (
	maxNameLen   = 64
	maxIDBytes   = 128
	maxMetaBytes = 1024
	maxMetaDepth = 16
)

// CheckName checks a name that is used in URLs without escaping, such as a board's.
func CheckName(field, name string) error {
	isForbidden := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	}
	if name == "" || len(name) > maxNameLen || strings.ContainsFunc(name, isForbidden) {
		return fault.Invalid.New("%s %.70q must be 1 to %d of A-Z a-z 0-9 _ -", field, name, maxNameLen)
	}
	return nil
}

// CheckID checks an id that the client chooses, such as a segment's.
func CheckID(field, id string) error {
	switch {
	case id == "":
		return fault.Invalid.New("%s is required", field)
	case len(id) > maxIDBytes:
		return fault.Invalid.New("%s is %d bytes long; the limit is %d", field, len(id), maxIDBytes)
	}
	return CheckText(field, id, maxIDBytes)
}

// CheckPlayer checks a player's id, which must also work as part of a URL's path. Browsers
// and proxies resolve "." and ".." there, even when they are escaped.
func CheckPlayer(field, id string) error {
	if id == "." || id == ".." {
		return fault.Invalid.New("%s cannot be %q, which browsers drop from a URL's path; use another id", field, id)
	}
	return CheckID(field, id)
}

// CheckText checks one line of text, of at most limit characters.
func CheckText(field, text string, limit int) error {
	switch length := utf8.RuneCountInString(text); {
	case length > limit:
		return fault.Invalid.New("%s is %d characters long; the limit is %d", field, length, limit)
	case !utf8.ValidString(text):
		return fault.Invalid.New("%s must be UTF-8", field)
	case strings.ContainsFunc(text, unicode.IsControl):
		return fault.Invalid.New("%s must not hold control characters, such as a tab or a line break", field)
	}
	return nil
}

// CheckChoice checks that a value is one of a few.
func CheckChoice[T ~string](field string, value T, choices ...T) error {
	if !slices.Contains(choices, value) {
		return fault.Invalid.New("%s must be one of %q, not %.64q", field, choices, value)
	}
	return nil
}

// CheckRange checks that a number is from low to high.
func CheckRange(field string, n, low, high int) error {
	if n < low || n > high {
		return fault.Invalid.New("%s must be from %d to %d, not %d", field, low, high, n)
	}
	return nil
}

// Meta checks a player's meta, as Object does.
func Meta(meta jsontext.Value) (jsontext.Value, error) {
	if meta.Kind() != '{' {
		return nil, fault.Invalid.New("meta must be an object; {} clears it")
	}
	return Object("meta", meta)
}

// Object checks a client's free-form object, and returns it without white space. Every
// reader receives it, so Object refuses whatever could break a JSON parser.
func Object(field string, object jsontext.Value) (jsontext.Value, error) {
	object = object.Clone()
	if object.Kind() != '{' || !object.IsValid() || object.Compact() != nil {
		return nil, fault.Invalid.New("%s must be an object", field)
	}
	if len(object) > maxMetaBytes {
		return nil, fault.Invalid.New("%s is %d bytes long; the limit is %d", field, len(object), maxMetaBytes)
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(object))
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if dec.StackDepth() > maxMetaDepth {
			return nil, fault.Invalid.New("%s is nested more than %d deep", field, maxMetaDepth)
		}
		if token.Kind() != '0' {
			continue
		}
		if n, _ := strconv.ParseFloat(token.String(), 64); math.IsInf(n, 0) {
			return nil, fault.Invalid.New("%s holds %.64s, which is too large a number; send it as a string", field, token.String())
		}
	}
	return object, nil
}
