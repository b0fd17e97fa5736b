package web

import (
	"cmp"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
)

func (s *Server) getPlayer(c *call) error {
	table, around := c.query.table(), c.query.whole("around", rank.NoNeighbours, 0, rank.MaxAround)
	if c.query.flag("fresh", false); c.query.err != nil { // it always is
		return c.query.err
	}
	return c.respond(s.engine.Player(c.ctx, c.board(), table, c.path("player"), around))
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
	return c.respond(s.engine.Patch(c.ctx, c.board(), c.path("player"), *patch))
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
	err := cmp.Or(rank.DecodeJSON(body, &patch, "name", freeForm, "location"), json.Unmarshal(body, &raw))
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
	return c.done(s.engine.Erase(c.ctx, c.board(), c.path("player"), segment))
}

func (s *Server) correctScore(c *call) error {
	var correction rank.Correction
	table := c.query.table()
	if err := cmp.Or(c.query.err, c.decode(&correction)); err != nil {
		return err
	}
	return c.done(s.engine.Correct(c.ctx, c.board(), table, c.path("player"), correction))
}

func (s *Server) getHistory(c *call) error {
	player, err := c.caller.ActsAs(c.path("player"))
	if err != nil {
		return err
	}
	history, err := s.engine.History(c.ctx, c.board(), player)
	return c.respond(gin.H{"history": history}, err)
}
