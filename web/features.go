package web

import (
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/votes"
)

func (s *Server) addFeatures() {
	s.engine.Use(votes.Feature{})
	s.quiz, s.activity = quiz.New(), activity.New()
	s.engine.Use(s.quiz, s.activity)
	s.host.OnErase(lists.Eraser())
	s.transfer = transfer.New()
	s.engine.Use(s.transfer)
}
