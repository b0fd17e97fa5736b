package web

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/matches"
)

// readMatch decodes each player by itself, so that their fields follow the rules for a posted score.
func readMatch(text []byte) (match matches.Match, _ error) {
	var body struct {
		ID      rank.ID          `json:"id"`
		At      *rank.Time       `json:"at"`
		Players []jsontext.Value `json:"players"`
	}
	if err := rank.DecodeJSON(text, &body, "players"); err != nil {
		return match, err
	}
	if err := rank.CheckRange("the number of players", len(body.Players), matches.MinPlayers, matches.MaxPlayers); err != nil {
		return match, err
	}
	match = matches.Match{ID: body.ID, At: body.At, Players: make([]matches.Player, len(body.Players))}
	for i, player := range body.Players {
		if err := rank.DecodeJSON(player, &match.Players[i], freeForm); err != nil {
			return match, matches.AboutPlayer(i, err)
		}
	}
	return match, nil
}

func (s *Server) postMatch(c *call) error {
	var match matches.Match
	err := c.withBody(func(body []byte) (err error) {
		match, err = readMatch(body)
		return err
	})
	if err != nil {
		return err
	}
	for i := range match.Players {
		match.Players[i].Key = c.caller.ScopedKey()
	}
	return c.respond(s.matches.Submit(c.ctx, c.board(), match))
}
