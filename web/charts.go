package web

import (
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/standings"
)

func (s *Server) getActivity(c *call) error {
	periods := activity.Range{Window: c.query.text("window"), From: c.query.text("from"), To: c.query.text("to")}
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*activity.Report, error) { return s.Activity.Report(b, periods) })
}

func (s *Server) getDistribution(c *call) error {
	table, buckets := c.query.table(), c.query.whole("buckets", 20, standings.MinBuckets, standings.MaxBuckets)
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*standings.Distribution, error) {
		return s.Engine.Standings.Distribution(b, table, buckets)
	})
}
