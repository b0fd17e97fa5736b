package board

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// Settings are what an admin chooses for a board.
type Settings struct {
	Name      string                  `json:"name"`
	Title     string                  `json:"title"`
	Public    bool                    `json:"public"`
	Order     Order                   `json:"order"`
	Operator  Operator                `json:"operator"`
	CountBest int                     `json:"count_best,omitzero"`
	MinScores int                     `json:"min_scores,omitzero"`
	Decimals  points.Scale            `json:"decimals"`
	Round     bool                    `json:"round"`
	Format    *Format                 `json:"format,omitzero"`
	Bounds    *Bounds                 `json:"bounds,omitzero"`
	Tiebreak  Tiebreaks               `json:"tiebreak,omitzero"`
	Ties      Ties                    `json:"ties"`
	Windows   []WindowSpec            `json:"windows"`
	Timezone  string                  `json:"timezone"`
	OpensAt   *input.Time             `json:"opens_at,omitzero"`
	ClosesAt  *input.Time             `json:"closes_at,omitzero"`
	Events    map[string]input.Number `json:"events,omitempty"`
	Submit    Submit                  `json:"submit"`
	Guests    bool                    `json:"guests"`
	Rate      int                     `json:"rate"` // writes a minute for each player's token
	History   History                 `json:"history"`
	Shards    int                     `json:"shards"`

	// Settling says that the board is being ranked again, and is read by its old rules meanwhile. An edit cannot set it.
	Settling bool `json:"settling,omitzero"`

	// Features has the settings that features add, each as JSON under its name.
	Features map[string]jsontext.Value `json:",embed"`
}

type (
	// An Order says whether high or low numbers come first.
	Order string
	// An Operator says how a player's scores are combined.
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

	Add     Operator = "add"
	Best    Operator = "best"
	Latest  Operator = "latest"
	Average Operator = "average"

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
	maxShards  = 64
)

// Defaults returns the default settings of a board.
func Defaults(name string) Settings {
	return Settings{
		Name: name, Title: name, Order: Desc, Operator: Add, Ties: Shared, Windows: []WindowSpec{{Name: "all"}},
		Timezone: "UTC", Submit: SubmitNothing, Rate: 600, Shards: 1,
	}
}

// Edited applies edit to a deep copy of the settings, and returns the copy.
func (s Settings) Edited(edit func(*Settings) error) (next Settings, _ error) {
	text, _ := json.Marshal(s) // they were decoded from the catalog's JSON
	_ = json.Unmarshal(text, &next)
	if err := edit(&next); err != nil {
		return s, err
	}
	if next.Name != s.Name {
		return s, fault.Invalid.New("name %.70q is not the one in the URL; a board cannot be renamed, but its title can", next.Name)
	}
	next.Title, next.Settling = cmp.Or(next.Title, s.Name), false

	// Go code can set values that JSON cannot hold, so return what the other nodes will decode.
	var stored Settings
	text, err := json.Marshal(next)
	if err = cmp.Or(err, json.Unmarshal(text, &stored)); err != nil {
		return s, fault.Invalid.New("the settings cannot be stored: %.200s", err)
	}
	return stored, nil
}

// Merge overwrites the settings that a JSON object names, as PUT does. Unknown fields go to Features.
func (s *Settings) Merge(patch []byte) error {
	var named Settings
	_ = json.Unmarshal(patch, &named) // Decode reports what is wrong
	windows, events, features := s.Windows, s.Events, s.Features
	s.Windows, s.Events, s.Features = nil, nil, nil // each is replaced whole
	if named.Format != nil {
		s.Format = nil
	}
	if named.Bounds != nil {
		s.Bounds = nil
	}
	nullable := slices.Collect(maps.Keys(named.Features))
	for i, w := range named.Windows {
		for name := range w.Features {
			nullable = append(nullable, fmt.Sprintf("/windows/%d/%s", i, name))
		}
	}
	err := input.Decode(patch, s, append(nullable, "format", "bounds", "tiebreak", "count_best", "min_scores", "opens_at", "closes_at")...)
	if s.Windows == nil {
		s.Windows = windows
	}
	if s.Events == nil {
		s.Events = events
	}
	changed := s.Features
	if s.Features = features; features == nil {
		s.Features = changed
	}
	maps.Copy(s.Features, changed)
	return err
}

// check validates every setting but the bounds, windows and events, which are checked as they are compiled.
func (s *Settings) check() error {
	return cmp.Or(
		input.CheckName("the board's name", s.Name),
		input.CheckText("title", s.Title, maxTitle),
		input.CheckChoice("order", s.Order, Desc, Asc),
		input.CheckChoice("operator", s.Operator, Add, Best, Latest, Average),
		s.checkCounting(),
		input.CheckRange("decimals", int(s.Decimals), 0, points.MaxDecimals),
		s.Format.check(),
		s.Tiebreak.check(),
		input.CheckChoice("ties", s.Ties, Shared, Dense, First),
		input.CheckRange("the number of windows", len(s.Windows), 1, maxWindows),
		input.CheckRange("the number of events", len(s.Events), 0, maxEvents),
		input.CheckChoice("submit", s.Submit, SubmitNothing, SubmitEvents, SubmitScores),
		input.CheckRange("rate", s.Rate, 1, maxRate),
		s.History.check(),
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

// within adds a prefix to the message of a *fault.Error.
func within(err error, format string, name string) error {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f.Code.New(format+": %s", name, f.Message)
	}
	return err
}

// changedRule returns the name of a setting that next changes and that stored rows depend on, or "".
func (s *Settings) changedRule(next *Settings) string {
	changed := map[string]bool{
		"order": s.Order != next.Order, "operator": s.Operator != next.Operator, "decimals": s.Decimals != next.Decimals,
		"tiebreak": !s.Tiebreak.sameRule(next.Tiebreak), "ties": s.Ties != next.Ties, "timezone": s.Timezone != next.Timezone,
		"count_best": s.CountBest != next.CountBest, "min_scores": s.MinScores != next.MinScores,
		"shards": s.Shards != next.Shards, `whether history is "all"`: s.KeepsAll() != next.KeepsAll(),
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if changed[name] {
			return name
		}
	}
	return ""
}
