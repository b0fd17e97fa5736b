package input

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Numbers is the exact text of a JSON number, or of a list of numbers with no white space. It is empty if none was given.
type Numbers string

// ListOf returns a list of numbers.
func ListOf(items ...Number) Numbers {
	text := []byte{'['}
	for i, item := range items {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, item...)
	}
	return Numbers(append(text, ']'))
}

// Items returns the numbers of a list, or the one number.
func (n Numbers) Items() (items []Number) {
	if list := strings.TrimSuffix(strings.TrimPrefix(string(n), "["), "]"); list != "" {
		for item := range strings.SplitSeq(list, ",") {
			items = append(items, Number(item))
		}
	}
	return items
}

// Expected describes the type to a client.
func (Numbers) Expected() string { return "a number, or a list of numbers" }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Numbers) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	if value.Kind() == '0' {
		*n = Numbers(value)
		return nil
	}
	// Valid JSON with only these characters between its brackets is a list of numbers.
	list := strings.Join(strings.Fields(string(value)), "")
	if value.Kind() != '[' || strings.Trim(list[1:len(list)-1], "0123456789+-.eE,") != "" {
		return errUnexpected
	}
	*n = Numbers(list)
	return nil
}

// MarshalJSONTo implements json.MarshalerTo. Empty Numbers are null.
func (n Numbers) MarshalJSONTo(enc *jsontext.Encoder) error { return Number(n).MarshalJSONTo(enc) }
