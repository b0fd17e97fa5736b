package redisstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const lossLine = `level=ERROR msg="Redis has gone back or lost a shard`

// awaitLossChecks returns once a store has had time to find a loss and log it. The store must know a shard that exists.
func awaitLossChecks(t *testing.T, server *redistest.Server) {
	t.Helper()
	for range 3 {
		before := calls(t, server, "hmget")
		require.Eventually(t, func() bool { return calls(t, server, "hmget") > before }, waitTimeout, poll)
	}
}

func TestAFlushIsLoggedByANodeThatOnlyRead(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	commit(t, open(t, server.URL()), putting(score("ann", 1)))
	s, log := openLogged(t, server.URL(), safe)
	requireCell(t, s, score("ann", 1))

	require.NoError(t, server.Client().FlushAll(t.Context()).Err())
	log.await(t, lossLine, "example="+string(shard), "had_version=1 has_version=0")
}

func TestARestartThatLosesWritesIsLogged(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"ping": "had_version=2 has_version=0", "save": "had_version=2 has_version=1"} {
		t.Run("after "+name, func(t *testing.T) {
			t.Parallel()
			server := redistest.Start(t, "--appendonly", "no")
			options, log := withLog(volatile)
			s := openWith(t, server.URL(), options)
			l := listen(t, s)
			commit(t, s, putting(score("ann", 1)))
			require.NoError(t, server.Client().Do(t.Context(), name).Err())
			commit(t, s, putting(score("ann", 2)))
			receive(t, l.notices)
			receive(t, l.notices)

			server.Restart()
			log.await(t, lossLine, want)
		})
	}
}

func TestALossIsLoggedThoughNewWritesHideIt(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s, log := openLogged(t, server.URL(), safe)
	commit(t, s, putting(score("ann", 1)))
	require.NoError(t, server.Client().FlushAll(t.Context()).Err())
	commit(t, s, putting(score("bob", 1)))
	commit(t, s, putting(score("bob", 2)))
	log.await(t, lossLine, "had_version=1")
}

func TestNeitherADeletionNorASafeRestartIsALoss(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	proxy, other := server.Proxy(t), open(t, server.URL())
	options, log := withLog(safe)
	l := listen(t, openWith(t, proxy.URL(), options))
	_, err := other.Commit(t.Context(), "kept", putting(score("ann", 1)))
	require.NoError(t, err)
	commit(t, other, putting(score("ann", 1)))
	require.NoError(t, other.Destroy(t.Context(), shard))
	commit(t, other, putting(score("ann", 1)))
	for range 4 {
		receive(t, l.notices)
	}

	proxy.CutPubSub()
	receive(t, l.missed)
	require.NoError(t, other.Destroy(t.Context(), shard))
	proxy.Restore()
	receive(t, l.missed)
	awaitLossChecks(t, server)

	server.Restart()
	awaitLossChecks(t, server)
	require.Zero(t, log.count(lossLine))
}
