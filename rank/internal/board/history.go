package board

import (
	"errors"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/input"
)

// History is how many recent scores a board keeps for each player, or HistoryAll.
type History int

// HistoryAll keeps every score. In JSON it is "all".
const HistoryAll History = -1

const maxHistory = 100

var errHistory = errors.New("not a history setting")

// KeepsAll reports whether the board keeps every score.
func (s *Settings) KeepsAll() bool { return s.History == HistoryAll }

// Recent returns how many scores a player's history shows at once.
func (h History) Recent() int {
	if h == HistoryAll {
		return maxHistory
	}
	return int(h)
}

func (h History) check() error { return input.CheckRange("history", h.Recent(), 0, maxHistory) }

// Expected describes the type to a client.
func (History) Expected() string {
	return "a whole number from 0 to " + strconv.Itoa(maxHistory) + `, or "all"`
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (h *History) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch n, err := strconv.Atoi(token.String()); {
	case token.Kind() == 'n':
		*h = 0
	case token.Kind() == '"' && token.String() == "all":
		*h = HistoryAll
	case token.Kind() == '0' && err == nil && n >= 0:
		*h = History(n)
	default:
		return errHistory
	}
	return nil
}

// MarshalJSONTo implements json.MarshalerTo.
func (h History) MarshalJSONTo(enc *jsontext.Encoder) error {
	if h == HistoryAll {
		return enc.WriteToken(jsontext.String("all"))
	}
	return enc.WriteToken(jsontext.Int(int64(h)))
}
