package web

import (
	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/web/access"
)

const webhookPath = boardPath + "/webhooks/:webhook"

func (s *Server) feedRoutes() []Route {
	return []Route{
		route("GET "+boardPath+"/feed", access.Feed, "after limit", s.getFeed),

		route("GET "+boardPath+"/webhooks", access.Admin, "", s.listWebhooks),
		route("PUT "+webhookPath, access.Admin, "", s.putWebhook).readsOnBoard(mediumBody).audited("webhook.put"),
		route("GET "+webhookPath, access.Admin, "", s.getWebhook),
		route("DELETE "+webhookPath, access.Admin, "", s.deleteWebhook).audited("webhook.delete"),
		route("POST "+webhookPath+"/test", access.Admin, "", s.testWebhook).unaudited(),
	}
}

func (s *Server) getFeed(c *call) error {
	after, limit := c.query.text("after"), c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.feed.Read(c.ctx, c.board(), after, limit))
}

func (s *Server) listWebhooks(c *call) error {
	all, err := s.webhooks.List(c.ctx, c.board())
	return c.respond(gin.H{"webhooks": all}, err)
}

func (s *Server) putWebhook(c *call) error {
	var spec webhooks.Spec
	if err := c.decode(&spec); err != nil {
		return err
	}
	c.forbidCaching()
	return c.respondToPut(s.webhooks.Put(c.ctx, c.board(), c.path("webhook"), spec))
}

func (s *Server) getWebhook(c *call) error {
	return c.respond(s.webhooks.Get(c.ctx, c.board(), c.path("webhook")))
}

func (s *Server) deleteWebhook(c *call) error {
	return c.done(s.webhooks.Delete(c.ctx, c.board(), c.path("webhook")))
}

func (s *Server) testWebhook(c *call) error {
	return c.respond(s.webhooks.Test(c.ctx, c.board(), c.path("webhook")))
}
