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
	name, title     string
	redis, postgres bool
}

var (
	onRedis    = store{"redis", "Redis", true, false}
	embedded   = store{"embedded", "embedded", false, false}
	onPostgres = store{"postgres", "Redis and PostgreSQL", true, true}

	stores = []store{onRedis, embedded, onPostgres}
)

// A lab is what scenarios work in. What they start through its rig ends with
// the scenario. The big boards, which are slow to fill, last the whole run.
type lab struct {
	options
	*rig
	lasting  *rig
	sites    map[string]*site
	bars     []bar
	progress io.Writer
}

func newLab(o options, progress io.Writer) (*lab, error) {
	dir, err := os.MkdirTemp("", "rankcast-bench-")
	if err != nil {
		return nil, err
	}
	lasting := &rig{binary: o.Server, root: dir}
	lasting.onSweep(func() error { return os.RemoveAll(dir) })
	return &lab{o, &rig{binary: o.Server, root: dir}, lasting, map[string]*site{}, nil, progress}, nil
}

func (l *lab) close() error { return errors.Join(l.sweep(), l.lasting.sweep()) }

func (l *lab) say(format string, args ...any) { fmt.Fprintf(l.progress, format+"…\n", args...) }

// A site is one node with a full board.
type site struct {
	store
	node   *servertest.Node
	client *redis.Client // of its Redis, if it has one
	board  *board
}

func (l *lab) stream(s *site, c call) stream {
	return stream{c, s.node.Addr(), s.board, min(l.Connections, cmp.Or(c.most, l.Connections))}
}

// eachStore visits the stores that were asked for. What a visit starts ends with it.
func (l *lab) eachStore(visit func(store) error) error {
	for _, s := range stores {
		if !slices.Contains(l.Stores, s.name) {
			continue
		}
		if err := errors.Join(visit(s), l.sweep()); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

// onEachStore visits the lasting site of each.
func (l *lab) onEachStore(ctx context.Context, visit func(*site) error) error {
	return l.eachStore(func(s store) (err error) {
		if l.sites[s.name] == nil {
			if l.sites[s.name], err = l.newSite(ctx, l.lasting, s, recipe{}); err != nil {
				return err
			}
		}
		return visit(l.sites[s.name])
	})
}

func (l *lab) newSite(ctx context.Context, r *rig, s store, how recipe) (*site, error) {
	empty, err := r.emptySite(ctx, s)
	if err != nil {
		return nil, err
	}
	l.say("Adding %s players (%s)", count(l.Players), s.name)
	return empty.with(ctx, "arcade", how, l.Players)
}

func (r *rig) emptySite(ctx context.Context, s store) (*site, error) {
	nodes, client, err := r.nodes(ctx, s, 1)
	if err != nil {
		return nil, err
	}
	return &site{s, nodes[0], client, nil}, nil
}

// with returns the same node with a new board.
func (s site) with(ctx context.Context, name string, how recipe, players int) (_ *site, err error) {
	s.board, err = newBoard(ctx, s.node, name, how, players)
	return &s, err
}

// A rig owns processes and folders until it is swept.
type rig struct {
	binary, root string
	cleanups     []func() error
}

func (r *rig) onSweep(cleanup func() error) { r.cleanups = append(r.cleanups, cleanup) }

func (r *rig) sweep() (err error) {
	for _, cleanup := range slices.Backward(r.cleanups) {
		err = errors.Join(err, cleanup())
	}
	r.cleanups = nil
	return err
}

func (r *rig) folder() (string, error) {
	dir, err := os.MkdirTemp(r.root, "")
	if err == nil {
		r.onSweep(func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

// nodes starts n nodes on one new store.
func (r *rig) nodes(ctx context.Context, s store, n int) (nodes []*servertest.Node, client *redis.Client, err error) {
	var flags, redisArgs []string
	if s.postgres {
		url, err := r.postgres()
		if err != nil {
			return nil, nil, err
		}
		flags, redisArgs = []string{"--database", url}, []string{"--appendonly", "no"} // Redis is then only an index
	}
	if s.redis {
		server, err := r.redis(redisArgs...)
		if err != nil {
			return nil, nil, err
		}
		flags, client = append(flags, "--redis", server.URL()), server.Client()
	}
	nodes, err = r.nodesWith(ctx, n, flags...)
	return nodes, client, err
}

func (r *rig) nodesWith(ctx context.Context, n int, flags ...string) (nodes []*servertest.Node, err error) {
	env := []string{"RANKCAST_ADMIN_KEY=" + adminKey, "RANKCAST_WRITE_KEY=" + writeKey, "RANKCAST_TOKEN_SECRET=" + tokenSecret}
	nodes = make([]*servertest.Node, n)
	for i := range nodes {
		if nodes[i], err = r.start(ctx, servertest.Config{Binary: r.binary, Args: flags, Env: env}); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// floor starts this program again, as one of the floors.
func (r *rig) floor(ctx context.Context, kind string) (*servertest.Node, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return r.start(ctx, servertest.Config{Binary: self, Env: []string{floorVariable + "=" + kind}})
}

func (r *rig) start(ctx context.Context, config servertest.Config) (node *servertest.Node, err error) {
	if config.Dir, err = r.folder(); err != nil {
		return nil, err
	}
	if node, err = servertest.Start(ctx, config); err != nil {
		return nil, err
	}
	r.onSweep(func() error { node.Kill(); return nil })
	return node, nil
}
