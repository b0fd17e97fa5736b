package web

import (
	"cmp"
	"net/http"
	"net/netip"
	"time"

	"github.com/gin-gonic/gin"
	qr "github.com/piglig/go-qr"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/web/access"
)

const questionPath = boardPath + "/questions/:question"

func (s *Server) quizRoutes() []Route {
	return append(s.lessonRoutes(),
		route("GET /v1/server", access.Anyone, "", s.getServer),
		route("GET "+boardPath+"/qr", access.Anyone, "", s.getJoinCode),

		route("GET "+boardPath+"/questions", access.Manage, "", s.listQuestions),
		route("PUT "+questionPath, access.Manage, "", s.putQuestion).readsOnBoard(largeBody).audited("question.put"),
		route("DELETE "+questionPath, access.Manage, "", s.deleteQuestion).audited("question.delete"),
		route("POST "+questionPath+"/open", access.Manage, "", s.openQuestion).readsOnBoard(smallBody).audited("question.open"),
		route("POST "+questionPath+"/close", access.Manage, "", s.closeQuestion).audited("question.close"),
		route("POST "+questionPath+"/regrade", access.Manage, "", s.regradeQuestion).readsOnBoard(smallBody).audited("question.regrade"),
		route("GET "+questionPath+"/results", access.Manage, "", s.getResults),

		route("GET "+questionPath, access.Read, "player joined", s.getQuestion),
		route("POST "+questionPath+"/answers", poster, "joined", s.postAnswer).readsOnBoard(smallBody).unaudited(),
		route("GET "+playerPath+"/answers", moderator, "questions", s.listAnswers),
	)
}

// getServer gives a player's page the time and a scorekeeper's page the retry window.
// It also tells the quiz's host whether other devices can use the join link.
func (s *Server) getServer(c *call) error {
	link, err := c.publicURL()
	if err != nil {
		return err
	}
	address, _ := netip.ParseAddr(link.Hostname()) // a name leaves the zero address
	c.forbidCaching()
	return c.reply(gin.H{
		"public_url":      link.String(),
		"loopback":        address.IsLoopback() || link.Hostname() == "localhost",
		"time":            s.host.Now().UTC().Truncate(time.Millisecond),
		"retry_window_ms": s.host.RetryWindow().Milliseconds(),
	})
}

// getJoinCode draws the join link as a QR code. It reads no board, so an <img> needs no credential for it.
func (s *Server) getJoinCode(c *call) error {
	const modulePixels, quietModules = 8, 4
	name := c.board()
	if err := rank.CheckName("the board's name", name); err != nil {
		return err
	}
	link, err := c.publicURL()
	if err != nil {
		return err
	}
	code, err := qr.EncodeText(link.JoinPath("b", name, "play").String(), qr.Medium)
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
	questions, err := s.quiz.List(c.ctx, c.board())
	return c.respond(gin.H{"questions": questions}, err)
}

func (s *Server) putQuestion(c *call) error {
	spec := quiz.Defaults()
	if err := c.decode(&spec); err != nil {
		return err
	}
	return c.respondToPut(s.quiz.Put(c.ctx, c.board(), c.path("question"), spec))
}

func (s *Server) deleteQuestion(c *call) error {
	return c.done(s.quiz.Delete(c.ctx, c.board(), c.path("question")))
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
	return c.respond(s.quiz.Open(c.ctx, c.board(), c.path("question"), options.Seconds))
}

func (s *Server) closeQuestion(c *call) error {
	return c.respond(s.quiz.Close(c.ctx, c.board(), c.path("question")))
}

func (s *Server) regradeQuestion(c *call) error {
	var body struct {
		Answer  *int  `json:"answer"`
		Answers []int `json:"answers"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	if (body.Answer == nil) == (body.Answers == nil) {
		return rank.CodeInvalid.New(`send either answer or answers, as in {"answer":1} or {"answers":[0,2]}`)
	}
	if body.Answer != nil {
		body.Answers = []int{*body.Answer}
	}
	return c.respond(s.quiz.Regrade(c.ctx, c.board(), c.path("question"), body.Answers))
}

func (s *Server) getResults(c *call) error {
	return c.respond(s.quiz.Results(c.ctx, c.board(), c.path("question")))
}

// contestant returns the player whom a call acts as. A token's name takes the place of any in the request.
func (c *call) contestant(named string, name *string) (quiz.Contestant, error) {
	id, err := c.caller.ActsAs(named)
	who := quiz.Contestant{
		ID: id, Name: name, Team: c.caller.Team, Issued: c.caller.Issued, Segments: c.caller.Segments,
		Own: !c.caller.HasKey(), Joined: c.query.flag("joined", false),
	}
	if c.caller.Name != "" {
		who.Name = &c.caller.Name
	}
	return who, cmp.Or(err, c.query.err)
}

// getQuestion shows a question to a player. Any other reader gets a preview.
func (s *Server) getQuestion(c *call) error {
	id, named := c.path("question"), c.query.text("player")
	if c.query.err != nil {
		return c.query.err
	}
	c.forbidCaching()
	cannotPlay := c.needsHere(access.Post | access.Moderate | access.Manage)
	if named != "" || !c.caller.HasKey() {
		var look *quiz.PlayerQuestion
		who, err := c.contestant(named, nil)
		if err = cmp.Or(c.caller.Needs(poster), err, c.needsHere(access.Read)); err == nil {
			look, err = s.quiz.Show(c.needing(poster), c.board(), id, who)
		}
		if named != "" || !rank.HasCode(err, rank.CodeUnauthorized, rank.CodeTokenExpired, rank.CodeForbidden) {
			return c.respond(look, err)
		}
		cannotPlay = err
	}
	look, err := s.quiz.Preview(c.ctx, c.board(), id)
	if err == nil && !look.Hosted {
		err = cannotPlay // or a player could read the question before their solve time starts
	}
	return c.respond(look, err)
}

func (s *Server) postAnswer(c *call) error {
	var body struct {
		Choice  *int    `json:"choice"`
		Attempt *int    `json:"attempt"`
		Player  rank.ID `json:"player"`
		Name    *string `json:"name"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	who, err := c.contestant(string(body.Player), body.Name)
	if err != nil {
		return err
	}
	return c.respond(s.quiz.AnswerOnce(c.ctx, c.board(), c.path("question"), who, body.Choice, body.Attempt))
}

func (s *Server) listAnswers(c *call) error {
	player, err := c.caller.ActsAs(c.path("player"))
	withQuestions := c.query.flag("questions", false)
	if err = cmp.Or(err, c.query.err); err != nil {
		return err
	}
	list, err := s.quiz.Answers(c.ctx, c.board(), player)
	if err == nil && !withQuestions {
		list.Questions = nil
	}
	return c.respond(list, err)
}
