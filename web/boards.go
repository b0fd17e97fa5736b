package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

func (s *Server) putBoard(c *call) error {
	return c.withBody(func(body []byte) error {
		if len(body) == 0 {
			body = []byte("{}") // every setting is optional
		}
		check := func(current *rank.Settings) error { return checkPreconditions(c.gin.Request.Header, current) }
		settings, created, err := s.engine.PutBoardIf(c.ctx, c.board(), check, func(s *rank.Settings) error { return s.Merge(body) })
		if err == nil {
			c.sendETag(settings)
		}
		return c.respondToPut(settings, created, err)
	})
}

func (s *Server) getBoard(c *call) error {
	settings, err := s.engine.Settings(c.ctx, c.board())
	if err == nil {
		c.sendETag(settings)
	}
	return c.respond(settings, err)
}

func (s *Server) deleteBoard(c *call) error { return c.done(s.engine.DeleteBoard(c.ctx, c.board())) }

func (s *Server) resetBoard(c *call) error { return c.done(s.engine.Reset(c.ctx, c.board())) }

func (s *Server) deleteWindow(c *call) error {
	return c.done(s.engine.DeleteWindow(c.ctx, c.board(), c.path("window")))
}

func (s *Server) listBoards(c *call) error {
	filter := rank.BoardFilter{After: c.query.text("after"), Limit: c.query.limit(), PublicOnly: !c.caller.MayEverywhere(access.Read)}
	if c.caller.May.Allows(access.Read) {
		filter.Also = c.caller.Boards
	}
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Boards(c.needing(access.Read), filter))
}
