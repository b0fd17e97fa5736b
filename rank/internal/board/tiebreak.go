package board

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// MaxTiebreaks is the most tie-breaks that a board can have.
const MaxTiebreaks = 4

const maxTiebreakName = 64

// A Tiebreak is a number that orders rows whose scores are equal.
type Tiebreak struct {
	Name     string       `json:"name"`
	Order    Order        `json:"order"`
	Decimals points.Scale `json:"decimals,omitzero"`
}

// Tiebreaks are a board's tie-breaks, the strongest first. A single one may have no name. In JSON
// it is then just its order, and scores and rows carry a number in place of a list.
type Tiebreaks []Tiebreak

// TiebreakUnits has a value for each of a board's Tiebreaks, in that tie-break's smallest unit. The rest are zero.
type TiebreakUnits [MaxTiebreaks]int64

// Neg returns the values with their signs reversed.
func (t TiebreakUnits) Neg() TiebreakUnits {
	for i := range t {
		t[i] = -t[i]
	}
	return t
}

var errUnnamed = errors.New("a tie-break has no name")

// IsList reports whether scores and rows carry a list of tie-breaks.
func (ts Tiebreaks) IsList() bool { return len(ts) > 1 || len(ts) == 1 && ts[0].Name != "" }

// IsZero reports whether there are no tie-breaks.
func (ts Tiebreaks) IsZero() bool { return len(ts) == 0 }

// Expected describes the type to a client.
func (Tiebreaks) Expected() string {
	return `"asc", "desc", or a list such as [{"name":"time","order":"asc"}] in which each has a name`
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom. It replaces the whole list.
func (ts *Tiebreaks) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*ts = nil
	if dec.PeekKind() == '[' {
		err := json.UnmarshalDecode(dec, (*[]Tiebreak)(ts))
		if err == nil && slices.ContainsFunc(*ts, func(t Tiebreak) bool { return t.Name == "" }) {
			return errUnnamed
		}
		return err
	}
	switch token, err := dec.ReadToken(); {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '"':
		return errUnnamed
	case token.String() != "":
		*ts = Tiebreaks{{Order: Order(token.String())}}
	}
	return nil
}

// MarshalJSONTo implements json.MarshalerTo.
func (ts Tiebreaks) MarshalJSONTo(enc *jsontext.Encoder) error {
	if len(ts) == 1 && ts[0] == (Tiebreak{Order: ts[0].Order}) {
		return enc.WriteToken(jsontext.String(string(ts[0].Order)))
	}
	return json.MarshalEncode(enc, []Tiebreak(ts))
}

func (ts Tiebreaks) check() error {
	if len(ts) == 1 && !ts.IsList() {
		return input.CheckChoice("tiebreak", ts[0].Order, Asc, Desc)
	}
	err := input.CheckRange("the number of tie-breaks in tiebreak", len(ts), 0, MaxTiebreaks)
	for i := 0; err == nil && i < len(ts); i++ {
		t, field := ts[i], ts.field(i)
		err = cmp.Or(
			input.CheckVisibleText(field+".name", t.Name, maxTiebreakName),
			refuse(slices.ContainsFunc(ts[:i], func(u Tiebreak) bool { return u.Name == t.Name }), "tiebreak has %q twice", t.Name),
			input.CheckChoice(field+".order", t.Order, Asc, Desc),
			input.CheckRange(field+".decimals", int(t.Decimals), 0, points.MaxDecimals),
		)
	}
	return err
}

// field names one of the tie-breaks in an error.
func (ts Tiebreaks) field(i int) string {
	if !ts.IsList() {
		return "tiebreak"
	}
	return fmt.Sprintf("tiebreak.%d", i)
}

// sameRule reports whether two lists give rows the same keys. Names do not matter.
func (ts Tiebreaks) sameRule(other Tiebreaks) bool {
	return slices.EqualFunc(ts, other, func(t, u Tiebreak) bool { return t.Order == u.Order && t.Decimals == u.Decimals })
}

// Format writes the values as clients get them. It returns "" if there are no tie-breaks.
func (ts Tiebreaks) Format(units TiebreakUnits) input.Numbers {
	if len(ts) == 0 {
		return ""
	}
	if !ts.IsList() {
		return input.Numbers(ts[0].Decimals.Format(units[0]))
	}
	var items [MaxTiebreaks]input.Number
	for i, t := range ts {
		items[i] = t.Decimals.Format(units[i])
	}
	return input.ListOf(items[:len(ts)]...)
}

// CheckTotals refuses a player's totals if one is too large to stay exact.
func (ts Tiebreaks) CheckTotals(units *TiebreakUnits) error {
	for i := range ts {
		if !points.Fits(units[i]) {
			return ts[i].Decimals.OutOfRange("the player's total " + ts.field(i))
		}
	}
	return nil
}

// ParseTiebreak converts a client's tie-breaks. If there are none, each is zero.
func (b *Board) ParseTiebreak(given input.Numbers) (units TiebreakUnits, err error) {
	if given == "" {
		return units, nil
	}
	ts, items := b.Tiebreak, given.Items()
	switch {
	case len(ts) == 0:
		return units, fault.Invalid.New("tiebreak is for boards that have the tiebreak setting")
	case len(items) != len(ts):
		return units, fault.Invalid.New("tiebreak must have one number for each of the board's tie-breaks: %d, not %d", len(ts), len(items))
	}
	for i := 0; err == nil && i < len(ts); i++ {
		if ts.IsList() {
			units[i], err = ts[i].Decimals.ParseOf(ts.field(i), "the tie-break's", items[i], b.Round)
		} else {
			units[i], err = points.ParseWhole("tiebreak", items[i])
		}
	}
	return units, err
}
