package web

import (
	"cmp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/rank/standings"
)

// vote returns the one in the path, if it is the caller's or they have a key.
func (c *call) vote() (votes.Vote, error) {
	voter, err := c.caller.ActsAs(c.path("voter"))
	return votes.Vote{Item: c.path("player"), Voter: voter, Own: !c.caller.HasKey()}, err
}

func (s *Server) changeVote(change func(*rank.Engine, *board.Board, votes.Vote, rank.Wants) (*rank.Result, error)) func(*call) error {
	return func(c *call) error {
		wants := c.query.wants()
		vote, err := c.vote()
		if err = cmp.Or(err, c.query.err); err != nil {
			return err
		}
		return answer(c, func(b *board.Board) (*rank.Result, error) { return change(s.Engine, b, vote, wants) })
	}
}

func (s *Server) getVote(c *call) error {
	vote, err := c.vote()
	if err != nil {
		return err
	}
	return answer(c, func(b *board.Board) (votes.Ballot, error) { return votes.Find(s.Engine, b, vote) })
}

func (s *Server) listVoters(c *call) error {
	after, limit := c.query.text("after"), c.query.whole("limit", 100, 1, standings.MaxLimit)
	if c.query.err != nil {
		return c.query.err
	}
	return answer(c, func(b *board.Board) (*votes.Voters, error) {
		return votes.List(s.Engine, b, c.path("player"), after, limit)
	})
}
