package web

import (
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

const defaultTokenTTL = time.Hour

func (s *Server) postToken(c *call) error {
	body := struct {
		Boards   []string      `json:"boards"`
		Player   rank.ID       `json:"player"`
		Name     string        `json:"name"`
		Team     rank.ID       `json:"team"`
		Segments []rank.ID     `json:"segments"`
		TTL      rank.Duration `json:"ttl"`
	}{TTL: rank.Duration{Duration: defaultTokenTTL}}
	if err := c.decode(&body); err != nil {
		return err
	}
	grant := access.Grant{
		Boards: body.Boards, Player: string(body.Player), Name: body.Name, Team: string(body.Team), Segments: body.Segments, KeyID: c.caller.KeyID,
	}
	if err := c.caller.NeedsToGrant(&grant); err != nil {
		return err
	}
	return c.respond(s.Keys.Issue(grant, body.TTL.Duration))
}
