package web

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/web/access"
)

func (s *Server) keyRoutes() []Route {
	return []Route{
		route("POST /v1/tokens", access.Tokens, "", s.postToken).reads(mediumBody).unaudited(),
		route("POST /v1/keys", access.Admin, "", s.postKey).reads(mediumBody).auditedBy("key.create", describeKey),
		route("GET /v1/keys", access.Admin, "", s.listKeys),
		route("DELETE /v1/keys/:name", access.Admin, "", s.deleteKey).audited("key.withdraw"),
		route("POST /v1/keys/rotate", access.Admin, "", s.rotateKeys).audited("key.rotate"),
		route("GET /v1/audit", access.Admin, "board after limit", s.getAudit),
	}
}

func (s *Server) postKey(c *call) error {
	var spec access.KeySpec
	if err := c.decode(&spec); err != nil {
		return err
	}
	c.forbidCaching()
	key, err := s.Keys.Create(c.ctx, spec)
	return c.respondToPut(key, true, err)
}

func (s *Server) listKeys(c *call) error {
	c.forbidCaching()
	keys, err := s.Keys.List(c.ctx)
	return c.respond(gin.H{"keys": keys}, err)
}

func (s *Server) deleteKey(c *call) error { return c.done(s.Keys.Withdraw(c.ctx, c.path("name"))) }

func (s *Server) rotateKeys(c *call) error { return c.done(s.Keys.Rotate(c.ctx)) }

func (s *Server) getAudit(c *call) error {
	filter := audit.Filter{Board: c.query.text("board"), After: c.query.text("after"), Limit: c.query.limit()}
	if c.query.err != nil {
		return c.query.err
	}
	c.forbidCaching()
	return c.respond(s.audit.Read(c.ctx, filter))
}

// ownScoresUnless returns the call's context. Unless the caller has the given permission,
// the context lets them strike or edit only what their own key sent.
func (c *call) ownScoresUnless(lifts access.Permission) context.Context {
	if c.caller.May.Allows(lifts) {
		return c.ctx
	}
	return rank.WithOwnScoresOnly(c.ctx, c.caller.Key)
}
