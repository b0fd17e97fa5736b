package web

import (
	"cmp"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/nearby"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/transfer"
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
	var patch struct {
		rank.Patch
		Location jsontext.Value `json:"location"`
	}
	err := c.decode(&patch, freeForm, "location")
	if err == nil && patch.Location != nil {
		patch.Also, err = nearby.Move(patch.Location)
	}
	if err != nil {
		return err
	}
	transfer.Track(&patch.Patch)
	return answer(c, func(b *board.Board) (*rank.Player, error) { return s.Engine.Patch(b, c.path("player"), &patch.Patch) })
}

func (s *Server) erasePlayer(c *call) error {
	segment := c.query.text("segment")
	if c.query.err != nil {
		return c.query.err
	}
	return c.done(c.withBoard(func(b *board.Board) error { return transfer.Erase(s.Engine, b, c.path("player"), segment) }))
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
