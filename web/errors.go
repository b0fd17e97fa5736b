package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/matches"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/web/access"
)

var statuses = map[rank.Code]int{
	rank.CodeInvalidJSON:      http.StatusBadRequest,
	sheet.CodeInvalidCSV:      http.StatusBadRequest,
	rank.CodeInvalid:          http.StatusBadRequest,
	rank.CodeUnauthorized:     http.StatusUnauthorized,
	rank.CodeTokenExpired:     http.StatusUnauthorized,
	rank.CodeForbidden:        http.StatusForbidden,
	rank.CodeNoRoute:          http.StatusNotFound,
	rank.CodeNoBoard:          http.StatusNotFound,
	rank.CodeNoWindow:         http.StatusNotFound,
	rank.CodeNoPeriod:         http.StatusNotFound,
	rank.CodeNoPlayer:         http.StatusNotFound,
	transfer.CodeNoImport:     http.StatusNotFound,
	rank.CodeNoScore:          http.StatusNotFound,
	matches.CodeNoMatch:       http.StatusNotFound,
	quiz.CodeNoQuestion:       http.StatusNotFound,
	webhooks.CodeNoWebhook:    http.StatusNotFound,
	results.CodeNoResults:     http.StatusNotFound,
	results.CodeNoPrize:       http.StatusNotFound,
	access.CodeNoKey:          http.StatusNotFound,
	access.CodeKeyExists:      http.StatusConflict,
	rank.CodeMethodNotAllowed: http.StatusMethodNotAllowed,
	rank.CodeIDConflict:       http.StatusConflict,
	rank.CodeHasScores:        http.StatusConflict,
	rank.CodeHistoryRequired:  http.StatusConflict,
	rank.CodeTooManyScores:    http.StatusConflict,
	rank.CodePartOfMatch:      http.StatusConflict,
	rank.CodeBlocked:          http.StatusConflict,
	rank.CodeClosed:           http.StatusConflict,
	quiz.CodeAnswered:         http.StatusConflict,
	quiz.CodeQuestionOpen:     http.StatusConflict,
	matches.CodeMatchRequired: http.StatusConflict,
	codePreconditionFailed:    http.StatusPreconditionFailed,
	rank.CodeNotEnded:         http.StatusConflict,
	results.CodeClaimed:       http.StatusConflict,
	rank.CodeTooLarge:         http.StatusRequestEntityTooLarge,
	rank.CodeUpgradeRequired:  http.StatusUpgradeRequired,
	rank.CodeRateLimited:      http.StatusTooManyRequests,
	rank.CodeInternal:         http.StatusInternalServerError,
	rank.CodeUnavailable:      http.StatusServiceUnavailable,
	rank.CodeOverloaded:       http.StatusServiceUnavailable,
	rank.CodeTooManyViewers:   http.StatusServiceUnavailable,
	rank.CodeTooManyViews:     http.StatusServiceUnavailable,
	rank.CodeStopping:         http.StatusServiceUnavailable,
}

// StatusOf returns the HTTP status of an error's code, for a program that adds routes of its own.
func StatusOf(code rank.Code) int { return cmp.Or(statuses[code], http.StatusInternalServerError) }

// statusClientLeft is what nginx logs for a request whose client closed the connection first.
const statusClientLeft = 499

// A failure is the JSON body of an error reply.
type failure struct {
	Error *rank.Error `json:"error"`
}

// A detailedError has a body that embeds its failure, and says more.
type detailedError struct {
	error
	body any
}

func (e *detailedError) Unwrap() error { return e.error }

func (s *Server) fail(g *gin.Context, err error) {
	if errors.Is(err, context.Canceled) && g.Request.Context().Err() != nil {
		if !g.Writer.Written() {
			g.Status(statusClientLeft)
		}
		return
	}
	f := rank.ErrorOf(err)
	status := StatusOf(f.Code)
	switch status {
	case http.StatusUnauthorized:
		g.Header("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		g.Header("Retry-After", strconv.Itoa(int(f.Wait/time.Second)+1))
		g.Header("Access-Control-Expose-Headers", "Retry-After")
	}
	s.record(g, f, status)
	var body any = failure{f}
	if detailed, ok := errors.AsType[*detailedError](err); ok {
		body = detailed.body
	}
	if !g.Writer.Written() { // a reply that has begun cannot become an error
		_ = writeJSON(g, status, body) // an Error can always be encoded
	}
}

// record counts an error, and logs it if the server is at fault. It logs the route, because a URL may hold a token.
func (s *Server) record(g *gin.Context, f *rank.Error, status int) {
	s.Metrics.Refused(f.Code)
	log := func() {
		s.host.Log().ErrorContext(g, "a request failed", "method", g.Request.Method, "route", g.FullPath(), "code", f.Code, "error", f)
	}
	if status == http.StatusInternalServerError {
		log()
	} else if status == http.StatusServiceUnavailable && f.Code != rank.CodeStopping {
		s.outages.Do(log)
	}
}
