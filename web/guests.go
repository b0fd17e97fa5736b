package web

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

func (s *Server) postGuest(c *call) error {
	var body struct {
		Name string `json:"name"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	guest, err := s.engine.AdmitGuest(c.ctx, c.board(), body.Name, c.address())
	if err != nil {
		return err
	}
	return c.respond(s.Keys.Issue(access.Grant{Boards: []string{c.board()}, Player: guest.Player, Name: guest.Name, BoardID: guest.BoardID}, rank.GuestLife))
}
