package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/standings"
)

func (s *Server) listHidden(c *call) error {
	after, limit := c.query.text("after"), c.query.whole("limit", 100, 1, standings.MaxLimit)
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*rank.HiddenPlayers, error) { return s.Engine.Hidden(b, after, limit) })
}

func (s *Server) listPlayers(c *call) error {
	after, limit := c.query.text("after"), c.query.whole("limit", 100, 1, 1000)
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*rank.PlayerList, error) { return s.Engine.Players(b, after, limit) })
}
