package redisstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestAFullRedisRefusesABatchWholeAndStillReadsAndFrees(t *testing.T) {
	t.Parallel()
	story := func(t *testing.T, url string, server *redistest.Server) {
		commit(t, open(t, url), putting(score("ann", 1), score("cat", 3)))
		configure(t, server, "maxmemory", "1")

		s, noAnn := open(t, url), store.Cell{Table: scores, ID: "ann"}
		l := listen(t, s)
		_, err := s.Commit(t.Context(), shard, putting(noAnn, score("bob", 2)))
		require.ErrorIs(t, err, store.ErrFull)
		requireCell(t, s, score("ann", 1))

		deletion := putting(noAnn, store.Cell{Table: profiles, ID: "ann", Value: "erased"})
		deletion.Purpose = store.Erasure
		head := commit(t, s, deletion).Notice.Head
		require.Equal(t, head, receive(t, l.notices).Head)
		requireCell(t, s, noAnn)
		heads, err := s.Heads(t.Context(), []store.Shard{shard})
		require.NoError(t, err)
		require.Equal(t, []store.Head{head}, heads)
		_, err = s.Time(t.Context())
		require.NoError(t, err)

		require.NoError(t, s.Destroy(t.Context(), shard))
		require.Empty(t, shardKeys(t, server))
	}
	t.Run("one server", func(t *testing.T) {
		t.Parallel()
		server := redistest.Start(t)
		story(t, server.URL(), server)
	})
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		cluster := redistest.StartCluster(t)
		story(t, cluster.URL(), cluster.Owner(string(shard)))
	})
}

func TestAFullIndexTakesDeletionsAndTheRepairsThatStoreNothing(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s, ctx := openWith(t, server.URL(), journalled), t.Context()
	mend := func(cells ...store.Cell) error {
		tail, err := s.Tail(ctx, shard)
		require.NoError(t, err)
		head := store.Head{Rev: 1, Position: tail.Head.Position.Next(store.BatchID{})}
		to := store.ShardState{Incarnation: 1, Head: head, Confirmed: head.Position.Version}
		return s.Repair(ctx, shard, store.Step{From: tail.ShardState, To: to, Changes: []store.Change{{Put: cells}}})
	}
	require.NoError(t, mend(score("ann", 1), score("bob", 2)))
	configure(t, server, "maxmemory", "1")

	require.ErrorIs(t, mend(score("cat", 3)), store.ErrFull)
	require.NoError(t, mend(store.Cell{Table: scores, ID: "bob"}))

	deletion := putting(store.Cell{Table: scores, ID: "ann"})
	_, _, err := s.Apply(ctx, shard, deletion, []byte("intent"), store.Position{})
	require.ErrorIs(t, err, store.ErrFull)
	deletion.Purpose = store.Erasure
	_, _, err = s.Apply(ctx, shard, deletion, []byte("intent"), store.Position{})
	require.NoError(t, err)
	require.Zero(t, ask(t, s, store.Query{Op: store.Size, Table: scores}).Count)
}

// configure runs CONFIG SET.
func configure(t *testing.T, server *redistest.Server, settings ...any) {
	t.Helper()
	require.NoError(t, server.Client().Do(t.Context(), append([]any{"config", "set"}, settings...)...).Err())
}
