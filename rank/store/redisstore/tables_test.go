package redisstore_test

import (
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func player(i int) string { return fmt.Sprintf("player%07d", i) }

// fill puts the cells that cell makes, in batches of the usual size.
func fill(t testing.TB, s store.Store, count int, cell func(i int) store.Cell) {
	t.Helper()
	const batchSize = 400
	batch := putting()
	for i := range count {
		if batch.Changes[0].Put = append(batch.Changes[0].Put, cell(i)); (i+1)%batchSize == 0 || i+1 == count {
			commit(t, s, batch)
			batch.ID.Seq++
			batch.Changes[0].Put = nil
		}
	}
}

func TestAPlainTableCostsWhatABareSortedSetDoes(t *testing.T) {
	t.Parallel()
	const rows = 20_000
	ctx, server := t.Context(), redistest.Start(t)
	fill(t, open(t, server.URL()), rows, func(i int) store.Cell { return score(player(i), int64(i)) })
	members := make([]redis.Z, rows)
	for i := range members {
		members[i] = redis.Z{Member: player(i), Score: float64(i)}
	}
	require.NoError(t, server.Client().ZAdd(ctx, "bare", members...).Err())

	bytes := func(keys ...string) (sum float64) {
		for _, key := range keys {
			sum += float64(server.Client().MemoryUsage(ctx, key, 0).Val())
		}
		return sum
	}
	require.InEpsilon(t, bytes("bare"), bytes(shardKeys(t, server)...), 0.2)
}

func TestACursorInAHugeTieTakesFewSteps(t *testing.T) {
	t.Parallel()
	const rows = 1 << 13
	server := redistest.Start(t)
	s := open(t, server.URL())
	fill(t, s, rows, func(i int) store.Cell { return score(player(i), 7) })

	answer := ask(t, s, store.Query{Op: store.Range, Table: scores, Key: store.IntKey(7), ID: player(5000) + " left", Limit: 1})
	require.Equal(t, store.Answer{Count: 5001, Rows: []store.Row{{Key: store.IntKey(7), ID: player(5001)}}}, answer)
	require.InDelta(t, 14, calls(t, server, "zrange"), 1)
}

func TestLookUpsAndRecordsShareCommands(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	commit(t, s, putting())
	batch, n := putting(), 50
	batch.Seen = commit(t, s, putting()).Notice.Head.Position
	var queries []store.Query
	for i := range n {
		id := player(i)
		place, size := store.Query{Op: store.Place, Table: scores, ID: id}, store.Query{Op: store.Size, Table: scores}
		batch.Changes = append(batch.Changes, store.Change{
			Expect: []store.Cell{{Table: scores, ID: id}},
			Put:    []store.Cell{score(id, int64(i)), {Table: profiles, ID: id, Value: "name"}},
			Then:   []store.Query{place, size},
		})
		queries = append(queries, place, size, store.Query{Op: store.Get, Table: profiles, ID: id})
	}
	requireCalls := func(want map[string]int, during func()) {
		require.NoError(t, server.Client().ConfigResetStat(t.Context()).Err())
		during()
		for command, n := range want {
			require.Equal(t, n, calls(t, server, command), command)
		}
	}

	requireCalls(map[string]int{"zscore": 0, "zmscore": 0, "zcount": n, "zcard": 1, "hset": 2}, func() { commit(t, s, batch) })
	requireCalls(map[string]int{"zmscore": 1, "zcount": n, "zcard": 1, "hmget": 1}, func() {
		_, _, err := s.Read(t.Context(), shard, queries)
		require.NoError(t, err)
	})
}

func manyTables(i int) store.Cell {
	table := store.Table{Name: strconv.Itoa(i), Kind: store.Keyed, KeyLen: 1, Ties: store.Dense}
	return store.Cell{Table: table, ID: "ann", Value: "k"}
}

func TestDestroyLeavesNoKey(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	fill(t, s, 1001, manyTables)
	require.NoError(t, s.Destroy(t.Context(), shard))
	require.Empty(t, shardKeys(t, server))
	require.Greater(t, calls(t, server, "unlink"), 4, "no one script frees them all")
}

func TestAnInterruptedDestroyHidesItsTablesUntilTheyAreFreed(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	fill(t, s, 600, manyTables)

	require.NoError(t, server.Client().ACLSetUser(t.Context(), "default", "-zrange").Err())
	require.Error(t, s.Destroy(t.Context(), shard))
	require.NoError(t, server.Client().ACLSetUser(t.Context(), "default", "+zrange").Err())
	gone := store.Cell{Table: manyTables(1).Table, ID: "ann"}
	requireCell(t, s, gone)

	require.Zero(t, commit(t, s, putting(score("bob", 1))).Notice.Previous)
	requireCell(t, s, gone)
	require.Len(t, shardKeys(t, server), 3, "the state, the directory and one table")
}

func TestANewWriterDeletesOnlyOldOnes(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	remembered := func() int64 { return server.Client().HLen(t.Context(), "rankcast:1:{board.0}:state").Val() / 2 }
	for range 3 {
		commit(t, s, putting(score("ann", 1)))
	}
	require.EqualValues(t, 3, remembered())

	s.SetResendWindow(-time.Second)
	commit(t, s, putting(score("ann", 1)))
	require.EqualValues(t, 1, remembered())
}

func TestANameMayChangeItsKindWithinABatch(t *testing.T) {
	t.Parallel()
	s := open(t, redistest.Start(t).URL())
	keyed := store.Table{Name: profiles.Name, Kind: store.Keyed, KeyLen: 1}
	batch := putting(store.Cell{Table: profiles, ID: "ann", Value: "Ann"})
	batch.Changes = append(batch.Changes,
		store.Change{Drop: []string{profiles.Name}},
		store.Change{Put: []store.Cell{{Table: keyed, ID: "ann", Value: "k"}}})

	require.Equal(t, map[string]int{profiles.Name: 1}, commit(t, s, batch).Notice.Sizes)
	require.Equal(t, []store.Row{{Key: "k", ID: "ann"}}, ask(t, s, store.Query{Op: store.Range, Table: keyed, Limit: math.MaxInt}).Rows)
	require.Zero(t, ask(t, s, store.Query{Op: store.Range, Table: keyed, Skip: math.MaxInt, Offset: math.MaxInt, Limit: math.MaxInt}))
}

func TestWhatTheContractForbidsChangesNothing(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	for want, change := range map[string]store.Change{
		"too large":     {Put: []store.Cell{score("bob", store.MaxPlain+1)}},
		"3 bytes":       {Put: []store.Cell{{Table: scores, ID: "bob", Value: "abc"}}, Then: []store.Query{{Op: store.Place, Table: scores, ID: "bob"}}},
		"cannot answer": {Then: []store.Query{{Op: store.Range, Table: profiles, Limit: 1}}},
		"op 99":         {Then: []store.Query{{Op: 99, Table: scores}}},
	} {
		batch := putting(score("ann", 1))
		batch.Changes = append(batch.Changes, change)
		_, err := s.Commit(t.Context(), shard, batch)
		require.ErrorContains(t, err, want)
	}
	require.Empty(t, shardKeys(t, server))
}
