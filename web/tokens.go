package web

import (
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

const defaultTokenTTL = time.Hour

func (s *Server) postToken(c *call) error {
	body := struct {
		Boards []string      `json:"boards"`
		Player rank.ID       `json:"player"`
		Name   string        `json:"name"`
		Team   rank.ID       `json:"team"`
		TTL    rank.Duration `json:"ttl"`
	}{TTL: rank.Duration{Duration: defaultTokenTTL}}
	if err := c.decode(&body); err != nil {
		return err
	}
	return c.respond(s.Keys.Issue(access.Grant{Boards: body.Boards, Player: string(body.Player), Name: body.Name, Team: string(body.Team)}, body.TTL.Duration))
}

func (s *Server) rotateKeys(c *call) error { return c.done(s.Keys.Rotate(c.ctx)) }
