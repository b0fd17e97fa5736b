package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/activity"
)

func (s *Server) getActivity(c *call) error {
	periods := activity.Range{Window: c.query.text("window"), From: c.query.text("from"), To: c.query.text("to")}
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.activity.Report(c.ctx, c.board(), periods))
}

func (s *Server) getDistribution(c *call) error {
	table, buckets := c.query.table(), c.query.whole("buckets", 20, rank.MinBuckets, rank.MaxBuckets)
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.engine.Distribution(c.ctx, c.board(), table, buckets))
}
