package web

import (
	"cmp"
	crypto "crypto/rand"
	"crypto/sha256"
	"math/rand/v2"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/standings"
)

func (s *Server) draw(c *call) error {
	view, seed := c.query.tagged(c.query.view(standings.MaxLimit)), cmp.Or(c.query.text("seed"), crypto.Text())
	lottery := standings.Lottery{Count: c.query.whole("count", 1, 1, standings.MaxLimit), Repeats: c.query.flag("repeats", false)}
	if c.query.err != nil {
		return c.query.err
	}
	c.forbidCaching()
	return answer(c, func(b *board.Board) (*standings.Draw, error) {
		lottery.Random = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed))))
		return s.Engine.Standings.Draw(c.context(), b, view, lottery)
	})
}

// forbidCaching keeps a reply out of proxies and browsers.
func (c *call) forbidCaching() { c.gin.Header("Cache-Control", "no-store") }
