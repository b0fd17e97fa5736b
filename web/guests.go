package web

import (
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/web/access"
)

func (s *Server) postGuest(c *call) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	name := strings.TrimSpace(body.Name)
	if name == "" {
		return fault.Invalid.New("name is required")
	}
	if err := input.CheckVisibleText("name", name, rank.MaxName); err != nil {
		return err
	}
	return answer(c, func(b *board.Board) (issued, error) {
		player, err := s.Engine.AdmitGuest(b, c.address())
		if err != nil {
			return issued{}, err
		}
		return s.issue(access.Grant{Boards: []string{b.Name}, Player: player, Name: name, BoardID: b.ID}, ledger.GuestLife)
	})
}
