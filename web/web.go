// Package web is the HTTP interface: the routes, who may call each, and the one
// format of errors. Handlers read requests and write replies; the rules are in rank.
package web

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/leagues"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/feature/matches"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/feature/teams"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/metrics"
)

// Options have safe defaults.
type Options struct {
	// Secrets are the keys and the token secret. Any that is not set is generated once, and kept in the store.
	Secrets access.Secrets

	// PublicURL is the server's URL, with any path prefix, in links for other devices, such as a quiz's QR code.
	// If it is empty, links use the scheme, host and path prefix of the request that asks for them.
	PublicURL string

	// Proxies are the addresses and networks whose X-Forwarded-For and X-Forwarded-Proto headers are trusted.
	Proxies []string

	// WebhookNetworks are the addresses and networks to which webhooks may connect, besides public ones.
	WebhookNetworks []string

	// Queues are read for scores while Run runs. The caller then closes their sources.
	Queues []queue.Queue

	// Hub limits the sockets.
	Hub hub.Options
}

// A Server is an http.Handler for the API, the sockets and the pages. To serve it under a path, wrap it in http.StripPrefix.
type Server struct {
	Cache   *cache.Cache
	Hub     *hub.Hub
	Keys    *access.Keyring
	Metrics *metrics.Metrics

	engine   *rank.Engine
	host     *rank.Host
	quiz     *quiz.Feature
	activity *activity.Feature
	audit    *audit.Feature
	feed     *feed.Feature
	webhooks *webhooks.Feature
	results  *results.Feature
	leagues  *leagues.Feature
	votes    *votes.Feature
	lists    *lists.Feature
	matches  *matches.Feature
	names    *names.Feature
	nearby   *nearby.Feature
	transfer *transfer.Feature
	queues   *queue.Feature

	routes    []Route
	publicURL string
	proxies   proxies
	decoding  chan struct{} // holds a value for each large body that is being decoded
	stopping  atomic.Bool
	outages   rate.Sometimes // an outage fails every request, and needs only one line in the log
}

// New returns a server for an engine, and adds to the engine the features that the API has routes for.
// Call it before the engine is used. Then call Run, which runs the engine too.
func New(ctx context.Context, engine *rank.Engine, options Options) (s *Server, err error) {
	s = &Server{
		engine: engine, publicURL: options.PublicURL,
		decoding: make(chan struct{}, maxDecoding), outages: rate.Sometimes{Interval: 5 * time.Second},
	}
	if s.proxies, err = parseProxies(options.Proxies); err != nil {
		return nil, err
	}
	networks, err := parseNetworks("a webhook network", options.WebhookNetworks)
	if err != nil {
		return nil, err
	}
	engine.Use(rank.FeatureFunc(func(h *rank.Host) { s.host = h }))
	s.feed = feed.New(feed.Options{})
	s.webhooks = webhooks.New(s.feed, webhooks.Options{Networks: networks})
	s.results = results.New(s.feed)
	s.leagues = leagues.New(s.results, s.feed)
	engine.Use(s.feed, s.webhooks, s.results, s.leagues, teams.New(s.results))
	s.votes, s.lists, s.nearby, s.matches = votes.New(), lists.New(), nearby.New(), matches.New()
	s.names = names.New()
	s.quiz, s.activity, s.transfer = quiz.New(), activity.New(), transfer.New(s.names)
	engine.Use(s.names, s.votes, s.lists, s.nearby, s.matches, s.quiz, s.activity, s.transfer)
	s.audit = audit.New()
	if s.queues, err = queue.New(options.Queues...); err != nil {
		return nil, err
	}
	engine.Use(s.audit, s.queues)
	if s.Keys, err = access.Open(ctx, s.host.Catalog(), options.Secrets); err != nil {
		return nil, err
	}
	s.Cache = cache.New(s.host)
	s.Hub = hub.New(s.host, s.Cache, options.Hub)
	s.Keys.OnWithdraw = s.Hub.CheckAccess
	s.Metrics = metrics.New(s.host, s.Cache, s.Hub, Codes())
	s.Metrics.AddWebhooks(s.webhooks)
	s.Metrics.AddQueues(s.queues)
	s.routes = s.Routes()
	return s, nil
}

// Run runs the engine and the server's own background work. It returns once ctx has ended
// and every viewer has been told to reconnect.
func (s *Server) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, run := range []func(context.Context){s.engine.Run, s.Cache.Run, s.Hub.Run, s.Keys.Run, s.queues.Run} {
		group.Go(func() { run(ctx) })
	}
	group.Wait()
	s.webhooks.Close()
}

// Stop makes /readyz fail, so that load balancers stop sending requests. The server keeps serving.
func (s *Server) Stop() { s.stopping.Store(true) }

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
