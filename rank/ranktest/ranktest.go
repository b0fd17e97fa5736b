// Package ranktest gives tests a real store of each kind, and a clock to move.
package ranktest

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/storage"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// Quiet is a logger that discards everything.
var Quiet = slog.New(slog.DiscardHandler)

// A Site is one deployment's data. Each call returns a store through which one node reaches that
// data. Any node may run any board's tasks, so all of a site's nodes must share a clock.
type Site func() store.Store

// EachStore runs a test on the embedded store and on Redis, in parallel.
func EachStore(t *testing.T, test func(*testing.T, Site)) {
	t.Helper()
	t.Parallel()
	for name, newSite := range map[string]func(testing.TB) Site{"embedded": Embedded, "redis": Redis} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t))
		})
	}
}

// Embedded returns a new data folder, which its nodes share.
func Embedded(tb testing.TB) Site {
	tb.Helper()
	folder := open(tb, storage.Options{Folder: tb.TempDir()})
	return func() store.Store { return folder }
}

// Redis returns a new Redis.
func Redis(tb testing.TB) Site {
	tb.Helper()
	server := redistest.Start(tb, "--appendonly", "no")
	return func() store.Store { return Connect(tb, server.URL()) }
}

// RedisWithSQL returns a new Redis, with a journal in a SQLite file behind it.
func RedisWithSQL(tb testing.TB) Site {
	tb.Helper()
	server, database := redistest.Start(tb, "--appendonly", "no"), filepath.Join(tb.TempDir(), "journal.db")
	return func() store.Store {
		return struct{ store.Store }{open(tb, storage.Options{Redis: server.URL(), Database: database})} // without Redis's clock, as in Connect
	}
}

// Connect opens a Redis, durable or not, until the test ends.
func Connect(tb testing.TB, url string) store.Store {
	tb.Helper()
	return struct{ store.Store }{open(tb, storage.Options{Redis: url, Volatile: true})} // hides Redis's clock, which is far from a test's Clock
}

func open(tb testing.TB, options storage.Options) store.Store {
	tb.Helper()
	options.Log = Quiet
	s, err := storage.Open(tb.Context(), options)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, s.Close()) })
	return s
}

// HostOf returns what a feature would get of an engine.
func HostOf(engine *rank.Engine) (host *rank.Host) {
	engine.Use(rank.FeatureFunc(func(h *rank.Host) { host = h }))
	return host
}

// JSON returns an edit for Engine.PutBoard that applies a JSON object of settings.
func JSON(settings string) func(*rank.Settings) error {
	return func(s *rank.Settings) error { return s.Merge([]byte(settings)) }
}

// A Node has the methods of an engine and of its host.
type Node struct {
	*rank.Engine
	*rank.Host
}

// NewNode returns an engine with features.
func NewNode(s store.Store, options rank.Options, features ...rank.Feature) Node {
	engine := rank.New(s, options)
	engine.Use(features...)
	return Node{engine, HostOf(engine)}
}

// NewBoard makes a board from a JSON object of settings.
func (n Node) NewBoard(tb testing.TB, name, settings string) *rank.Board {
	tb.Helper()
	_, _, err := n.PutBoard(tb.Context(), name, JSON(settings))
	require.NoError(tb, err)
	b, err := n.LoadBoard(tb.Context(), name)
	require.NoError(tb, err)
	return b
}

// Background runs work until the test ends, or until stop is called.
func Background(tb testing.TB, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		group.Wait()
	}
	tb.Cleanup(stop)
	return stop
}

// A Clock moves only when it is told to.
type Clock struct{ unixNano atomic.Int64 }

// NewClock returns a clock that shows a time in RFC 3339.
func NewClock(tb testing.TB, start string) *Clock {
	tb.Helper()
	at, err := time.Parse(time.RFC3339, start)
	require.NoError(tb, err)
	c := &Clock{}
	c.unixNano.Store(at.UnixNano())
	return c
}

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return time.Unix(0, c.unixNano.Load()) }

// Advance moves the clock.
func (c *Clock) Advance(d time.Duration) { c.unixNano.Add(int64(d)) }
