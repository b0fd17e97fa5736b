package web

import (
	"cmp"
	"net/http"

	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/web/access"
)

func (s *Server) resultRoutes() []Route {
	return []Route{
		route("GET "+boardPath+"/results", access.Read, "window period of limit after", s.getFinalResults),
		route("POST "+boardPath+"/results", access.Manage, "window period", s.makeFinal).audited("period.finalize"),
		route("GET "+playerPath+"/results", access.Read, "window period unclaimed limit after", s.getPlayerResults),
		route("POST "+playerPath+"/claims", moderator|access.Manage, "", s.postClaim).readsOnBoard(smallBody, actsAsPlayer).auditedByHandler("prize.claim", nil),
	}
}

func (s *Server) getFinalResults(c *call) error {
	query := results.Query{Window: c.query.text("window"), Period: c.query.text("period"), Of: c.query.of(), After: c.query.text("after"), Limit: c.query.limit()}
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.results.Page(c.ctx, c.board(), query))
}

func (s *Server) makeFinal(c *call) error {
	table := c.query.table()
	if c.query.err != nil {
		return c.query.err
	}
	page, err := s.results.MakeFinal(c.ctx, c.board(), table.Window, table.Period)
	if err == nil && page.Settling {
		return writeJSON(c.gin, http.StatusAccepted, page)
	}
	return c.respond(page, err)
}

func (s *Server) getPlayerResults(c *call) error {
	query := results.PlayerQuery{
		Window: c.query.text("window"), Period: c.query.text("period"), Unclaimed: c.query.flag("unclaimed", false),
		After: c.query.text("after"), Limit: c.query.limit(),
	}
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.results.OfPlayer(c.ctx, c.board(), c.path("player"), query))
}

func (s *Server) postClaim(c *call) error {
	claim := results.Claim{BeforeChange: c.recordDeferred} // any guest may call, so a claim in vain must write nothing
	player, err := c.caller.ActsAs(c.path("player"))
	if err = cmp.Or(err, c.decode(&claim)); err != nil {
		return err
	}
	won, err := s.results.Claim(c.ctx, c.board(), player, claim)
	if err == nil && won.Duplicate {
		c.changedNothing()
	}
	return c.respond(won, err)
}
