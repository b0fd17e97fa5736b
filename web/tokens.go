package web

import (
	"net/netip"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/web/access"
)

const (
	tokenLife = time.Hour
	guestLife = 30 * 24 * time.Hour
)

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
		Boards []string       `json:"boards"`
		Player input.ID       `json:"player"`
		Name   string         `json:"name"`
		TTL    input.Duration `json:"ttl"`
	}{TTL: input.Duration{Duration: tokenLife}}
	if err := c.decode(&body); err != nil {
		return err
	}
	if len(body.Boards) == 0 {
		return fault.Invalid.New(`boards is required: the names that the token is good for, or ["*"]`)
	}
	token, err := s.issue(access.Grant{Boards: body.Boards, Player: string(body.Player), Name: body.Name}, body.TTL.Duration)
	if err != nil {
		return err
	}
	return c.reply(token)
}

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
	if err := input.CheckText("name", name, rank.MaxName); err != nil {
		return err
	}
	address, _ := netip.ParseAddr(c.gin.ClientIP()) // those with no address share an allowance
	return answer(c, func(b *board.Board) (issued, error) {
		player, err := s.Engine.AdmitGuest(b, address)
		if err != nil {
			return issued{}, err
		}
		return s.issue(access.Grant{Boards: []string{b.Name}, Player: player, Name: name, BoardID: b.ID}, guestLife)
	})
}

func (s *Server) rotateKeys(c *call) error { return c.done(s.Keys.Rotate()) }
