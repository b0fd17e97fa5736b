package web

import (
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/votes"
)

func (s *Server) addFeatures() {
	s.votes, s.lists, s.nearby = votes.New(), lists.New(), nearby.New()
	s.quiz, s.activity = quiz.New(), activity.New()
	s.engine.Use(s.votes, s.lists, s.nearby, s.quiz, s.activity)
	s.transfer = transfer.New()
	s.engine.Use(s.transfer)
}
