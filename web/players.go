package web

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank"
)

// listPlayers returns the handler for a paged list of a board's players.
func listPlayers[T any](list func(ctx context.Context, board, after string, limit int) (T, error)) func(*call) error {
	return func(c *call) error {
		after, limit := c.query.text("after"), c.query.limit()
		if c.query.err != nil {
			return c.query.err
		}
		return c.respond(list(c.ctx, c.board(), after, limit))
	}
}

func (s *Server) getPlayer(c *call) error {
	table, around := c.query.table(), c.query.whole("around", rank.NoNeighbours, 0, rank.MaxAround)
	if c.readLocallyUnless(c.query.flag("fresh", false)); c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Player(c.ctx, c.board(), table, c.path("player"), around))
}

func (c *call) readPatch() (patch rank.Patch, err error) {
	err = c.withBody(func(body []byte) (err error) {
		patch, err = c.server.engine.DecodePatch(body)
		return err
	})
	return patch, err
}

func (s *Server) patchPlayer(c *call) error {
	patch, err := c.readPatch()
	if err != nil {
		return err
	}
	info, err := s.engine.Patch(c.ctx, c.board(), c.path("player"), patch)
	if err == nil && info.Unchanged { // a backend may send the name at every login
		c.changedNothing()
	}
	return c.respond(info, err)
}

func (s *Server) erasePlayer(c *call) error {
	segment := c.query.text("segment")
	if c.query.err != nil {
		return c.query.err
	}
	return c.done(s.engine.Erase(c.ctx, c.board(), c.path("player"), segment))
}

func (s *Server) correctScore(c *call) error {
	var correction rank.Correction
	table := c.query.table()
	if err := cmp.Or(c.query.err, c.decode(&correction)); err != nil {
		return err
	}
	return c.done(s.engine.Correct(c.ctx, c.board(), table, c.path("player"), correction))
}

func (s *Server) getHistory(c *call) error {
	player, err := c.caller.ActsAs(c.path("player"))
	filter := c.query.scoreFilter()
	if err = cmp.Or(err, c.query.err); err != nil {
		return err
	}
	return c.respond(s.engine.HistoryPage(c.ctx, c.board(), player, filter))
}
