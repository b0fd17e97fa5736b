package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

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
	PublicURL      string        `placeholder:"URL" help:"The address in printed links and QR codes (from --addr)."`
	RetryWindow    time.Duration `default:"24h" help:"How long, at least, a score's id is remembered."`
	TrustedProxies []string      `placeholder:"CIDR" help:"Addresses or networks of the proxies whose X-Forwarded-For is believed."`
	MaxViewers     int           `default:"20000" help:"The most WebSockets that this node takes."`
	MaxViews       int           `default:"5000" help:"The most distinct views that they may watch."`
	Demo           bool          `help:"Add sample boards with simulated players."`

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

func (c *serveCommand) Run(ctx context.Context, s *site) (err error) {
	spareSmallHeap()
	spareThreads()
	store, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	listener, err := net.Listen("tcp", s.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	own := localURL(listener.Addr().String())
	if s.Redis == "" {
		defer s.writeURLFile(own)()
	}
	if c.PublicURL = strings.TrimSuffix(c.PublicURL, "/"); c.PublicURL == "" {
		c.PublicURL = own
	}
	files := newFileBudget(openFileLimit())
	if c.MaxViewers > files.viewers {
		s.log.Info("the limit on open files lowers --max-viewers; raise it with ulimit -n", "max_viewers", files.viewers)
		c.MaxViewers = files.viewers
	}
	gin.SetMode(gin.ReleaseMode)
	engine := rank.New(store, rank.Options{RetryWindow: c.RetryWindow, Log: s.log})
	if err = c.Operator.addSQLView(ctx, s, engine, store); err != nil {
		return err
	}
	n, err := web.New(ctx, engine, web.Options{
		Secrets: s.secrets, PublicURL: c.PublicURL, Proxies: c.TrustedProxies,
		Hub: hub.Options{MaxViewers: c.MaxViewers, MaxViews: c.MaxViews},
	})
	if err != nil {
		return err
	}
	defer background(n.Run)()
	stopMetrics, err := c.Operator.serveMetrics(s, n)
	if err != nil {
		return err
	}
	defer stopMetrics()

	server := conns.NewServer(n, conns.Limits{Files: func() int {
		viewers, _, _ := n.Hub.Stats()
		return files.sockets - viewers
	}}, s.log)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	err = c.attend(ctx, s, n, own, failed)
	s.log.Info("stopping")
	n.Stop()
	grace, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		s.log.Warn("some requests were cut off", "after", stopTimeout)
		err = errors.Join(err, server.Close())
	}
	return err
}

// attend greets the user, plays the demo, and returns when it is time to stop.
func (c *serveCommand) attend(ctx context.Context, s *site, n *web.Server, own string, failed <-chan error) error {
	if c.Demo {
		show, err := demo.Open(ctx, own, func() string { return n.Keys.Current(access.AdminKey) }, s.log)
		if ctx.Err() != nil {
			return nil // a signal came first
		}
		if err != nil {
			return err
		}
		defer background(show.Run)()
	}
	s.log.Info("serving", "addr", own)
	c.greet(s, own)
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// localURL is how to reach a listening address from the same machine.
func localURL(addr string) string {
	host, port, _ := net.SplitHostPort(addr) // a bad address fails where it is used
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
