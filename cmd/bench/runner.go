package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

// A store is one way to keep scores.
type store struct {
	name, title string
	redis       bool
	database    func(*scope) (url string, err error) // starts one, if the store has one
}

var (
	onRedis    = store{"redis", "Redis", true, nil}
	embedded   = store{"embedded", "embedded", false, nil}
	onPostgres = store{"postgres", "Redis and PostgreSQL", true, (*scope).postgres}
	onMySQL    = store{"mysql", "Redis and MySQL", true, (*scope).mysql}

	stores = []store{onRedis, embedded, onPostgres, onMySQL}
)

// A runner holds the state of a run. Its embedded scope is cleaned up after each scenario. The shared scope lasts the
// whole run, and holds the large boards, which are slow to fill.
type runner struct {
	options
	*scope
	shared      *scope
	deployments map[string]*deployment
	peers       []*peer
	bars        []bar
	progress    io.Writer
}

func newRunner(o options, progress io.Writer) (*runner, error) {
	dir, err := os.MkdirTemp("", "rankcast-bench-")
	if err != nil {
		return nil, err
	}
	shared := &scope{binary: o.Server, root: dir}
	shared.onCleanUp(func() error { return os.RemoveAll(dir) })
	return &runner{options: o, scope: &scope{binary: o.Server, root: dir}, shared: shared, deployments: map[string]*deployment{}, progress: progress}, nil
}

func (r *runner) close() error { return errors.Join(r.cleanUp(), r.shared.cleanUp()) }

func (r *runner) logf(format string, args ...any) { fmt.Fprintf(r.progress, format+"…\n", args...) }

// A deployment is a running node and its store, with one board.
type deployment struct {
	store
	node   *servertest.Node
	client *redis.Client // of its Redis, if it has one
	board  *board
}

func (r *runner) stream(s *deployment, c call) stream {
	return stream{c, s.node.Addr(), s.board, min(r.Connections, cmp.Or(c.maxConnections, r.Connections))}
}

// eachStore calls run for each selected store, and cleans up after each call.
func (r *runner) eachStore(run func(store) error) error {
	for _, s := range stores {
		if !slices.Contains(r.Stores, s.name) {
			continue
		}
		if err := errors.Join(run(s), r.cleanUp()); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

// eachSharedDeployment calls run with each selected store's shared deployment, which it starts on first use.
func (r *runner) eachSharedDeployment(ctx context.Context, run func(*deployment) error) error {
	return r.eachStore(func(s store) (err error) {
		if r.deployments[s.name] == nil {
			if r.deployments[s.name], err = r.deploy(ctx, r.shared, s, boardSpec{}); err != nil {
				return err
			}
		}
		return run(r.deployments[s.name])
	})
}

func (r *runner) sharedDeployments(ctx context.Context) (all []*deployment, err error) {
	err = r.eachSharedDeployment(ctx, func(s *deployment) error { all = append(all, s); return nil })
	return all, err
}

// deploy starts a node with a board of the size that --players gives, and waits until the node has its copy.
func (r *runner) deploy(ctx context.Context, sc *scope, s store, spec boardSpec) (*deployment, error) {
	r.logf("Adding %s players (%s)", count(r.Players), s.name)
	deployed, err := sc.deployBoard(ctx, s, "arcade", spec, r.Players)
	if err != nil {
		return nil, err
	}
	return deployed, r.awaitCopy(ctx, deployed)
}

func (sc *scope) deployBoard(ctx context.Context, s store, name string, spec boardSpec, players int) (*deployment, error) {
	empty, err := sc.deployEmpty(ctx, s)
	if err != nil {
		return nil, err
	}
	return empty.with(ctx, name, spec, players)
}

func (sc *scope) deployEmpty(ctx context.Context, s store) (*deployment, error) {
	nodes, client, err := sc.nodes(ctx, s, 1)
	if err != nil {
		return nil, err
	}
	return &deployment{s, nodes[0], client, nil}, nil
}

// with returns the same node with a new board.
func (s deployment) with(ctx context.Context, name string, spec boardSpec, players int) (_ *deployment, err error) {
	s.board, err = newBoard(ctx, s.node, name, spec, players)
	return &s, err
}

// A scope owns processes and folders, and removes them in cleanUp.
type scope struct {
	binary, root string
	cleanups     []func() error
}

func (sc *scope) onCleanUp(cleanup func() error) { sc.cleanups = append(sc.cleanups, cleanup) }

func (sc *scope) cleanUp() (err error) {
	for _, cleanup := range slices.Backward(sc.cleanups) {
		err = errors.Join(err, cleanup())
	}
	sc.cleanups = nil
	return err
}

func (sc *scope) folder() (string, error) {
	dir, err := os.MkdirTemp(sc.root, "")
	if err == nil {
		sc.onCleanUp(func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

// nodes starts n nodes on one new store.
func (sc *scope) nodes(ctx context.Context, s store, n int, moreFlags ...string) (nodes []*servertest.Node, client *redis.Client, err error) {
	var flags, redisArgs []string
	if s.database != nil {
		url, err := s.database(sc)
		if err != nil {
			return nil, nil, err
		}
		flags, redisArgs = []string{"--database", url}, []string{"--appendonly", "no"} // Redis is then only an index
	}
	if s.redis {
		server, err := sc.redis(redisArgs...)
		if err != nil {
			return nil, nil, err
		}
		flags, client = append(flags, "--redis", server.URL()), server.Client()
	}
	nodes, err = sc.nodesWith(ctx, n, append(flags, moreFlags...)...)
	return nodes, client, err
}

func (sc *scope) nodesWith(ctx context.Context, n int, flags ...string) (nodes []*servertest.Node, err error) {
	env := []string{"RANKCAST_ADMIN_KEY=" + adminKey, "RANKCAST_WRITE_KEY=" + writeKey, "RANKCAST_TOKEN_SECRET=" + tokenSecret, "RANKCAST_WEBHOOK_NETWORKS=127.0.0.1"}
	nodes = make([]*servertest.Node, n)
	for i := range nodes {
		if nodes[i], err = sc.start(ctx, servertest.Config{Binary: sc.binary, Args: flags, Env: env}); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// startHelper starts this program again, as a baseline or a probe.
func (sc *scope) startHelper(ctx context.Context, kind string, env ...string) (*servertest.Node, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return sc.start(ctx, servertest.Config{Binary: self, Env: append(env, helperVariable+"="+kind)})
}

func (sc *scope) start(ctx context.Context, config servertest.Config) (node *servertest.Node, err error) {
	if config.Dir, err = sc.folder(); err != nil {
		return nil, err
	}
	if node, err = servertest.Start(ctx, config); err != nil {
		return nil, err
	}
	sc.onCleanUp(func() error { node.Kill(); return nil })
	return node, nil
}
