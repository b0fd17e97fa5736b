package web

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"
	qr "github.com/piglig/go-qr"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/web/access"
)

const questionPath = boardPath + "/questions/:question"

func (s *Server) quizRoutes() []Route {
	return []Route{
		route("GET /v1/server", access.Anyone, "", s.getServer),
		route("GET "+boardPath+"/qr", access.Anyone, "", s.getJoinCode),

		route("GET "+boardPath+"/questions", access.Admin, "", s.listQuestions),
		route("PUT "+questionPath, access.Admin, "", s.putQuestion).readsOnBoard(largeBody),
		route("DELETE "+questionPath, access.Admin, "", s.deleteQuestion),
		route("POST "+questionPath+"/open", access.Admin, "", s.openQuestion).readsOnBoard(smallBody),
		route("POST "+questionPath+"/close", access.Admin, "", s.closeQuestion),
		route("GET "+questionPath+"/results", access.Admin, "", s.getResults),

		route("GET "+questionPath, access.Reader, "player", s.getQuestion),
		route("POST "+questionPath+"/answers", access.Player, "", s.postAnswer).readsOnBoard(smallBody),
		route("GET "+playerPath+"/answers", access.Player, "", s.listAnswers),
	}
}

// getServer tells a phone the time, and a host whether phones can follow the join link.
func (s *Server) getServer(c *call) error {
	link, err := url.Parse(s.publicURL)
	if err != nil {
		return err
	}
	address, _ := netip.ParseAddr(link.Hostname()) // a name leaves the zero address
	c.gin.Header("Cache-Control", "no-store")
	return c.reply(gin.H{
		"public_url": s.publicURL,
		"loopback":   address.IsLoopback() || link.Hostname() == "localhost",
		"time":       s.host.Now().UTC().Truncate(time.Millisecond),
	})
}

// getJoinCode draws a link and looks at no board, so an <img> needs no credential for it.
func (s *Server) getJoinCode(c *call) error {
	const modulePixels, quietModules = 8, 4
	name := c.path("board")
	if err := rank.CheckName("the board's name", name); err != nil {
		return err
	}
	code, err := qr.EncodeText(s.publicURL+"/b/"+name+"/play", qr.Medium)
	if err != nil {
		return err
	}
	image, err := code.ToPNGBytes(qr.NewQrCodeImgConfig(modulePixels, quietModules))
	if err == nil {
		c.gin.Writer.Header()["Access-Control-Allow-Origin"] = anyOrigin
		c.gin.Data(http.StatusOK, "image/png", image)
	}
	return err
}

func (s *Server) listQuestions(c *call) error {
	return answer(c, func(b *rank.Board) (gin.H, error) {
		questions, err := s.quiz.List(c.ctx, b)
		return gin.H{"questions": questions}, err
	})
}

func (s *Server) putQuestion(c *call) error {
	spec := quiz.Defaults()
	if err := c.decode(&spec); err != nil {
		return err
	}
	view, created, err := s.quiz.Put(c.ctx, c.path("board"), c.path("question"), spec)
	if err != nil {
		return err
	}
	if created {
		return writeJSON(c.gin, http.StatusCreated, view)
	}
	return c.reply(view)
}

func (s *Server) deleteQuestion(c *call) error {
	return c.done(s.quiz.Delete(c.ctx, c.path("board"), c.path("question")))
}

func (s *Server) openQuestion(c *call) error {
	var options struct {
		Seconds *int `json:"seconds"`
	}
	err := c.withBody(func(body []byte) error {
		if len(body) == 0 {
			return nil
		}
		return rank.DecodeJSON(body, &options)
	})
	if err != nil {
		return err
	}
	view, err := s.quiz.Open(c.ctx, c.path("board"), c.path("question"), options.Seconds)
	if err != nil {
		return err
	}
	return c.reply(view)
}

// closeQuestion carries on if the host hangs up, as the room is waiting.
func (s *Server) closeQuestion(c *call) error {
	view, err := s.quiz.Close(c.path("board"), c.path("question"))
	if err != nil {
		return err
	}
	return c.reply(view)
}

func (s *Server) getResults(c *call) error {
	return answer(c, func(b *rank.Board) (*quiz.View, error) { return s.quiz.Results(c.ctx, b, c.path("question")) })
}

// contestant is the player whom a call is made as. A token's name comes before any in the request.
func (c *call) contestant(named string, name *string) (quiz.Player, error) {
	id, err := c.caller.ActsAs(named)
	who := quiz.Player{ID: id, Name: name, Own: !c.caller.HasKey()}
	if c.caller.Name != "" {
		who.Name = &c.caller.Name
	}
	return who, err
}

func (s *Server) getQuestion(c *call) error {
	id, named := c.path("question"), c.query.text("player")
	if c.query.err != nil {
		return c.query.err
	}
	c.gin.Header("Cache-Control", "no-store")
	return answer(c, func(b *rank.Board) (*quiz.Look, error) {
		notPlaying := c.caller.NeedsOn(b, access.Player)
		if named != "" || notPlaying == nil && !c.caller.HasKey() {
			who, err := c.contestant(named, nil)
			if err = cmp.Or(notPlaying, err); err != nil {
				return nil, err
			}
			return s.quiz.Look(c.ctx, b, id, who)
		}
		look, err := s.quiz.Peek(c.ctx, b, id)
		if err == nil && !look.Hosted {
			err = notPlaying // or anybody could read it first, and start their clock later
		}
		return look, err
	})
}

func (s *Server) postAnswer(c *call) error {
	var body struct {
		Choice *int    `json:"choice"`
		Player rank.ID `json:"player"`
		Name   *string `json:"name"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	return answer(c, func(b *rank.Board) (*quiz.Receipt, error) {
		who, err := c.contestant(string(body.Player), body.Name)
		if err != nil {
			return nil, err
		}
		return s.quiz.Answer(c.ctx, b, c.path("question"), who, body.Choice)
	})
}

func (s *Server) listAnswers(c *call) error {
	return answer(c, func(b *rank.Board) (*quiz.Script, error) {
		player, err := c.caller.ActsAs(c.path("player"))
		if err != nil {
			return nil, err
		}
		return s.quiz.Answers(c.ctx, b, player)
	})
}
