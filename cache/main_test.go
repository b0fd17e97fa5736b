package cache_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/web/webtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) {
	// After many failed dials go-redis probes once a second, and sees Close only when it wakes.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"))
}

// A faultyStore wraps a store with the faults that a test turns on.
type faultyStore struct {
	store.Store
	down        atomic.Bool
	afterRead   atomic.Pointer[func()] // called once, when the next read of a page has its answer
	dropNotices atomic.Bool            // notices are lost
	frozen      sync.Map               // the shards whose server does not answer polls
	journal     atomic.Bool            // JournalHeads works

	missed    func()
	heard     func(store.Notice)
	listening chan struct{}
}

var errDown = errors.New("the store is down")

func (l *faultyStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	answers, head, err := l.Store.Read(ctx, shard, queries)
	// The task runner reads too, at any time, but not with profiles.
	if slices.ContainsFunc(queries, func(q store.Query) bool { return q.With != "" }) {
		if then := l.afterRead.Swap(nil); then != nil {
			(*then)()
		}
	}
	if l.down.Load() {
		return nil, store.Head{}, errDown
	}
	return answers, head, err
}

func (l *faultyStore) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	if l.down.Load() {
		return nil, errDown
	}
	heads, err := l.Store.Heads(ctx, shards)
	for i, shard := range shards {
		if _, frozen := l.frozen.Load(shard); frozen && heads != nil {
			<-ctx.Done()
			heads[i], err = store.Head{}, errDown
		}
	}
	return heads, err
}

func (l *faultyStore) JournalHeads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	if !l.journal.Load() {
		return nil, errDown
	}
	return l.Store.Heads(ctx, shards)
}

func (l *faultyStore) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	l.heard, l.missed = heard, missed
	started := sync.OnceFunc(func() { close(l.listening) })
	l.Store.Listen(ctx, func(n store.Notice) {
		if !l.dropNotices.Load() {
			heard(n)
		}
	}, func() {
		missed()
		started()
	})
}

// A node is an engine and its cache. Its one board is called game.
type node struct {
	*faultyStore
	t      *testing.T
	engine ranktest.Node
	cache  *cache.Cache
	stop   func() // ends the cache's Run
}

func start(t *testing.T, s store.Store) *node {
	t.Helper()
	n := &node{faultyStore: &faultyStore{Store: s, listening: make(chan struct{})}, t: t}
	n.engine = ranktest.NewNode(n.faultyStore, rank.Options{Log: ranktest.Quiet})
	n.cache = cache.New(n.engine.Host)
	ranktest.Background(t, n.engine.Run)
	n.stop = ranktest.Background(t, n.cache.Run)
	<-n.listening
	return n
}

func (n *node) put(settings string) {
	n.t.Helper()
	_, _, err := n.engine.PutBoard(ctx, "game", ranktest.JSON(settings))
	require.NoError(n.t, err)
}

func (n *node) do(work func(*rank.Board) error) {
	n.t.Helper()
	require.NoError(n.t, n.engine.WithBoard(ctx, "game", work))
}

func (n *node) post(score *rank.Score) {
	n.t.Helper()
	n.do(func(b *rank.Board) error {
		act, err := n.engine.Prepare(b, score, rank.Nothing)
		if err != nil {
			return err
		}
		return n.engine.Do(ctx, b, act)
	})
}

func (n *node) add(player string, points int) {
	n.t.Helper()
	n.post(&rank.Score{Player: rank.ID(player), Score: rank.Number(fmt.Sprint(points))})
}

func (n *node) get(view *rank.View) (reply *cache.Reply, err error) {
	err = n.engine.WithBoard(ctx, "game", func(b *rank.Board) error {
		reply, err = n.cache.Lookup(b, view).Get(b)
		return err
	})
	return reply, err
}

// top formats the cached top of the board as "1 ann 30 of 2", followed by ", stale" if it is stale.
func (n *node) top(limit int) string {
	n.t.Helper()
	reply, err := n.get(&rank.View{Limit: limit})
	require.NoError(n.t, err)
	text := fmt.Sprint(webtest.Rows(reply.Entries), " of ", reply.Total)
	if reply.Stale {
		text += ", stale"
	}
	return text
}

func (n *node) refills() uint64 {
	_, refills := n.cache.Stats()
	return refills
}
