package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/rankcast/rankcast/cmd/server/demo"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/conns"
)

// stopTimeout is how long requests have to finish after a signal.
const stopTimeout = 20 * time.Second

type serveCommand struct {
	PublicURL       string        `placeholder:"URL" help:"The address in printed links and QR codes (from --addr)."`
	RetryWindow     time.Duration `default:"24h" help:"How long, at least, a score's id is remembered."`
	TrustedProxies  []string      `placeholder:"CIDR" help:"Addresses or networks of the proxies whose X-Forwarded-For is believed."`
	WebhookNetworks []string      `placeholder:"CIDR" help:"Private addresses or networks to which webhooks may connect."`
	Consume         []string      `sep:" " placeholder:"URL" help:"Count the scores in a queue: redis://HOST:PORT?stream=NAME or kafka://HOST:PORT?topic=NAME. Repeat it for more."`
	MaxViewers      int           `default:"20000" help:"The most WebSockets that this node takes."`
	MaxViews        int           `default:"5000" help:"The most distinct views that they may watch."`
	Demo            bool          `help:"Add sample boards with simulated players."`

	Operator operatorFlags `embed:""`
}

// Validate is called by the parser.
func (c *serveCommand) Validate() error {
	link, err := url.Parse(c.PublicURL)
	switch {
	case c.PublicURL != "" && (err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" ||
		link.User != nil || strings.ContainsAny(c.PublicURL, "?#")):
		return errors.New("--public-url must be like https://boards.example.com")
	case c.RetryWindow < time.Second:
		return errors.New("--retry-window must be 1s or more")
	case c.MaxViewers < 1 || c.MaxViews < 1:
		return errors.New("--max-viewers and --max-views must be 1 or more")
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, cfg *config) (err error) {
	paceCollector()
	spareThreads()
	queues, err := openQueues(c.Consume)
	if err != nil {
		return err
	}
	defer closeQueues(queues)
	store, err := cfg.openStore(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	listener, err := net.Listen("tcp", cfg.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	ownURL := localURL(listener.Addr().String())
	if cfg.Redis == "" {
		defer cfg.writeURLFile(ownURL)()
	}
	if c.PublicURL = strings.TrimSuffix(c.PublicURL, "/"); c.PublicURL == "" {
		c.PublicURL = ownURL
	}
	files := newFileBudget(openFileLimit())
	if c.MaxViewers > files.viewers {
		cfg.log.Info("the limit on open files lowers --max-viewers; raise it with ulimit -n", "max_viewers", files.viewers)
		c.MaxViewers = files.viewers
	}
	engine := rank.New(store, rank.Options{RetryWindow: c.RetryWindow, Log: cfg.log})
	if err = c.Operator.addSQLView(ctx, cfg, engine, store); err != nil {
		return err
	}
	handler, err := web.New(ctx, engine, web.Options{
		Secrets: cfg.secrets, PublicURL: c.PublicURL, Proxies: c.TrustedProxies, WebhookNetworks: c.WebhookNetworks,
		Queues: queues, Hub: hub.Options{MaxViewers: c.MaxViewers, MaxViews: c.MaxViews},
	})
	if err != nil {
		return err
	}
	defer background(handler.Run)()
	stopMetrics, err := c.Operator.serveMetrics(cfg, handler)
	if err != nil {
		return err
	}
	defer stopMetrics()

	server := conns.NewServer(handler, conns.Limits{Files: func() int {
		viewers, _, _ := handler.Hub.Stats()
		return files.sockets - viewers
	}}, cfg.log)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	err = c.runUntilStopped(ctx, cfg, handler, ownURL, failed)
	cfg.log.Info("stopping")
	handler.Stop()
	shutdown, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if server.Shutdown(shutdown) != nil {
		cfg.log.Warn("some requests were cut off", "after", stopTimeout)
		err = errors.Join(err, server.Close())
	}
	return err
}

// runUntilStopped starts the demo if there is one, prints the next steps, and waits for a signal or for the listener to
// fail.
func (c *serveCommand) runUntilStopped(ctx context.Context, cfg *config, handler *web.Server, ownURL string, failed <-chan error) error {
	if c.Demo {
		simulation, err := demo.Open(ctx, ownURL, func() string { return handler.Keys.Current(access.AdminKey) }, cfg.log)
		if ctx.Err() != nil {
			return nil // a signal came first
		}
		if err != nil {
			return err
		}
		defer background(simulation.Run)()
	}
	cfg.log.Info("serving", "addr", ownURL)
	c.printNextSteps(cfg, ownURL)
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// localURL returns the URL at which the same machine reaches a listening address.
func localURL(addr string) string {
	host, port, _ := net.SplitHostPort(addr) // a bad address fails where it is used
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
