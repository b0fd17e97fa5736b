package localstore

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
)

func TestMain(m *testing.M) {
	redisstore.SetClientLogger(quiet)
	// After many failed dials go-redis probes once a second, and sees Close only when it wakes.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"))
}

const (
	patience, poll = 30 * time.Second, 2 * time.Millisecond
	plenty         = 64 << 20
)

var (
	quiet         = slog.New(slog.DiscardHandler)
	scores        = store.Table{Name: "scores", Kind: store.Plain}
	everyRow      = []store.Query{{Op: store.Range, Table: scores, Limit: 1 << 20}}
	noPersistence = []string{"--appendonly", "no"}
)

// A watched store counts the calls to Redis, and can lose notices, and act between the parts of a dump or before a commit.
type watched struct {
	*redisstore.Store
	reads, dumps, parts atomic.Int64
	deaf                atomic.Bool
	afterPart           atomic.Pointer[func()]
	beforeCommit        atomic.Pointer[func()] // runs once
}

func (w *watched) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	w.reads.Add(1)
	return w.Store.Read(ctx, shard, queries)
}

func (w *watched) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if act := w.beforeCommit.Swap(nil); act != nil {
		(*act)()
	}
	return w.Store.Commit(ctx, shard, batch)
}

func (w *watched) DumpParts(ctx context.Context, shard store.Shard, visit func(store.Part) error) error {
	w.dumps.Add(1)
	return w.Store.DumpParts(ctx, shard, func(part store.Part) error {
		w.parts.Add(1)
		if act := w.afterPart.Load(); act != nil {
			(*act)()
		}
		return visit(part)
	})
}

func (w *watched) Listen(ctx context.Context, onNotice func(store.Notice), onGap func()) {
	w.Store.Listen(ctx, func(n store.Notice) {
		if !w.deaf.Load() {
			onNotice(n)
		}
	}, onGap)
}

// A node is a Store that is listening.
type node struct {
	*Store
	*require.Assertions
	t     *testing.T
	redis *watched
}

func newNode(t *testing.T, url string, memory int) *node {
	t.Helper()
	redis, err := redisstore.Open(t.Context(), url, redisstore.Options{Volatile: true, Log: quiet})
	require.NoError(t, err)
	n := &node{Assertions: require.New(t), t: t, redis: &watched{Store: redis}}
	n.Store = New(n.redis, memory)

	var listener sync.WaitGroup
	subscribed := make(chan struct{})
	listener.Go(func() { n.Listen(t.Context(), func(store.Notice) {}, sync.OnceFunc(func() { close(subscribed) })) })
	t.Cleanup(func() {
		listener.Wait()
		n.Close()
		n.NoError(redis.Close())
	})
	<-subscribed
	return n
}

func newShard() store.Shard { return store.Shard(rand.Text()) }

func newBatch(changes ...store.Change) store.Batch {
	return store.Batch{ID: store.BatchID{Writer: rand.Text(), Seq: 1}, Rev: 1, Create: true, Changes: changes}
}

func score(id string, n int64) store.Cell {
	return store.Cell{Table: scores, ID: id, Value: store.IntKey(n)}
}

func (n *node) put(shard store.Shard, cells ...store.Cell) store.Head {
	n.t.Helper()
	receipt, err := n.Commit(n.t.Context(), shard, newBatch(store.Change{Put: cells}))
	n.NoError(err)
	return receipt.Notice.Head
}

func (n *node) fill(shard store.Shard, players int) {
	n.t.Helper()
	cells := make([]store.Cell, players)
	for i := range cells {
		cells[i] = score(fmt.Sprint("player", i), int64(i*7919%1000))
	}
	n.put(shard, cells...)
}

// use reads a shard as a busy node does, and returns its copy or nil.
func (n *node) use(shard store.Shard) store.Copy {
	for range hotUses {
		if local := n.Copy(shard); local != nil {
			return local
		}
	}
	_, _, _ = n.Read(n.t.Context(), shard, nil) // confirms a copy, if Redis is there
	return nil
}

// copyOf uses a shard until it has a copy.
func (n *node) copyOf(shard store.Shard) (local store.Copy) {
	n.t.Helper()
	for began := time.Now(); ; time.Sleep(poll) {
		if local = n.use(shard); local != nil {
			return local
		}
		n.Less(time.Since(began), patience, "the shard was not copied")
	}
}

// agrees checks that a shard gets a copy with what Redis has now. No other node may be writing.
func (n *node) agrees(shard store.Shard) {
	n.t.Helper()
	want, wantHead, err := n.Read(n.t.Context(), shard, everyRow)
	n.NoError(err)
	got, head := n.copyOf(shard).Read(everyRow)
	n.Equal(wantHead, head)
	n.Equal(want, got)
}
