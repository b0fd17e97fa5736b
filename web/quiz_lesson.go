package web

import (
	"bytes"
	"cmp"
	"io"

	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/web/access"
)

const (
	quizPath = boardPath + "/quiz"

	// questionFile holds a board's worth of questions, in a workbook with pictures.
	questionFile = 16 << 20
)

// lessonRoutes are the calls about a whole quiz.
func (s *Server) lessonRoutes() []Route {
	return []Route{
		route("GET "+quizPath, access.Read, "", s.getQuiz),
		route("POST "+quizPath+"/import", access.Manage, "hosted answers encoding sheet preview", s.importQuestions).readsOnBoard(questionFile).audited("quiz.import"),
		route("POST "+quizPath+"/copy", access.Manage, "", s.copyQuestions).readsOnBoard(largeBody).audited("quiz.copy"),
		route("PUT "+quizPath+"/order", access.Manage, "", s.orderQuestions).readsOnBoard(largeBody).audited("quiz.order"),
		route("POST "+quizPath+"/finish", access.Manage, "", s.finishQuiz).audited("quiz.finish"),
		route("GET "+quizPath+"/results", access.Manage, "after limit", listPlayers(s.quiz.Grid)),
		route("GET "+quizPath+"/export", access.Manage, "format", s.exportQuiz),

		route("GET "+quizPath+"/lobby", access.Manage, "limit", s.getLobby),
		route("PUT "+quizPath+"/lobby/:player", poster, "", s.joinLobby).unaudited(),
		route("GET "+quizPath+"/lobby/:player", moderator, "", s.getLobbyMember),
	}
}

func (s *Server) getQuiz(c *call) error { return c.respond(s.quiz.Summary(c.ctx, c.board())) }

func (s *Server) importQuestions(c *call) error {
	q := &c.query
	options := quiz.ImportOptions{
		Encoding: q.text("encoding"), Sheet: q.text("sheet"), Answers: quiz.Notation(q.text("answers")),
		Hosted: q.flag("hosted", false), Preview: q.flag("preview", false),
	}
	if q.err != nil {
		return q.err
	}
	return c.withBody(func(body []byte) error {
		return c.respondToFile(s.quiz.Import(c.ctx, c.board(), io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body))), options))
	})
}

func (s *Server) copyQuestions(c *call) error {
	var body struct {
		From      string   `json:"from"`
		Questions []string `json:"questions"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	return c.respond(s.quiz.Copy(c.ctx, c.board(), body.From, body.Questions))
}

func (s *Server) orderQuestions(c *call) error {
	var body struct {
		Questions []string `json:"questions"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	return c.done(s.quiz.Reorder(c.ctx, c.board(), body.Questions))
}

func (s *Server) finishQuiz(c *call) error { return c.done(s.quiz.Finish(c.ctx, c.board())) }

func (s *Server) exportQuiz(c *call) error {
	format := cmp.Or(sheet.Format(c.query.text("format")), sheet.CSV)
	if c.query.err != nil {
		return c.query.err
	}
	return c.sendFile(c.board()+"-results", format, func(file io.Writer) error { return s.quiz.Export(c.ctx, c.board(), format, file) })
}

func (s *Server) getLobby(c *call) error {
	limit := c.query.limit()
	if c.query.err != nil {
		return c.query.err
	}
	return c.respond(s.quiz.Lobby(c.ctx, c.board(), limit))
}

func (s *Server) joinLobby(c *call) error {
	who, err := c.contestant(c.path("player"), nil)
	if err != nil {
		return err
	}
	return c.respond(s.quiz.Join(c.ctx, c.board(), who))
}

func (s *Server) getLobbyMember(c *call) error {
	player, err := c.caller.ActsAs(c.path("player"))
	if err != nil {
		return err
	}
	c.forbidCaching()
	return c.respond(s.quiz.Member(c.ctx, c.board(), player))
}
