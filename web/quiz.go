package web

func (s *Server) quizRoutes() []Route { return nil }
