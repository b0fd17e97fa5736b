package redisstore_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const (
	unsafeLine = `level=ERROR msg="writes are refused while Redis is unsafe"`
	firstAOF   = "first append-only file"
)

// startSlowRewriter starts a server whose rewrites of the append-only file outlast the test.
func startSlowRewriter(t *testing.T, args ...string) *redistest.Server {
	t.Helper()
	const twoMinutes = "120000000"
	server := redistest.Start(t, append(args, "--rdb-key-save-delay", twoMinutes)...)
	t.Cleanup(func() { // ends the process that rewrites, which would outlive its server
		require.NoError(t, server.Client().ConfigSet(context.Background(), "appendonly", "no").Err())
	})
	return server
}

func TestWritesStopWhileARunningRedisIsUnsafeAndReadsGoOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setting, bad, good, cause string }{
		{"appendonly", "no", "yes", "keeps no append-only file"},
		{"appendfsync", "everysec", "always", "replies before it syncs"},
		{"no-appendfsync-on-rewrite", "yes", "no", "stops syncing during a rewrite"},
		{"maxmemory-policy", "allkeys-lru", "volatile-lru", "evicts keys"},
	} {
		t.Run(c.setting, func(t *testing.T) {
			t.Parallel()
			server := redistest.Start(t, "--maxmemory", "1gb")
			s, log := openLogged(t, server.URL(), safe)
			commit(t, s, putting(score("ann", 1)))

			configure(t, server, c.setting, c.bad)
			log.await(t, unsafeLine, c.cause)
			_, err := s.Commit(t.Context(), shard, putting(score("ann", 2)))
			require.ErrorContains(t, err, c.cause)
			require.ErrorAs(t, err, new(store.RefusalError))
			require.ErrorContains(t, s.Destroy(t.Context(), shard), c.cause)
			require.NoError(t, server.Client().ClientKillByFilter(t.Context(), "type", "normal").Err())
			requireCell(t, s, score("ann", 1))

			configure(t, server, c.setting, c.good)
			log.await(t, "Redis is safe again")
			commit(t, s, putting(score("ann", 3)))
			require.Equal(t, 1, log.count(unsafeLine, c.cause))
		})
	}
}

func TestAnIndexThatStartsToEvictGetsNoWrites(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--appendonly", "no")
	s, log := openLogged(t, server.URL(), journalled)
	configure(t, server, "maxmemory", "1gb", "maxmemory-policy", "allkeys-random")
	log.await(t, unsafeLine, "evicts keys")
	require.ErrorContains(t, s.Repair(t.Context(), shard, store.Step{}), "evicts keys")
}

func TestAStartWaitsForTheFirstAppendOnlyFile(t *testing.T) {
	t.Parallel()
	server := startSlowRewriter(t, "--appendonly", "no")
	commit(t, openWith(t, server.URL(), volatile), putting(score("ann", 1)))
	configure(t, server, "appendonly", "yes")

	start := func(ctx context.Context) (finish func() (*redisstore.Store, error)) {
		options, log := withLog(safe)
		var opening errgroup.Group
		var s *redisstore.Store
		opening.Go(func() (err error) {
			s, err = redisstore.Open(ctx, server.URL(), options)
			return err
		})
		log.await(t, "waiting for Redis to finish writing")
		return func() (*redisstore.Store, error) {
			err := opening.Wait()
			return s, err
		}
	}
	impatient, giveUp := context.WithCancel(t.Context())
	finish := start(impatient)
	giveUp()
	_, err := finish()
	require.Error(t, err)

	finish = start(t.Context())
	configure(t, server, "appendonly", "no", "rdb-key-save-delay", 0)
	configure(t, server, "appendonly", "yes")
	s, err := finish()
	require.NoError(t, err)
	defer s.Close()
	commit(t, s, putting(score("bob", 2)))

	server.Restart("--appendonly", "yes")
	requireCell(t, s, score("ann", 1))
	requireCell(t, s, score("bob", 2))
}

func TestOnlyAFirstRewriteStopsWrites(t *testing.T) {
	t.Parallel()
	server := startSlowRewriter(t)
	s, log := openLogged(t, server.URL(), safe)
	commit(t, s, putting(score("ann", 1)))
	awaitCheck := func() {
		checks := calls(t, server, "config|get")
		require.Eventually(t, func() bool { return calls(t, server, "config|get") > checks+1 }, waitTimeout, poll)
	}

	require.NoError(t, server.Client().BgRewriteAOF(t.Context()).Err())
	commit(t, open(t, server.URL()), putting(score("ann", 2)))
	awaitCheck()
	configure(t, server, "maxmemory", "1gb")
	awaitCheck()
	commit(t, s, putting(score("ann", 3)))
	require.Zero(t, log.count(unsafeLine))

	// No check can come between these two.
	pipe := server.Client().TxPipeline()
	pipe.ConfigSet(t.Context(), "appendonly", "no")
	pipe.ConfigSet(t.Context(), "appendonly", "yes")
	_, err := pipe.Exec(t.Context())
	require.NoError(t, err)
	log.await(t, unsafeLine, firstAOF)
	_, err = s.Commit(t.Context(), shard, putting(score("ann", 4)))
	require.ErrorContains(t, err, firstAOF)
}

func TestAVolatilePolicyIsAcceptedAndEvictsNothingOfOurs(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			server := redistest.Start(t, "--maxmemory", "4mb", "--maxmemory-policy", policy)
			openWith(t, server.URL(), journalled)
			s, stored := open(t, server.URL()), 0
			for ; ; stored++ {
				_, err := s.Commit(t.Context(), shard, putting(store.Cell{Table: profiles, ID: fmt.Sprint(stored), Value: strings.Repeat("x", 100_000)}))
				if err != nil {
					require.ErrorIs(t, err, store.ErrFull)
					break
				}
			}
			require.Positive(t, stored)
			require.Equal(t, stored, ask(t, s, store.Query{Op: store.Size, Table: profiles}).Count)
			require.Equal(t, "0", server.Client().InfoMap(t.Context(), "stats").Item("Stats", "evicted_keys"))
		})
	}
}
