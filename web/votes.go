package web

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/votes"
)

// vote returns the vote that the path names. It refuses a token that is not the voter's.
func (c *call) vote() (votes.Vote, error) {
	voter, err := c.caller.ActsAs(c.path("voter"))
	return votes.Vote{Item: c.path("player"), Voter: voter, Own: !c.caller.HasKey()}, err
}

func changeVote(change func(context.Context, string, votes.Vote, rank.Wants) (*rank.Result, error)) func(*call) error {
	return func(c *call) error {
		wants := rank.ScoreOnly
		if c.query.flag("rank", true) {
			wants = rank.ScoreAndRank
		}
		vote, err := c.vote()
		if err = cmp.Or(err, c.query.err); err != nil {
			return err
		}
		return c.respond(change(c.ctx, c.board(), vote, wants))
	}
}

func (s *Server) getVote(c *call) error {
	vote, err := c.vote()
	if err != nil {
		return err
	}
	return c.respond(s.votes.Status(c.ctx, c.board(), vote))
}

func (s *Server) listVoters(c *call) error {
	after, limit := c.query.text("after"), c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.votes.Voters(c.ctx, c.board(), c.path("player"), after, limit))
}
