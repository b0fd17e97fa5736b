package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/web/access"
)

func (q *query) search() nearby.Search {
	return nearby.Search{Near: q.text("near"), Player: q.text("near_player"), RadiusKm: q.text("radius_km"), Box: q.text("box")}
}

// getNearby is for keys only, as three distances give a player's place away.
func (s *Server) getNearby(c *call, search nearby.Search, view *rank.View) error {
	if err := c.caller.Needs(access.Writer); err != nil {
		return err
	}
	c.forbidCaching()
	return answer(c, func(b *rank.Board) (*nearby.Page, error) { return nearby.Rank(c.ctx, s.host, b, search, view) })
}

func (s *Server) getLocation(c *call) error {
	c.forbidCaching()
	return answer(c, func(b *rank.Board) (nearby.Location, error) { return nearby.Find(c.ctx, s.host, b, c.path("player")) })
}
