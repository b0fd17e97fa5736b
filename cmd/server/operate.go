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
	"github.com/rankcast/rankcast/rank/store/sqlstore"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/conns"
)

// operatorFlags turn on what a node offers beside its API.
type operatorFlags struct {
	MetricsAddr    string         `placeholder:"HOST:PORT" help:"Also serve /metrics here, to anyone. At --addr it needs the admin key."`
	StandingsEvery *time.Duration `placeholder:"DURATION" help:"How often to refresh the SQL view standings, or 0 for never (1m with --database, otherwise 0)."`
}

// addSQLView adds the SQL view to an engine that is not yet in use, as the flags ask.
func (f *operatorFlags) addSQLView(ctx context.Context, cfg *config, engine *rank.Engine, data store.Store) error {
	database, hasSQL := data.(interface{ DB() *sqlstore.DB })
	var every time.Duration
	if f.StandingsEvery != nil {
		every = *f.StandingsEvery
	} else if hasSQL && cfg.Redis != "" {
		every = sqlview.DefaultEvery
	}
	switch {
	case every == 0 && !hasSQL:
		return nil
	case every == 0 && cfg.Redis == "": // a folder has no other node to refresh the view
		if err := sqlview.Clear(ctx, database.DB()); err == nil {
			return nil
		} else if !errors.Is(err, store.ErrFull) {
			return fmt.Errorf("cannot empty the SQL view standings: %w", err)
		}
		// The rows stay, so changes must still be marked.
		cfg.log.Warn("the SQL view standings cannot be emptied until a start at which the disk has room")
	case every != 0 && every < time.Second:
		return errors.New("--standings-every must be 1s or more, or 0 for never")
	case !hasSQL:
		return errors.New("--standings-every needs somewhere to put them: add --database")
	}
	mirror := sqlview.New(database.DB(), every)
	engine.Use(mirror)
	if err := mirror.Start(ctx); errors.Is(err, store.ErrFull) {
		cfg.log.Warn("the SQL view standings may be incomplete until a start at which the store has room", "error", err)
	} else if err != nil {
		return fmt.Errorf("cannot start the SQL view standings: %w", err)
	}
	return nil
}

func (f *operatorFlags) serveMetrics(cfg *config, n *web.Server) (stop func(), err error) {
	if f.MetricsAddr == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", f.MetricsAddr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --metrics-addr", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", n.Metrics)
	server := conns.NewServer(mux, conns.Limits{Connections: newFileBudget(openFileLimit()).metrics}, cfg.log)
	var group sync.WaitGroup
	group.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			cfg.log.Error("--metrics-addr is no longer served", "error", err)
		}
	})
	cfg.log.Info("metrics are open", "url", localURL(listener.Addr().String())+"/metrics")
	return func() {
		server.Close()
		group.Wait()
	}, nil
}
