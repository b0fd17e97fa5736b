// Package web is the HTTP interface: the routes, who may call each, and the one
// format of errors. Handlers read requests and write replies; the rules are in rank.
package web

import (
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/metrics"
	"github.com/rankcast/rankcast/web/pages"
)

// Parts are what a server is made of.
type Parts struct {
	Engine   *rank.Engine
	Cache    *cache.Cache
	Hub      *hub.Hub
	Quiz     *quiz.Master
	Activity *activity.Counter
	Keys     *access.Keyring
	Log      *slog.Logger

	// PublicURL is the address in links that are meant for other devices.
	PublicURL string

	// Proxies are the addresses and networks whose X-Forwarded-For is believed.
	Proxies []string
}

// A Server is an http.Handler.
type Server struct {
	Parts
	http.Handler
	Metrics *metrics.Metrics

	proxies  proxies
	decoding chan struct{} // holds a value for each large body that is being decoded
	stopping atomic.Bool
	outages  rate.Sometimes // an outage fails every request, and needs only one line in the log
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns a server.
func New(parts Parts) (*Server, error) {
	trusted, err := parseProxies(parts.Proxies)
	if err != nil {
		return nil, err
	}
	router := gin.New()
	s := &Server{Parts: parts, Handler: router, proxies: trusted, outages: rate.Sometimes{Interval: 5 * time.Second}}
	s.decoding = make(chan struct{}, maxDecoding)
	s.Metrics = metrics.New(parts.Engine, parts.Cache, parts.Hub, Codes())
	router.ForwardedByClientIP = false                             // call.address reads the header, as gin ignores an address with a port
	router.UseEscapedPath, router.UnescapePathValues = true, false // gin would read + as a space
	router.HandleMethodNotAllowed = true
	// Redirected, DELETE /v1/boards/game/$UNSET would delete the board.
	router.RedirectTrailingSlash = false

	for _, r := range s.Routes() {
		router.Match(r.methods, r.Path, s.serve(r))
	}
	for path, page := range pages.Routes() {
		router.Match([]string{http.MethodGet, http.MethodHead}, path, gin.WrapH(page))
	}
	router.NoRoute(s.noRoute)
	router.NoMethod(s.otherMethod)
	return s, nil
}

// Stop makes the server say that it is not ready. It goes on serving.
func (s *Server) Stop() { s.stopping.Store(true) }

// noRoute forgives a trailing slash on a page's address, which people type.
func (s *Server) noRoute(g *gin.Context) {
	path := g.Request.URL.EscapedPath()
	if page := strings.TrimRight(path, "/"); page != path && (strings.HasPrefix(page, "/b/") || pages.Routes()[page] != nil) {
		g.Redirect(http.StatusTemporaryRedirect, strings.TrimSuffix(page+"?"+g.Request.URL.RawQuery, "?"))
		return
	}
	s.fail(g, fault.NoRoute.New("there is no route %.200q; the API is under /v1/boards", path))
}

// otherMethod answers a browser's preflight. A credential is never a cookie,
// so a page of any origin may send what it holds.
func (s *Server) otherMethod(g *gin.Context) {
	allowed := g.Writer.Header().Get("Allow")
	if g.Request.Method != http.MethodOptions {
		s.fail(g, fault.MethodNotAllowed.New("this route takes %s", strings.ReplaceAll(allowed, ", ", " or ")))
		return
	}
	g.Header("Access-Control-Allow-Origin", "*")
	g.Header("Access-Control-Allow-Methods", allowed)
	g.Header("Access-Control-Allow-Headers", "Authorization, Content-Type")
	g.Header("Access-Control-Max-Age", "86400")
	g.AbortWithStatus(http.StatusNoContent)
}

func (s *Server) health(c *call) error { return c.reply(gin.H{"status": "ok"}) }

func (s *Server) ready(c *call) error {
	if s.stopping.Load() {
		return fault.Stopping.New("this node is stopping")
	}
	if err := s.Engine.Ready(); err != nil {
		return err
	}
	return s.health(c)
}
