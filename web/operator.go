package web

import (
	"maps"
	"net/http"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/openapi"
)

// operatorRoutes describe the server itself.
func (s *Server) operatorRoutes() []Route {
	return []Route{
		route("GET /metrics", access.Admin, "", s.getMetrics),
		route("GET /v1/rejects", access.Admin, "after limit", s.listRejects),
		route("GET /openapi.json", access.Anyone, "", getOpenAPI),
	}
}

// Codes lists the codes of the errors that a server answers with.
func Codes() []rank.Code { return slices.Sorted(maps.Keys(statuses)) }

func (s *Server) getMetrics(c *call) error {
	c.forbidCaching()
	s.Metrics.ServeHTTP(c.gin.Writer, c.gin.Request)
	return nil
}

func getOpenAPI(c *call) error {
	document, err := openapi.JSON()
	if err == nil {
		write(c.gin, http.StatusOK, document)
	}
	return err
}
