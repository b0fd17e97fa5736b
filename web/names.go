package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/web/access"
)

// findsEveryone reports whether a search also gives players who have no visible row. A key that
// may read and post needs them, or it would enter a known player's score under a new id.
func (c *call) findsEveryone() bool {
	return c.mayHere(access.Moderate) || c.caller.May.Allows(access.Read) && c.mayHere(access.Post)
}

// getPlayers searches by name, for any reader. Without a name it lists every player, for a moderator.
func (s *Server) getPlayers(c *call) error {
	search := names.Search{Table: c.query.table(), Name: c.query.text("name"), Everyone: c.findsEveryone()}
	if search.Name == "" {
		if err := c.needsHere(access.Moderate); err != nil {
			return err
		}
		if search.Table != (rank.Table{}) {
			return rank.CodeInvalid.New("window, period and segment go with name; the list of all players has no ranks")
		}
		return listPlayers(s.engine.Players)(c)
	}
	if c.query.text("after") != "" {
		return rank.CodeInvalid.New("after does not go with name; raise limit, or give more of the name")
	}
	if search.Limit = c.query.whole("limit", names.DefaultLimit, 1, rank.MaxLimit); c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.names.Search(c.ctx, c.board(), search))
}
