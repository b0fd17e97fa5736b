package redisstore_test

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

func TestMain(m *testing.M) {
	redisstore.SetClientLogger(debugLog.logger())
	// After many failed dials go-redis probes once a second, and sees Close only when it wakes.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"))
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, server.URL()) })
}

const (
	shard = store.Shard("board.0")

	// waitTimeout bounds the wait for something that should come at once.
	waitTimeout = 30 * time.Second
	poll        = 10 * time.Millisecond
)

var (
	scores   = store.Table{Name: "scores", Kind: store.Plain}
	profiles = store.Table{Name: "profiles", Kind: store.Records}

	quiet = slog.New(slog.DiscardHandler)
)

func open(t testing.TB, url string) *redisstore.Store {
	t.Helper()
	return openWith(t, url, safe)
}

func openWith(t testing.TB, url string, options redisstore.Options) *redisstore.Store {
	t.Helper()
	s, err := redisstore.Open(t.Context(), url, options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func score(id string, n int64) store.Cell {
	return store.Cell{Table: scores, ID: id, Value: store.IntKey(n)}
}

// putting makes the first batch of a new writer.
func putting(cells ...store.Cell) store.Batch {
	return store.Batch{ID: store.BatchID{Writer: rand.Text(), Seq: 1}, Rev: 1, Create: true, Changes: []store.Change{{Put: cells}}}
}

func commit(t testing.TB, s store.Store, batch store.Batch) store.Receipt {
	t.Helper()
	receipt, err := s.Commit(t.Context(), shard, batch)
	require.NoError(t, err)
	return receipt
}

func ask(t testing.TB, s store.Store, query store.Query) store.Answer {
	t.Helper()
	answers, _, err := s.Read(t.Context(), shard, []store.Query{query})
	require.NoError(t, err)
	return answers[0]
}

func requireCell(t testing.TB, s store.Store, cell store.Cell) {
	t.Helper()
	require.Equal(t, cell.Value, ask(t, s, store.Query{Op: store.Get, Table: cell.Table, ID: cell.ID}).Value)
}

// calls counts the times that a server has run a command, in scripts too.
func calls(t testing.TB, server *redistest.Server, command string) (n int) {
	t.Helper()
	stats := server.Client().InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_"+command)
	_, _ = fmt.Sscanf(stats, "calls=%d", &n) // there is no line before the first call
	return n
}

func shardKeys(t testing.TB, server *redistest.Server) []string {
	t.Helper()
	keys, err := server.Client().Keys(t.Context(), "*{*").Result()
	require.NoError(t, err)
	return keys
}
