// Package node puts the parts of a server together on a store.
package node

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
)

// Options have safe defaults.
type Options struct {
	Secrets     access.Secrets
	RetryWindow time.Duration
	Hub         hub.Options
	PublicURL   string
	Proxies     []string
	Now         func() time.Time
	Log         *slog.Logger
}

// A Node is an http.Handler, with background work that Run does.
type Node struct{ *web.Server }

// New returns a node. It generates the secrets that are neither set nor stored.
func New(s store.Store, options Options) (*Node, error) {
	log := cmp.Or(options.Log, slog.Default())
	engine := rank.New(s, rank.Options{RetryWindow: options.RetryWindow, Now: options.Now, Log: log})
	counter := activity.New(engine, log)
	engine.OnErase(votes.Eraser(engine), lists.Eraser(), counter.Eraser())
	engine.OnList(votes.PlayerTables, activity.PlayerTables)
	pages := cache.New(engine)
	viewers := hub.New(engine, pages, options.Hub)
	keys, err := access.Open(engine.Batcher, options.Secrets)
	if err != nil {
		return nil, err
	}
	server, err := web.New(web.Parts{
		Engine: engine, Cache: pages, Hub: viewers, Quiz: quiz.New(engine, log), Activity: counter,
		Keys: keys, Log: log, PublicURL: options.PublicURL, Proxies: options.Proxies,
	})
	return &Node{server}, err
}

// Run returns once ctx has ended and every viewer has been told to reconnect.
func (n *Node) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, run := range []func(context.Context){n.Engine.Run, n.Cache.Run, n.Hub.Run, n.Quiz.Run, n.Activity.Run, n.Keys.Run} {
		group.Go(func() { run(ctx) })
	}
	group.Wait()
}
