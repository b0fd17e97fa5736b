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
	s.quiz, s.activity = quiz.New(s.host, s.host.Log()), activity.New(s.host, s.host.Log())
	s.host.OnErase(lists.Eraser(), s.activity.Eraser())
	s.host.OnListPlayers(activity.PlayerTables)
	s.transfer = transfer.New()
	s.engine.Use(s.transfer)
}
