package web

func (s *Server) listHidden(c *call) error {
	after, limit := c.query.text("after"), c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Hidden(c.ctx, c.board(), after, limit))
}

func (s *Server) listPlayers(c *call) error {
	after, limit := c.query.text("after"), c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Players(c.ctx, c.board(), after, limit))
}
