package board

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/rank/points"
)

// Settings are what an admin chooses for a board.
type Settings struct {
	Name     string                  `json:"name"`
	Title    string                  `json:"title"`
	Public   bool                    `json:"public"`
	Order    Order                   `json:"order"`
	Operator Operator                `json:"operator"`
	Decimals points.Scale            `json:"decimals"`
	Round    bool                    `json:"round"`
	Tiebreak Order                   `json:"tiebreak,omitzero"`
	Ties     Ties                    `json:"ties"`
	Windows  []WindowSpec            `json:"windows"`
	Timezone string                  `json:"timezone"`
	OpensAt  *input.Time             `json:"opens_at,omitzero"`
	ClosesAt *input.Time             `json:"closes_at,omitzero"`
	Events   map[string]input.Number `json:"events,omitempty"`
	Submit   Submit                  `json:"submit"`
	Guests   bool                    `json:"guests"`
	Votes    bool                    `json:"votes"`   // a player's token may vote
	Rate     int                     `json:"rate"`    // writes a minute for each player's token
	History  int                     `json:"history"` // recent scores kept for each player
	Shards   int                     `json:"shards"`
}

type (
	// An Order says whether high or low numbers come first.
	Order string
	// An Operator says how a player's scores make one.
	Operator string
	// Ties says what ranks equal rows get.
	Ties string
	// Submit says what a player's token may post.
	Submit string
)

// The values of the settings.
const (
	Desc Order = "desc"
	Asc  Order = "asc"

	Add    Operator = "add"
	Best   Operator = "best"
	Latest Operator = "latest"

	Shared Ties = "shared"
	Dense  Ties = "dense"
	First  Ties = "first"

	SubmitNothing Submit = "server"
	SubmitEvents  Submit = "events"
	SubmitScores  Submit = "scores"
)

const (
	maxTitle   = 200
	maxWindows = 8
	maxEvents  = 256
	maxRate    = 60_000
	maxHistory = 100
	maxShards  = 64
)

// Defaults returns the settings of a board for which nothing was chosen.
func Defaults(name string) Settings {
	return Settings{
		Name: name, Title: name, Order: Desc, Operator: Add, Ties: Shared, Windows: []WindowSpec{{Name: "all"}},
		Timezone: "UTC", Submit: SubmitNothing, Rate: 600, Shards: 1,
	}
}

// Updated returns the settings with those in a JSON object replaced.
func (s Settings) Updated(patch []byte) (Settings, error) {
	next := s
	// Decoding would write through what these share with s.
	next.Windows, next.Events, next.OpensAt, next.ClosesAt = nil, nil, clone(s.OpensAt), clone(s.ClosesAt)
	if err := input.Decode(patch, &next, "tiebreak", "opens_at", "closes_at"); err != nil {
		return s, err
	}
	if next.Name != s.Name {
		return s, fault.Invalid.New("name %.70q is not the one in the URL; a board cannot be renamed, but its title can", next.Name)
	}
	if next.Windows == nil {
		next.Windows = s.Windows
	}
	if next.Events == nil {
		next.Events = s.Events
	}
	next.Title = cmp.Or(next.Title, s.Name)
	return next, nil
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// check covers all but the windows and events, which are checked as they are compiled.
func (s *Settings) check() error {
	return cmp.Or(
		input.CheckName("the board's name", s.Name),
		input.CheckText("title", s.Title, maxTitle),
		input.CheckChoice("order", s.Order, Desc, Asc),
		input.CheckChoice("operator", s.Operator, Add, Best, Latest),
		input.CheckRange("decimals", int(s.Decimals), 0, points.MaxDecimals),
		input.CheckChoice("tiebreak", cmp.Or(s.Tiebreak, Asc), Asc, Desc),
		input.CheckChoice("ties", s.Ties, Shared, Dense, First),
		input.CheckRange("the number of windows", len(s.Windows), 1, maxWindows),
		input.CheckRange("the number of events", len(s.Events), 0, maxEvents),
		input.CheckChoice("submit", s.Submit, SubmitNothing, SubmitEvents, SubmitScores),
		input.CheckRange("rate", s.Rate, 1, maxRate),
		input.CheckRange("history", s.History, 0, maxHistory),
		input.CheckRange("shards", s.Shards, 1, maxShards),
		refuse(s.Shards > 1 && s.Ties == Dense, "dense ties need one shard, as shards cannot add up their distinct scores"),
		refuse(s.OpensAt != nil && s.ClosesAt != nil && !s.OpensAt.Before(s.ClosesAt.Time), "closes_at must be after opens_at"),
	)
}

func refuse(wrong bool, format string, args ...any) error {
	if !wrong {
		return nil
	}
	return fault.Invalid.New(format, args...)
}

// within puts a prefix before the message of a fault.
func within(err error, format string, name string) error {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f.Code.New(format+": %s", name, f.Message)
	}
	return err
}

// changedRule names a setting that gives stored rows their meaning and that
// next changes, or returns "".
func (s *Settings) changedRule(next *Settings) string {
	changed := map[string]bool{
		"order": s.Order != next.Order, "operator": s.Operator != next.Operator, "decimals": s.Decimals != next.Decimals,
		"tiebreak": s.Tiebreak != next.Tiebreak, "ties": s.Ties != next.Ties, "timezone": s.Timezone != next.Timezone,
		"shards": s.Shards != next.Shards,
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if changed[name] {
			return name
		}
	}
	return ""
}
