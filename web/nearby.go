package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/web/access"
)

func (q *query) search() nearby.Search {
	return nearby.Search{Near: q.text("near"), Player: q.text("near_player"), RadiusKm: q.text("radius_km"), Box: q.text("box")}
}

// getNearby is for moderators, because three distances reveal a player's location.
func (s *Server) getNearby(c *call, search nearby.Search, view *rank.View) error {
	if err := c.needsHere(access.Moderate); err != nil {
		return err
	}
	c.forbidCaching()
	return c.respond(s.nearby.Page(c.ctx, c.board(), search, *view))
}

func (s *Server) getLocation(c *call) error {
	c.forbidCaching()
	return c.respond(s.nearby.Location(c.ctx, c.board(), c.path("player")))
}
