package web

import (
	"net/http"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/standings"
)

func (s *Server) getEntries(c *call) error {
	view, search, fresh := c.query.tagged(c.query.view(standings.MaxLimit)), c.query.search(), c.query.flag("fresh", false)
	if c.query.err != nil {
		return c.query.err
	}
	if search != (nearby.Search{}) {
		return s.getNearby(c, search, view)
	}
	if fresh || !view.IsTop() {
		return answer(c, func(b *board.Board) (*standings.Page, error) {
			return s.Engine.Standings.PageContext(c.context(), b, view)
		})
	}
	return c.withBoard(func(b *board.Board) error {
		reply, err := s.Cache.View(b, view).Get(b)
		if err == nil {
			write(c.gin, http.StatusOK, reply.JSON())
		}
		return err
	})
}

// tagged narrows a view to the players in some segments. Unlike a single
// segment, a single tag leaves them ranked by their score in the view's table.
func (q *query) tagged(v *standings.View) *standings.View {
	v.Segments = append(v.Segments, q.ids("tag", standings.MaxSegments)...)
	return v
}

func (s *Server) listPeriods(c *call) error {
	window, after, limit := c.query.text("window"), c.query.text("after"), c.query.whole("limit", 100, 1, standings.MaxLimit)
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*standings.Periods, error) {
		return s.Engine.Standings.Periods(b, window, after, limit)
	})
}

func (s *Server) listSegments(c *call) error {
	table, limit := c.query.table(), c.query.whole("limit", 100, 1, standings.MaxLimit)
	if table.Segment = c.query.text("after"); c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*standings.Segments, error) { return s.Engine.Standings.Segments(b, table, limit) })
}
