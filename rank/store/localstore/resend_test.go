package localstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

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
