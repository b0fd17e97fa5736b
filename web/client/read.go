package client

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// A Query chooses a table and its rows. The zero value is the top 10 of the default window. The server refuses a field
// that the call does not take.
type Query struct {
	Window, Period, Segment string

	Limit, Offset int
	After         string   // the Next of the page before
	Players       []string // keeps only these, such as someone's friends
	Fresh         bool     // includes the latest writes of every node

	Me     string // for Watch: a player to follow
	Around int    // for Player, and with Me: how many rows to add on each side

	// Other has any of the API's other parameters, such as group_of.
	Other url.Values
}

func (q Query) values() url.Values {
	values := url.Values{}
	for name, value := range map[string]string{"window": q.Window, "period": q.Period, "segment": q.Segment, "after": q.After, "me": q.Me} {
		if value != "" {
			values.Set(name, value)
		}
	}
	for name, value := range map[string]int{"limit": q.Limit, "offset": q.Offset, "around": q.Around} {
		if value != 0 {
			values.Set(name, strconv.Itoa(value))
		}
	}
	if q.Fresh {
		values.Set("fresh", "true")
	}
	values["player"] = q.Players
	maps.Copy(values, q.Other)
	return values
}

// An Entry is a player's row in a table.
type Entry struct {
	Rank     int             `json:"rank"` // 0 if the player has none
	Player   string          `json:"player"`
	Score    Number          `json:"score"`
	Tiebreak Numbers         `json:"tiebreak"`
	Name     string          `json:"name"`
	Meta     json.RawMessage `json:"meta"`
	Details  json.RawMessage `json:"details"`
	Played   int             `json:"played"`
	Status   string          `json:"status"`
	Members  int             `json:"members"` // of a team
}

// A Summary describes the table that rows come from.
type Summary struct {
	Total    int       `json:"total"`
	Period   string    `json:"period"`
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
	AsOf     time.Time `json:"as_of"`
	Final    bool      `json:"final"`
	Settling bool      `json:"settling"`
	Stale    bool      `json:"stale"`
}

// A Page is some of a table's rows.
type Page struct {
	Summary
	Entries []Entry `json:"entries"`
	Next    string  `json:"next"`   // set if there are more rows
	League  *Group  `json:"league"` // with group_of
}

// A Standing is where one player is in a table.
type Standing struct {
	Entry
	Summary
	Percentile float64  `json:"percentile"`
	Segments   []string `json:"segments"`
	Around     []Entry  `json:"around"`
	League     *Seat    `json:"league"`
}

// A Seat is a player's place in a league.
type Seat struct {
	Tier  string `json:"tier"`
	Group string `json:"group"`
	Rank  int    `json:"rank"`
	Zone  string `json:"zone"`
}

// A Group is one group of a league.
type Group struct {
	Tier       string `json:"tier"`
	Group      string `json:"group"`
	Size       int    `json:"size"`
	PromoteTo  int    `json:"promote_to"`  // the last place that goes up, or 0
	DemoteFrom int    `json:"demote_from"` // the first place that goes down, or 0
}

// Entries reads a page of a table.
func (c *Client) Entries(ctx context.Context, board string, query Query) (page Page, err error) {
	err = c.read(ctx, &page, query, board, "entries")
	return page, err
}

// Player reads where a player stands. The error's code is "player_not_found" if they have no visible row.
func (c *Client) Player(ctx context.Context, board, player string, query Query) (standing Standing, err error) {
	err = c.read(ctx, &standing, query, board, "players", player)
	return standing, err
}

func (c *Client) read(ctx context.Context, reply any, query Query, board string, parts ...string) error {
	path, err := boardPath(board, parts...)
	if err != nil {
		return err
	}
	return c.Call(ctx, http.MethodGet, path+"?"+query.values().Encode(), nil, reply)
}
