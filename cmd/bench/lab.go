package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

// A store is one way to keep scores.
type store struct {
	name string
	// flags starts what the store needs, and returns the flags that point a node at it.
	flags func(*rig) ([]string, error)
}

var (
	onRedis = store{"redis", func(r *rig) ([]string, error) {
		redis, err := r.redis()
		if err != nil {
			return nil, err
		}
		return []string{"--redis", redis.URL()}, nil
	}}
	embedded = store{"embedded", func(*rig) ([]string, error) { return nil, nil }}

	stores = []store{onRedis, embedded}
)

// The keys of this run's servers.
var adminKey, writeKey = rand.Text(), rand.Text()

// A lab is what scenarios work in. What they start through its rig ends with
// the scenario. The big boards, which are slow to fill, last the whole run.
type lab struct {
	options
	*rig
	lasting  *rig
	sites    map[string]*site
	progress io.Writer
}

func newLab(o options, progress io.Writer) (*lab, error) {
	dir, err := os.MkdirTemp("", "rankcast-bench-")
	if err != nil {
		return nil, err
	}
	lasting := &rig{binary: o.Server, root: dir}
	lasting.onSweep(func() error { return os.RemoveAll(dir) })
	return &lab{o, &rig{binary: o.Server, root: dir}, lasting, map[string]*site{}, progress}, nil
}

func (l *lab) close() error { return errors.Join(l.sweep(), l.lasting.sweep()) }

func (l *lab) say(format string, args ...any) { fmt.Fprintf(l.progress, format+"…\n", args...) }

// A site is one node with a full board.
type site struct {
	store string
	node  *servertest.Node
	board *board
}

// onEachStore visits the lasting site of each store that was asked for.
func (l *lab) onEachStore(ctx context.Context, visit func(*site) error) (err error) {
	for _, s := range stores {
		if !slices.Contains(l.Stores, s.name) {
			continue
		}
		if l.sites[s.name] == nil {
			l.sites[s.name], err = l.newSite(ctx, l.lasting, s)
		}
		if err == nil {
			err = visit(l.sites[s.name])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func (l *lab) newSite(ctx context.Context, r *rig, s store) (*site, error) {
	nodes, err := r.nodes(ctx, s, 1)
	if err != nil {
		return nil, err
	}
	l.say("Adding %s players (%s)", count(l.Players), s.name)
	b, err := newBoard(ctx, nodes[0], "arcade", `{}`, l.Players)
	return &site{s.name, nodes[0], b}, err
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
func (r *rig) nodes(ctx context.Context, s store, n int) ([]*servertest.Node, error) {
	flags, err := s.flags(r)
	if err != nil {
		return nil, err
	}
	return r.nodesWith(ctx, n, flags...)
}

func (r *rig) nodesWith(ctx context.Context, n int, flags ...string) (nodes []*servertest.Node, err error) {
	env := []string{"RANKCAST_ADMIN_KEY=" + adminKey, "RANKCAST_WRITE_KEY=" + writeKey}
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
