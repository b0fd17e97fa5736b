package web

import (
	"cmp"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/rank/standings"
)

func (s *Server) getPlayer(c *call) error {
	table, around := c.query.table(), c.query.whole("around", -1, 0, standings.MaxAround)
	if c.query.flag("fresh", false); c.query.err != nil { // it always is
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*standings.Standing, error) {
		return s.Engine.Standings.Player(b, table, c.path("player"), around)
	})
}

func (s *Server) patchPlayer(c *call) error {
	var patch *rank.Patch
	err := c.withBody(func(body []byte) (err error) {
		patch, err = decodePatch(body)
		return err
	})
	if err != nil {
		return err
	}
	return answer(c, func(b *board.Board) (*rank.PlayerInfo, error) { return s.Engine.Patch(b, c.path("player"), patch) })
}

// decodePatch reads the body of a PATCH, in which null releases a name or meta, and clears a location.
func decodePatch(body []byte) (*rank.Patch, error) {
	var patch struct {
		rank.Patch
		Location jsontext.Value `json:"location"`
	}
	var raw struct { // tells a null name from an absent one
		Name jsontext.Value `json:"name"`
	}
	err := cmp.Or(input.Decode(body, &patch, "name", freeForm, "location"), json.Unmarshal(body, &raw))
	if err == nil && patch.Location != nil {
		patch.Also, err = nearby.Move(patch.Location)
	}
	patch.ReleaseName, patch.ReleaseMeta = raw.Name.Kind() == 'n', patch.Meta.Kind() == 'n'
	if patch.ReleaseMeta {
		patch.Meta = nil
	}
	return &patch.Patch, err
}

func (s *Server) erasePlayer(c *call) error {
	segment := c.query.text("segment")
	if c.query.err != nil {
		return c.query.err
	}
	return c.done(c.withBoard(func(b *board.Board) error { return s.Engine.Erase(b, c.path("player"), segment) }))
}

func (s *Server) correctScore(c *call) error {
	var correction rank.Correction
	table := c.query.table()
	if err := cmp.Or(c.query.err, c.decode(&correction)); err != nil {
		return err
	}
	return c.done(c.withBoard(func(b *board.Board) error { return s.Engine.Correct(b, table, c.path("player"), correction) }))
}

func (s *Server) getHistory(c *call) error {
	player, err := c.caller.ActsAs(c.path("player"))
	if err != nil {
		return err
	}
	return answer(c, func(b *board.Board) (gin.H, error) {
		history, err := s.Engine.History(b, player)
		return gin.H{"history": history}, err
	})
}
