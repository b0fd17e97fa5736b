package web

import (
	"github.com/rankcast/rankcast/rank"
)

func (s *Server) draw(c *call) error {
	view := c.query.tagged(c.query.view(rank.MaxLimit))
	options := rank.DrawOptions{Count: c.query.whole("count", 1, 1, rank.MaxLimit), Repeats: c.query.flag("repeats", false), Seed: c.query.text("seed")}
	if c.query.err != nil {
		return c.query.err
	}
	c.forbidCaching()
	return c.respond(s.engine.Draw(c.ctx, c.board(), *view, options))
}
