package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/rank/fault"
)

var statuses = map[fault.Code]int{
	fault.InvalidJSON:      http.StatusBadRequest,
	fault.InvalidCSV:       http.StatusBadRequest,
	fault.Invalid:          http.StatusBadRequest,
	fault.Unauthorized:     http.StatusUnauthorized,
	fault.TokenExpired:     http.StatusUnauthorized,
	fault.Forbidden:        http.StatusForbidden,
	fault.NoRoute:          http.StatusNotFound,
	fault.NoBoard:          http.StatusNotFound,
	fault.NoWindow:         http.StatusNotFound,
	fault.NoPeriod:         http.StatusNotFound,
	fault.NoPlayer:         http.StatusNotFound,
	fault.NoQuestion:       http.StatusNotFound,
	fault.MethodNotAllowed: http.StatusMethodNotAllowed,
	fault.IDConflict:       http.StatusConflict,
	fault.HasScores:        http.StatusConflict,
	fault.Closed:           http.StatusConflict,
	fault.Answered:         http.StatusConflict,
	fault.QuestionOpen:     http.StatusConflict,
	fault.TooLarge:         http.StatusRequestEntityTooLarge,
	fault.UpgradeRequired:  http.StatusUpgradeRequired,
	fault.RateLimited:      http.StatusTooManyRequests,
	fault.Internal:         http.StatusInternalServerError,
	fault.Unavailable:      http.StatusServiceUnavailable,
	fault.Overloaded:       http.StatusServiceUnavailable,
	fault.TooManyViewers:   http.StatusServiceUnavailable,
	fault.TooManyViews:     http.StatusServiceUnavailable,
	fault.Stopping:         http.StatusServiceUnavailable,
}

// statusClientLeft is what nginx logs for a request whose client closed the connection first.
const statusClientLeft = 499

// A failure is an error as clients get it.
type failure struct {
	Error *fault.Error `json:"error"`
}

func (s *Server) fail(g *gin.Context, err error) {
	if errors.Is(err, context.Canceled) && g.Request.Context().Err() != nil {
		g.Status(statusClientLeft)
		return
	}
	f := fault.Of(err)
	status := cmp.Or(statuses[f.Code], http.StatusInternalServerError)
	switch status {
	case http.StatusUnauthorized:
		g.Header("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		g.Header("Retry-After", strconv.Itoa(int(f.Wait/time.Second)+1))
		g.Header("Access-Control-Expose-Headers", "Retry-After")
	}
	s.record(g, f, status)
	_ = writeJSON(g, status, failure{f}) // a fault can always be encoded
}

// record counts a fault, and logs the server's own. It names the route, as a URL may hold a token.
func (s *Server) record(g *gin.Context, f *fault.Error, status int) {
	s.Metrics.Refused(f.Code)
	log := func() {
		s.Log.ErrorContext(g, "a request failed", "method", g.Request.Method, "route", g.FullPath(), "code", f.Code, "error", f)
	}
	if status == http.StatusInternalServerError {
		log()
	} else if status == http.StatusServiceUnavailable && f.Code != fault.Stopping {
		s.outages.Do(log)
	}
}
