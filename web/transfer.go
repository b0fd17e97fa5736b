package web

func (s *Server) transferRoutes() []Route { return nil }
