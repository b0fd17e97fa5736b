package redisstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const failoverCure = "lacks acknowledged scores: keep the scores in SQL with --database; or accept the risk with --volatile"

func TestSentinelNeedsADatabaseOrVolatile(t *testing.T) {
	t.Parallel()
	url := redistest.StartSentinel(t).URL()
	require.Contains(t, refusal(t, url, safe), failoverCure)
	commit(t, openWith(t, url, volatile), putting(score("ann", 1)))
	requireCell(t, openWith(t, url, journalled), score("ann", 1))
}

func TestAClusterThatGainsAReplicaNeedsADatabaseOrVolatile(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	s, log := openLogged(t, cluster.URL(), safe)
	commit(t, s, putting(score("ann", 1)))

	master := cluster.Owner(string(shard))
	replica := cluster.Replica(master)
	log.await(t, "writes are refused while Redis is unsafe", "address="+master.Addr(), failoverCure)
	_, err := s.Commit(t.Context(), shard, putting(score("ann", 2)))
	require.ErrorContains(t, err, failoverCure)
	requireCell(t, s, score("ann", 1))

	require.Contains(t, refusal(t, cluster.URL(), safe), failoverCure)
	commit(t, openWith(t, cluster.URL(), volatile), putting(score("bob", 1)))
	requireCell(t, openWith(t, cluster.URL(), journalled), score("bob", 1))

	id := replica.Client().ClusterMyID(t.Context()).Val()
	replica.Kill()
	require.Contains(t, refusal(t, cluster.URL(), safe), failoverCure, "a dead replica can come back")
	for _, node := range cluster.Nodes {
		_ = node.Client().ClusterForget(t.Context(), id) // a node may not have met it
	}
	commitEventually(t, s, putting(score("ann", 2)))
}
