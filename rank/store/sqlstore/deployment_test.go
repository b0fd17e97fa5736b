package sqlstore

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/localstore"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

const catalog store.Shard = "catalog"

// noPersistence are the settings of a Redis that keeps nothing but the snapshots that it is told to.
var noPersistence = []string{"--appendonly", "no"}

// A deployment is a Redis and its database.
type deployment struct {
	*require.Assertions
	tb       testing.TB
	redis    *redistest.Server
	url      string
	database string
}

func newDeployment(tb testing.TB) *deployment {
	tb.Helper()
	server := redistest.Start(tb, noPersistence...)
	return &deployment{require.New(tb), tb, server, server.URL(), sqliteFile(tb)}
}

func sqliteFile(tb testing.TB) string { return filepath.Join(tb.TempDir(), "journal.db") }

func postgresDatabase(tb testing.TB) string { return pgtest.Start(tb).URL() }

// These make an empty database of each dialect.
var (
	databases      = map[string]func(testing.TB) string{"SQLite": sqliteFile, "PostgreSQL": postgresDatabase, "MySQL": mysqltest.NewDatabase}
	onServers      = map[string]func(testing.TB) string{"PostgreSQL": postgresDatabase, "MySQL": mysqltest.NewDatabase}
	inFirstRelease = map[string]func(testing.TB) string{"SQLite": sqliteFile, "PostgreSQL": postgresDatabase}
)

// onEach runs a test on a deployment with each of some databases.
func onEach(t *testing.T, databases map[string]func(testing.TB) string, test func(*testing.T, *deployment)) {
	for name, newDatabase := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			p.database = newDatabase(t)
			test(t, p)
		})
	}
}

func (p *deployment) do(command ...any) {
	p.tb.Helper()
	p.NoError(p.redis.Client().Do(p.tb.Context(), command...).Err())
}

func (p *deployment) connect(options redisstore.Options) *redisstore.Store {
	p.tb.Helper()
	options.Log = quiet
	s, err := redisstore.Open(p.tb.Context(), p.url, options)
	p.NoError(err)
	p.tb.Cleanup(func() { _ = s.Close() })
	return s
}

// A node is a Store that does nothing in the background, and its way to Redis.
type node struct {
	*Store
	*require.Assertions
	tb     testing.TB
	hooked *hookedIndex
	logs   *logs
	local  *localstore.Store
}

// Read reads as a server does, so from the journal while Redis is away.
func (n *node) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	return n.local.Read(ctx, shard, queries)
}

func (p *deployment) tryNode() (*node, error) {
	p.tb.Helper()
	n := &node{Assertions: p.Assertions, tb: p.tb, logs: &logs{}, hooked: &hookedIndex{Store: p.connect(redisstore.Options{Journalled: true})}}
	a, err := Open(p.tb.Context(), n.hooked, p.database, Options{First: catalog, Log: slog.New(slog.NewTextHandler(n.logs, nil))})
	if err != nil {
		return nil, err
	}
	p.tb.Cleanup(func() { p.NoError(a.Close()) })
	n.Store, n.local, a.limits.repairWait = a, localstore.New(a, 64<<20), 0
	p.tb.Cleanup(n.local.Close)
	return n, nil
}

func (p *deployment) node() *node {
	p.tb.Helper()
	n, err := p.tryNode()
	p.NoError(err)
	return n
}

func (n *node) try(changes ...store.Change) error {
	_, err := n.Commit(n.tb.Context(), board, newBatch(changes...))
	return err
}

func (n *node) commit(changes ...store.Change) {
	n.tb.Helper()
	n.NoError(n.try(changes...))
}

// holds checks what the node answers, and then what Redis itself has.
func (n *node) holds(want map[string]int64) {
	n.tb.Helper()
	n.Equal(want, standings(n.tb, n, board))
	n.redisHolds(want)
}

func (n *node) redisHolds(want map[string]int64) {
	n.tb.Helper()
	n.Equal(want, standings(n.tb, n.hooked.Store, board))
}

func (n *node) journalHolds(want map[string]int64) {
	n.tb.Helper()
	n.NoError(n.db.read(n.tb.Context(), func(t *Tx) error {
		state, err := t.shard(board)
		n.NoError(err)
		memory, err := restore(t, []shardRow{state})
		n.NoError(err)
		n.Equal(want, standings(n.tb, memory, board))
		return nil
	}))
}

// tick does what Run does every second.
func (n *node) tick() {
	n.tb.Helper()
	n.NoError(n.check(n.tb.Context()))
}

// applyUnsaved applies a batch to Redis as a node that is killed before it reaches the journal.
func (n *node) applyUnsaved(batch store.Batch) {
	n.tb.Helper()
	_, _, err := n.hooked.Store.Apply(n.tb.Context(), board, batch, newIntent(batch), store.Position{})
	n.NoError(err)
}

// change moves a player from one score to another, where 0 is none.
func change(id string, from, to int64) store.Change {
	cells := []store.Cell{score(id, from), score(id, to)}
	for i, n := range []int64{from, to} {
		if n == 0 {
			cells[i].Value = ""
		}
	}
	return store.Change{Expect: cells[:1], Put: cells[1:]}
}

// A hookedIndex lets a test act before and after each call that a write or a repair makes to Redis.
type hookedIndex struct {
	*redisstore.Store

	mu   sync.Mutex
	hook func(call func() error, step *store.Step) error
}

func (r *hookedIndex) intercept(hook func(call func() error, step *store.Step) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hook = hook
}

func (r *hookedIndex) pass(step *store.Step, call func() error) error {
	r.mu.Lock()
	hook := r.hook
	r.mu.Unlock()
	if hook == nil {
		return call()
	}
	return hook(call, step)
}

// beforeStep runs do, once, before the next step that is wanted.
func (r *hookedIndex) beforeStep(wanted func(store.Step) bool, do func()) {
	r.intercept(func(call func() error, step *store.Step) error {
		if step != nil && wanted(*step) {
			r.intercept(nil)
			do()
		}
		return call()
	})
}

func (r *hookedIndex) Apply(ctx context.Context, shard store.Shard, batch store.Batch, intent []byte, held store.Position) (receipt store.Receipt, tail store.Tail, err error) {
	err = r.pass(nil, func() (err error) {
		receipt, tail, err = r.Store.Apply(ctx, shard, batch, intent, held)
		return err
	})
	return receipt, tail, err
}

func (r *hookedIndex) Tail(ctx context.Context, shard store.Shard) (tail store.Tail, err error) {
	err = r.pass(nil, func() (err error) {
		tail, err = r.Store.Tail(ctx, shard)
		return err
	})
	return tail, err
}

func (r *hookedIndex) Repair(ctx context.Context, shard store.Shard, step store.Step) error {
	return r.pass(&step, func() error { return r.Store.Repair(ctx, shard, step) })
}

type logs struct{ child.Log }

func (l *logs) count(text string) int { return strings.Count(l.String(), text) }

// scoresOf is what everyone leaves.
func scoresOf(players int, n int64) map[string]int64 {
	all := map[string]int64{}
	for i := range players {
		all[fmt.Sprintf("p%05d", i)] = n
	}
	return all
}

// requestContext is the context of a request.
func requestContext(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(tb.Context(), 4*time.Second)
	tb.Cleanup(cancel)
	return ctx
}
