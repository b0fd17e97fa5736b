package web

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

// acrossRoutes are the calls about one player on many boards.
func (s *Server) acrossRoutes() []Route {
	const path, parameters = "/v1/players/:player", "boards after"
	return []Route{
		route("GET "+path, access.Read, parameters+" window segment", s.getPlayerAcross),
		route("PATCH "+path, access.Moderate, parameters, s.patchPlayerAcross).reads(mediumBody).auditedByHandler("player.change", describePatch),
		route("DELETE "+path, access.Moderate, parameters+" block", s.erasePlayerAcross).auditedByHandler("player.erase", describeErase),
		route("DELETE "+path+"/block", access.Moderate, parameters, s.unblockPlayer).auditedByHandler("player.unblock", describeErase),
		route("GET "+path+"/export", access.Moderate, parameters, s.exportPlayer),
	}
}

// patterns reads a parameter that may be repeated, and that may have several patterns with commas between.
func (q *query) patterns(name string) (patterns rank.Patterns) {
	for _, p := range q.parameters {
		if p.name == name {
			patterns = append(patterns, strings.Split(p.value, ",")...)
		}
	}
	q.note(patterns.Check(name))
	return patterns
}

// selection returns those of the boards that the request names on which the caller has the route's permission. Call it after
// reading the other parameters, as it returns their error too. The name of no other board is read, so none can show in a cursor.
func (c *call) selection() (rank.Selection, error) {
	asked, needs := c.query.patterns("boards"), c.route.Needs
	s := rank.Selection{After: c.query.text("after"), BeforeChange: c.auditBoard}
	if c.query.err != nil {
		return s, c.query.err
	}
	if c.caller.May.Allows(needs) {
		s.Boards = asked.Intersect(c.caller.Boards)
	}
	if needs == access.Read && !c.caller.MayEverywhere(needs) {
		s.Public = asked
	} else if len(s.Boards) == 0 {
		return s, c.caller.NeedsBoard(asked[0])
	}
	return s, nil
}

func (s *Server) getPlayerAcross(c *call) error {
	table := c.query.table()
	boards, err := c.selection()
	if err = cmp.Or(err, rank.CheckID("segment", cmp.Or(table.Segment, "-"))); err != nil {
		return err
	}
	return c.respond(s.engine.PlayerAcross(c.ctx, boards, table, c.path("player")))
}

func (s *Server) exportPlayer(c *call) error {
	boards, err := c.selection()
	if err != nil {
		return err
	}
	page, err := s.engine.ExportAcross(c.ctx, boards, c.path("player"))
	if err != nil {
		return err
	}
	c.forbidCaching()
	return c.reply(playerExport{c.path("player"), page})
}

type playerExport struct {
	Player string `json:"player"`
	*rank.BoardPage[jsontext.Value]
}

func (s *Server) patchPlayerAcross(c *call) error {
	boards, err := c.selection()
	if err != nil {
		return err
	}
	patch, err := c.readPatch()
	if err != nil {
		return err
	}
	return c.respond(withProgress(s.engine.PatchAcross(c.ctx, boards, c.path("player"), patch)))
}

func (s *Server) erasePlayerAcross(c *call) error {
	block := c.query.flag("block", false)
	boards, err := c.selection()
	if err != nil {
		return err
	}
	page, err := s.engine.EraseAcross(c.ctx, boards, c.path("player"), block)
	if err == nil {
		err = s.audit.Forget(c.ctx, c.path("player"), boards.Boards) // the log also has boards that have been deleted
	}
	return c.respond(withProgress(page, err))
}

func (s *Server) unblockPlayer(c *call) error {
	boards, err := c.selection()
	if err != nil {
		return err
	}
	return c.respond(withProgress(s.engine.UnblockAcross(c.ctx, boards, c.path("player"))))
}

// withProgress makes the reply to a change that failed on some boards say which they were, and which were changed.
func withProgress[T any](page *rank.BoardPage[T], err error) (*rank.BoardPage[T], error) {
	if err == nil || page == nil {
		return page, err
	}
	return nil, &detailedError{err, struct {
		failure
		*rank.BoardPage[T]
	}{failure{rank.ErrorOf(err)}, page}}
}
