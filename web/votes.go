package web

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/votes"
)

// vote returns the one in the path, if it is the caller's or they have a key.
func (c *call) vote() (votes.Vote, error) {
	voter, err := c.caller.ActsAs(c.path("voter"))
	return votes.Vote{Item: c.path("player"), Voter: voter, Own: !c.caller.HasKey()}, err
}

func (s *Server) changeVote(change func(context.Context, *rank.Host, *rank.Board, votes.Vote, rank.Wants) (*rank.Result, error)) func(*call) error {
	return func(c *call) error {
		wants := c.query.wants()
		vote, err := c.vote()
		if err = cmp.Or(err, c.query.err); err != nil {
			return err
		}
		return answer(c, func(b *rank.Board) (*rank.Result, error) { return change(c.ctx, s.host, b, vote, wants) })
	}
}

func (s *Server) getVote(c *call) error {
	vote, err := c.vote()
	if err != nil {
		return err
	}
	return answer(c, func(b *rank.Board) (votes.Status, error) { return votes.Find(c.ctx, s.host, b, vote) })
}

func (s *Server) listVoters(c *call) error {
	after, limit := c.query.text("after"), c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *rank.Board) (*votes.Voters, error) {
		return votes.List(c.ctx, s.host, b, c.path("player"), after, limit)
	})
}
