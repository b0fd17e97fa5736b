package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/sqlview"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/conns"
)

// operatorFlags turn on what a node offers beside its API.
type operatorFlags struct {
	MetricsAddr    string         `placeholder:"HOST:PORT" help:"Also serve /metrics here, to anyone. At --addr it needs the admin key."`
	StandingsEvery *time.Duration `placeholder:"DURATION" help:"How often to refresh the SQL view standings, or 0 for never (1m with --database, otherwise 0)."`
}

// start begins what the flags ask for, and returns a function that ends it.
func (f *operatorFlags) start(s *site, n *web.Server, host *rank.Host) (stop func(), err error) {
	stopMirror, err := f.mirrorStandings(s, host)
	if err != nil {
		return nil, err
	}
	stopMetrics, err := f.serveMetrics(s, n)
	if err != nil {
		stopMirror()
		return nil, err
	}
	return func() {
		stopMetrics()
		stopMirror()
	}, nil
}

func (f *operatorFlags) mirrorStandings(s *site, host *rank.Host) (stop func(), err error) {
	database, hasSQL := host.Store().(sqlview.Database)
	var every time.Duration
	if f.StandingsEvery != nil {
		every = *f.StandingsEvery
	} else if hasSQL && s.Redis != "" {
		every = sqlview.DefaultEvery
	}
	switch {
	case every == 0 && hasSQL && s.Redis == "": // a folder has no other node to refresh the view
		if err := sqlview.Clear(context.Background(), database); errors.Is(err, store.ErrFull) {
			s.log.Warn("the SQL view standings cannot be emptied until a start at which the disk has room", "error", err)
		} else if err != nil {
			return nil, fmt.Errorf("cannot empty the SQL view standings: %w", err)
		}
		return func() {}, nil
	case every == 0:
		return func() {}, nil
	case every < time.Second:
		return nil, errors.New("--standings-every must be 1s or more, or 0 for never")
	case !hasSQL:
		return nil, errors.New("--standings-every needs somewhere to put them: add --database")
	}
	return background(sqlview.New(host, database, sqlview.Options{Every: every, Log: s.log}).Run), nil
}

func (f *operatorFlags) serveMetrics(s *site, n *web.Server) (stop func(), err error) {
	if f.MetricsAddr == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", f.MetricsAddr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --metrics-addr", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", n.Metrics)
	server := conns.NewServer(mux, conns.Limits{Connections: newFileBudget(openFileLimit()).metrics}, s.log)
	var group sync.WaitGroup
	group.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("--metrics-addr is no longer served", "error", err)
		}
	})
	s.log.Info("metrics are open", "url", localURL(listener.Addr().String())+"/metrics")
	return func() {
		server.Close()
		group.Wait()
	}, nil
}
