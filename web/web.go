// Package web is the HTTP interface: the routes, who may call each, and the one
// format of errors. Handlers read requests and write replies; the rules are in rank.
package web

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/metrics"
	"github.com/rankcast/rankcast/web/pages"
)

// Options have safe defaults.
type Options struct {
	// Secrets are the keys and the token secret. Any that is not set is generated once, and kept in the store.
	Secrets access.Secrets

	// PublicURL is the address in links that are meant for other devices.
	PublicURL string

	// Proxies are the addresses and networks whose X-Forwarded-For is believed.
	Proxies []string

	// Hub limits the sockets.
	Hub hub.Options
}

// A Server is an http.Handler for the API, the sockets and the pages.
type Server struct {
	http.Handler
	Cache   *cache.Cache
	Hub     *hub.Hub
	Keys    *access.Keyring
	Metrics *metrics.Metrics

	engine   *rank.Engine
	host     *rank.Host
	quiz     *quiz.Feature
	activity *activity.Feature
	votes    *votes.Feature
	lists    *lists.Feature
	nearby   *nearby.Feature
	transfer *transfer.Feature

	publicURL string
	proxies   proxies
	decoding  chan struct{} // holds a value for each large body that is being decoded
	stopping  atomic.Bool
	outages   rate.Sometimes // an outage fails every request, and needs only one line in the log
}

// New returns a server for an engine, and adds to the engine the features that the API has routes for.
// Call it before the engine is used. Then call Run, which runs the engine too.
func New(ctx context.Context, engine *rank.Engine, options Options) (s *Server, err error) {
	if gin.IsDebugging() { // gin's default mode, in which it would print every route to standard output
		gin.SetMode(gin.ReleaseMode)
		defer gin.SetMode(gin.DebugMode) // the mode is global, and the program may have its own use for it
	}
	router := gin.New()
	s = &Server{
		Handler: router, engine: engine, publicURL: options.PublicURL,
		decoding: make(chan struct{}, maxDecoding), outages: rate.Sometimes{Interval: 5 * time.Second},
	}
	if s.proxies, err = parseProxies(options.Proxies); err != nil {
		return nil, err
	}
	engine.Use(rank.FeatureFunc(func(h *rank.Host) { s.host = h }))
	s.addFeatures()
	if s.Keys, err = access.Open(ctx, s.host.Catalog(), options.Secrets); err != nil {
		return nil, err
	}
	s.Cache = cache.New(s.host)
	s.Hub = hub.New(s.host, s.Cache, options.Hub)
	s.Metrics = metrics.New(s.host, s.Cache, s.Hub, Codes())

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

// Run runs the engine and the server's own background work. It returns once ctx has ended
// and every viewer has been told to reconnect.
func (s *Server) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, run := range []func(context.Context){s.engine.Run, s.Cache.Run, s.Hub.Run, s.Keys.Run} {
		group.Go(func() { run(ctx) })
	}
	group.Wait()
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
	s.fail(g, rank.CodeNoRoute.New("there is no route %.200q; the API is under /v1/boards", path))
}

// otherMethod answers a browser's preflight. A credential is never a cookie,
// so a page of any origin may send what it holds.
func (s *Server) otherMethod(g *gin.Context) {
	allowed := g.Writer.Header().Get("Allow")
	if g.Request.Method != http.MethodOptions {
		s.fail(g, rank.CodeMethodNotAllowed.New("this route takes %s", strings.ReplaceAll(allowed, ", ", " or ")))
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
		return rank.CodeStopping.New("this node is stopping")
	}
	if err := s.engine.Ready(); err != nil {
		return err
	}
	return s.health(c)
}
