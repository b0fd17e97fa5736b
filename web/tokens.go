package web

import (
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

const tokenLife = time.Hour

type issued struct {
	Token     string    `json:"token"`
	Player    string    `json:"player,omitzero"`
	Name      string    `json:"name,omitzero"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (s *Server) issue(grant access.Grant, life time.Duration) (issued, error) {
	grant.Expires = time.Now().Add(life).Add(time.Second - 1).Truncate(time.Second).UTC()
	token, err := s.Keys.Sign(grant)
	return issued{token, grant.Player, grant.Name, grant.Expires}, err
}

func (s *Server) postToken(c *call) error {
	body := struct {
		Boards []string      `json:"boards"`
		Player rank.ID       `json:"player"`
		Name   string        `json:"name"`
		TTL    rank.Duration `json:"ttl"`
	}{TTL: rank.Duration{Duration: tokenLife}}
	if err := c.decode(&body); err != nil {
		return err
	}
	if len(body.Boards) == 0 {
		return rank.CodeInvalid.New(`boards is required: the names that the token is good for, or ["*"]`)
	}
	token, err := s.issue(access.Grant{Boards: body.Boards, Player: string(body.Player), Name: body.Name}, body.TTL.Duration)
	if err != nil {
		return err
	}
	return c.reply(token)
}

func (s *Server) rotateKeys(c *call) error { return c.done(s.Keys.Rotate(c.ctx)) }
