package web

import "github.com/rankcast/rankcast/rank/feature/queue"

func (s *Server) listRejects(c *call) error {
	after, limit := c.query.text("after"), c.query.whole("limit", queue.MaxRejects, 1, queue.MaxRejects)
	if c.query.err != nil {
		return c.query.err
	}
	c.forbidCaching()
	return c.respond(s.queues.Rejects(c.ctx, after, limit))
}
