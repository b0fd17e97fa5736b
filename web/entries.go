package web

import (
	"net/http"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
)

func (s *Server) getEntries(c *call) error {
	view, search, fresh := c.query.tagged(c.query.view(rank.MaxLimit)), c.query.search(), c.query.flag("fresh", false)
	groupOf, isNearby := c.query.groupOf(view), search != (nearby.Search{})
	if groupOf != "" && isNearby {
		c.query.note(rank.CodeInvalid.New("group_of does not go with near, near_player or box"))
	}
	if c.query.err != nil {
		return c.query.err
	}
	if c.readLocallyUnless(fresh); groupOf != "" {
		return c.respond(s.leagues.Group(c.ctx, c.board(), groupOf, *view))
	}
	if isNearby {
		return s.getNearby(c, search, view)
	}
	if fresh || !view.IsTop() {
		return c.respond(s.engine.Page(c.ctx, c.board(), *view))
	}
	return c.withBoard(func(b *rank.Board) error {
		reply, err := s.Cache.Lookup(b, view).Get(b)
		if err == nil {
			write(c.gin, http.StatusOK, reply.JSON())
		}
		return err
	})
}

// readLocallyUnless lets the call read the node's copy of the board, unless the client asked for every node's latest writes.
func (c *call) readLocallyUnless(fresh bool) {
	if !fresh {
		c.ctx = rank.WithLocalReads(c.ctx)
	}
}

// tagged narrows a view to the players in the segments that tag names. A single tag ranks
// them by their scores in the view's table, whereas a single segment has a table of its own.
func (q *query) tagged(v *rank.View) *rank.View {
	v.Segments = append(v.Segments, q.ids("tag", rank.MaxSegments)...)
	return v
}

func (s *Server) listPeriods(c *call) error {
	window, after, limit := c.query.text("window"), c.query.text("after"), c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Periods(c.ctx, c.board(), window, after, limit))
}

func (s *Server) listSegments(c *call) error {
	table, limit := c.query.table(), c.query.limit()
	if table.Segment = c.query.text("after"); c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Segments(c.ctx, c.board(), table, limit))
}
