package localstore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

// fromCopies is a store whose reads wait for a copy. If writer is another node, the copy has only notices to go by.
type fromCopies struct {
	store.Store
	reader *node
}

func (s fromCopies) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	answers, head, err := s.reader.Read(ctx, shard, queries)
	if err != nil || head.Rev == 0 || slices.ContainsFunc(queries, func(q store.Query) bool { return q.Op == store.Scan }) {
		return answers, head, err
	}
	answers, head = s.reader.copyOf(shard).Read(queries)
	return answers, head, nil
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, noPersistence...)
	writer, other := newNode(t, server.URL(), plenty), newNode(t, server.URL(), plenty)
	for name, reader := range map[string]*node{"on the node that writes": writer, "on another node": other} {
		t.Run(name, func(t *testing.T) {
			storetest.Run(t, func(*testing.T) store.Store { return fromCopies{unlistened{writer.Store}, reader} })
		})
	}
}

// unlistened keeps the suite's listeners from dropping the copies when they stop.
type unlistened struct{ *Store }

func (s unlistened) Listen(ctx context.Context, onNotice func(store.Notice), onGap func()) {
	s.Remote.Listen(ctx, onNotice, onGap)
}

func TestCopies(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, noPersistence...)
	for name, story := range map[string]func(a, b *node, shard store.Shard){
		"follow other nodes from notices alone": func(a, b *node, shard store.Shard) {
			local := b.copyOf(shard)
			head := a.put(shard, score("ann", 5))
			b.Eventually(func() bool { _, at := local.Get(scores.Name, "ann"); return at == head.Position }, patience, poll)
			b.agrees(shard)
			b.EqualValues(1, b.redis.dumps.Load())
		},

		"are dropped after a private batch, whose cells no other node is told": func(a, b *node, shard store.Shard) {
			local := b.copyOf(shard)
			batch := newBatch(store.Change{Put: []store.Cell{score("ann", 5)}})
			batch.Private = true
			_, err := a.Commit(context.Background(), shard, batch)
			a.NoError(err)
			b.Eventually(func() bool { return b.copies.peek(shard) != local }, patience, poll)
			value, _ := local.Get(scores.Name, "ann")
			b.Empty(value)
			b.agrees(shard)
		},

		"have the node's own writes without their notices": func(_, b *node, shard store.Shard) {
			local := b.copyOf(shard)
			b.redis.deaf.Store(true)
			b.put(shard, score("ann", 5))
			value, _ := local.Get(scores.Name, "ann")
			b.Equal(store.IntKey(5), value)
		},

		"are withheld once the node has seen a later position, and loaded again": func(a, b *node, shard store.Shard) {
			b.copyOf(shard)
			b.redis.deaf.Store(true)
			a.put(shard, score("ann", 5))
			b.put(shard, score("bob", 6))
			b.Nil(b.Copy(shard))
			b.agrees(shard)
		},

		"expire if nothing confirms them": func(a, b *node, shard store.Shard) {
			b.copyOf(shard)
			b.redis.deaf.Store(true)
			a.put(shard, score("ann", 5))
			time.Sleep(store.MaxCopyAge)
			b.Nil(b.Copy(shard))
		},

		"are confirmed again while they are in use, with no read by a caller": func(_, b *node, shard store.Shard) {
			b.copyOf(shard)
			reads := b.redis.reads.Load()
			b.Eventually(func() bool {
				if b.Copy(shard) == nil { // this machine was too slow
					b.use(shard)
					reads++
				}
				return b.redis.reads.Load() > reads
			}, patience, poll)
		},

		"do not outlive a shard that was made again unnoticed": func(a, b *node, shard store.Shard) {
			b.copyOf(shard)
			b.redis.deaf.Store(true)
			a.NoError(a.Destroy(a.t.Context(), shard))
			a.put(shard, score("ann", 5)) // the same version, with another hash
			b.agrees(shard)
		},

		"are right if the shard changes between all the parts of their load": func(a, b *node, shard store.Shard) {
			other, i := store.Table{Name: "a table that comes first"}, int64(0)
			b.redis.afterPart.Store(new(func() {
				i++
				change := store.Change{Put: []store.Cell{score(fmt.Sprint("new", i), i), {Table: other, ID: "x", Value: fmt.Sprint(i)}}}
				for j := range int64(40) {
					change.Put = append(change.Put, score(fmt.Sprint("player", i*80+j), -j), store.Cell{Table: scores, ID: fmt.Sprint("player", i*80+40+j)})
				}
				_, _ = a.Commit(a.t.Context(), shard, newBatch(change)) // agrees and the count below find a failure
			}))
			b.copyOf(shard)
			b.agrees(shard)
			value, _ := b.copyOf(shard).Get(other.Name, "x")
			b.Equal(fmt.Sprint(b.redis.parts.Load()), value)
			b.Greater(b.redis.parts.Load(), int64(5))
		},

		"are not kept if a notice is lost during their load": func(a, b *node, shard store.Shard) {
			b.redis.deaf.Store(true)
			b.redis.afterPart.Store(new(func() {
				if b.redis.parts.Load() == 5 {
					_, _ = a.Commit(a.t.Context(), shard, newBatch(store.Change{Drop: []string{scores.Name}}))
				}
			}))
			answers, _ := b.copyOf(shard).Read(everyRow)
			b.Empty(answers[0].Rows)
			b.EqualValues(2, b.redis.dumps.Load())
		},

		"answer the queries of an exact batch, between its changes": func(_, b *node, shard store.Shard) {
			place := []store.Query{{Op: store.Place, Table: scores, ID: "ann"}}
			batch := newBatch(store.Change{Put: []store.Cell{score("ann", -1)}, Then: place}, store.Change{Put: []store.Cell{score("bob", -2)}, Then: place})
			_, head := b.copyOf(shard).Read(nil)
			batch.Seen, batch.Exact = head.Position, true
			receipt, err := b.Commit(b.t.Context(), shard, batch)
			b.NoError(err)
			b.Equal([]int{0, 1}, []int{receipt.Results[0].Answers[0].Ahead, receipt.Results[1].Answers[0].Ahead})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b, shard := newNode(t, server.URL(), plenty), newNode(t, server.URL(), plenty), newShard()
			a.fill(shard, 2000)
			story(a, b, shard)
		})
	}
}

func TestACopyFollowsRedisBackInTime(t *testing.T) {
	t.Parallel()
	server, shard := redistest.Start(t, noPersistence...), newShard()
	n := newNode(t, server.URL(), plenty)
	n.fill(shard, 10)
	n.NoError(server.Client().Save(t.Context()).Err())
	for later := range 3 { // the new history ends before, at and after the version of the copy
		n.put(shard, score("lost", 1))
		n.agrees(shard)
		server.Restart()
		writer := newNode(t, server.URL(), 0)
		for i := range later {
			writer.put(shard, score("kept", int64(i)))
		}
		n.agrees(shard)
		n.NoError(server.Client().Save(t.Context()).Err())
	}
}

// Each Redis process has its own order for a scan, so the cursor of the old one skips cells in the new one.
func TestALoadMissesNoCellWhenAnotherRedisTakesOver(t *testing.T) {
	t.Parallel()
	server, shard := redistest.Start(t, noPersistence...), newShard()
	n := newNode(t, server.URL(), plenty)
	n.fill(shard, 2000)
	n.NoError(server.Client().Save(t.Context()).Err())
	n.redis.afterPart.Store(new(func() {
		if n.redis.parts.Load() == 6 {
			server.Restart()
		}
	}))
	_ = n.load(t.Context(), n.copies.add(shard, false), n.DumpParts) // a load that fails leaves no copy
	n.agrees(shard)
}

func TestACopyFollowsAFailoverThatLosesWrites(t *testing.T) {
	t.Parallel()
	master, shard := redistest.Start(t, noPersistence...), newShard()
	replica, n := master.Replica(t, noPersistence...), newNode(t, master.URL(), plenty)
	n.fill(shard, 10)
	n.Eventually(func() bool {
		return replica.Client().DBSize(t.Context()).Val() == master.Client().DBSize(t.Context()).Val()
	}, patience, poll)
	n.NoError(replica.Client().Do(t.Context(), "replicaof", "no", "one").Err())
	n.put(shard, score("lost", 1))
	n.agrees(shard)

	// The node's address now leads to the replica's data, and its subscription never broke.
	kept := newNode(t, replica.URL(), 0).put(shard, score("kept", 1))
	host, port, _ := strings.Cut(replica.Addr(), ":")
	n.NoError(master.Client().Do(t.Context(), "replicaof", host, port).Err())
	n.Eventually(func() bool { _, head, _ := n.redis.Read(t.Context(), shard, nil); return head == kept }, patience, poll)
	n.agrees(shard)
}
