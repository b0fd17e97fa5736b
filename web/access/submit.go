package access

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
)

// Admit refuses a score that the caller may not post. It makes a player's
// score their own: under their id, with their token's name, at the board's rate.
func (c *Caller) Admit(b *board.Board, s *rank.Score) error {
	if c.HasKey() {
		return nil
	}
	player, err := c.ActsAs(string(s.Player))
	switch {
	case err != nil:
		return err
	case b.Submit == board.SubmitNothing:
		return fault.Forbidden.New("only a key may post to this board; its submit setting can let players post")
	case b.Submit == board.SubmitEvents && s.Score != "":
		return fault.Forbidden.New("a player may post only an event to this board, not a score")
	case s.At != nil || s.Count != "" || s.Segments != nil || s.Tiebreak != "":
		return fault.Forbidden.New("only a key may send at, count, segments or tiebreak")
	}
	if s.Player, s.Own = input.ID(player), true; c.Name != "" {
		s.Name = &c.Name
	}
	return nil
}
