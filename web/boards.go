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
		return c.respondToPut(s.engine.PutBoard(c.ctx, c.board(), func(s *rank.Settings) error { return s.Merge(body) }))
	})
}

func (s *Server) getBoard(c *call) error { return c.respond(s.engine.Settings(c.ctx, c.board())) }

func (s *Server) deleteBoard(c *call) error { return c.done(s.engine.DeleteBoard(c.ctx, c.board())) }

func (s *Server) resetBoard(c *call) error { return c.done(s.engine.Reset(c.ctx, c.board())) }

func (s *Server) deleteWindow(c *call) error {
	return c.done(s.engine.DeleteWindow(c.ctx, c.board(), c.path("window")))
}

func (s *Server) listBoards(c *call) error {
	filter := rank.BoardFilter{After: c.query.text("after"), Limit: c.query.limit(), PublicOnly: !c.caller.CoversAll(), Also: c.caller.Boards}
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Boards(c.needing(access.Reader), filter))
}
