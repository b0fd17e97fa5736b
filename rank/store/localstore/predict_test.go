package localstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// leading returns an exact batch that puts a player's score, and asks for their place.
func leading(seen store.Position, player string, n int64) store.Batch {
	batch := newBatch(store.Change{Put: []store.Cell{score(player, n)}, Then: []store.Query{{Op: store.Place, Table: scores, ID: player}}})
	batch.Seen, batch.Exact = seen, true
	return batch
}

// hearLost tells a shard's copy of a commit that Redis then loses in a rollback.
func (n *node) hearLost(shard store.Shard, previous store.Position) {
	lost := leading(previous, "lost", -9)
	n.copies.update(n.copies.peek(shard), func(c *shardCopy) {
		c.receive(&commit{previous: previous, head: store.Head{Position: previous.Next(lost.ID), Rev: 1}, changes: lost.Changes})
	})
}

func TestACommitThatRedisTakesGetsItsAnswersWhateverHappensToTheCopy(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, noPersistence...)
	for name, disturb := range map[string]func(n *node, shard store.Shard, at store.Position){
		"evicted": func(n *node, _ store.Shard, _ store.Position) { n.copies.clear() },
		"invalidated": func(n *node, shard store.Shard, _ store.Position) {
			n.copies.update(n.copies.peek(shard), (*shardCopy).invalidate)
		},
		"replaced": func(n *node, shard store.Shard, _ store.Position) {
			n.NoError(n.load(n.t.Context(), n.copies.add(shard, false), n.DumpParts))
		},
		"told of another history": (*node).hearLost,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for batches := 1; batches <= 2; batches++ { // in flight together
				n, shard := newNode(t, server.URL(), plenty), newShard()
				n.fill(shard, 10)
				_, head := n.copyOf(shard).Read(nil)
				first := leading(head.Position, "ann", -2)
				last, meanwhile := first, func() { disturb(n, shard, head.Position) }
				if batches == 2 {
					// The first is applied, but its caller has given up, and its notice is lost.
					c := n.copies.peek(shard)
					abandoned := c.predict(&first)
					n.redis.deaf.Store(true)
					last, meanwhile = leading(abandoned.head.Position, "bob", -1), func() {
						n.copies.update(c, func(c *shardCopy) { c.forget(abandoned) })
						disturb(n, shard, head.Position)
						_, err := n.redis.Commit(t.Context(), shard, first)
						n.NoError(err)
					}
				}
				n.redis.beforeCommit.Store(&meanwhile)
				receipt, err := n.Commit(t.Context(), shard, last)
				n.NoError(err)
				n.Equal(batches-1, receipt.Results[0].Answers[0].Ahead)
				n.agrees(shard)
			}
		})
	}
}

func TestACopyCatchesUpOnceItsPredictionIsRefused(t *testing.T) {
	t.Parallel()
	server, shard := redistest.Start(t, noPersistence...), newShard()
	n := newNode(t, server.URL(), plenty)
	n.fill(shard, 10)
	local := n.copyOf(shard)
	_, before := local.Read(nil)
	var rival store.Head
	n.redis.beforeCommit.Store(new(func() { rival = n.put(shard, score("bob", 1)) }))
	receipt, err := n.Commit(t.Context(), shard, leading(before.Position, "ann", -1))
	n.NoError(err)
	n.True(receipt.Results[0].Refused)
	_, after := local.Read(nil)
	n.Equal(rival, after)
}

func TestAResentBatchGetsItsResultsWhenAReadSeesTheNextOneFirst(t *testing.T) {
	t.Parallel()
	c := newCopy("board", false)
	c.loaded, c.head = true, store.Head{Position: store.Position{Version: 1, Hash: "start"}, Rev: 1}
	batchAt := func(seen store.Position, seq uint64) *store.Batch {
		put := []store.Cell{{Table: store.Table{Name: "t"}, ID: "ann", Value: seen.Hash}}
		return &store.Batch{ID: store.BatchID{Writer: "w", Seq: seq}, Rev: 1, Seen: seen, Exact: true, Changes: []store.Change{{Put: put}}}
	}
	batch := batchAt(c.head.Position, 1)
	refused := c.predict(batch)
	next := c.predict(batchAt(refused.head.Position, 2))
	c.forget(refused)
	resent := c.predict(batch)

	c.observe(call{}, next.head.Position)
	require.Equal(t, next.head, c.head)
	require.Len(t, resent.results, 1)
	require.Len(t, next.results, 1)
}
