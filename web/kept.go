package web

import (
	"cmp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

const keptScorePath = playerPath + "/scores/:id"

func (s *Server) keptRoutes() []Route {
	return []Route{
		route("GET "+boardPath+"/scores", access.Moderate, "after limit struck", s.listScores),
		route("PUT "+keptScorePath, access.Post|access.Moderate, "own", s.putScore).readsOnBoard(mediumBody).audited("score.edit"),
		route("DELETE "+keptScorePath, access.Post|access.Moderate, "own", s.strikeScore).audited("score.strike"),
		route("DELETE "+boardPath+"/matches/:id", access.Post|access.Moderate, "", s.strikeMatch).audited("match.strike"),
	}
}

func (q *query) scoreFilter() rank.ScoreFilter {
	return rank.ScoreFilter{After: q.text("after"), Limit: q.limit(), Struck: q.flag("struck", false)}
}

func (s *Server) listScores(c *call) error {
	filter := c.query.scoreFilter()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Scores(c.ctx, c.board(), filter))
}

func (s *Server) strikeScore(c *call) error {
	ref := rank.ScoreRef{Player: c.path("player"), ID: c.path("id"), Own: c.query.flag("own", false)}
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Strike(c.ownScoresUnless(access.Moderate), c.board(), ref))
}

func (s *Server) putScore(c *call) error {
	var score rank.Score
	own, player, id := c.query.flag("own", false), rank.ID(c.path("player")), rank.ID(c.path("id"))
	err := c.withBody(func(body []byte) (err error) {
		score, err = c.readScore(body, replyOptions{rank: true})
		return err
	})
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	if cmp.Or(score.Player, player) != player || cmp.Or(score.ID, id) != id {
		return rank.CodeInvalid.New("player and id must be those in the URL, or be left out; to move a score, strike it and post another")
	}
	score.Player, score.ID = player, id
	return c.respond(s.engine.PutScore(c.ownScoresUnless(access.Moderate), c.board(), score, own))
}

func (s *Server) strikeMatch(c *call) error {
	return c.respond(s.matches.Strike(c.ownScoresUnless(access.Moderate), c.board(), c.path("id")))
}
