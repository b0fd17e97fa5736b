package redisstore_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store"
)

// requireRefusal is for a store that has not counted replicas yet. On a busy
// machine its first tries may fail in other ways, but none may succeed.
func requireRefusal(t *testing.T, s store.Store) {
	t.Helper()
	var err error
	require.Eventually(t, func() bool {
		_, err = s.Commit(t.Context(), shard, putting(score("refused", 1)))
		return err == nil || strings.Contains(err.Error(), "a failover could lose the write")
	}, patience, poll)
	require.Error(t, err, "the write was acknowledged")
}

func TestAMasterThatIsCutOffFromItsHeirAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	story := func(t *testing.T, url string, master, replica *redistest.Server, failover func()) {
		s := open(t, url)
		commitEventually(t, s, putting(score("ann", 1)))
		master.CutOff(replica)
		requireRefusal(t, open(t, url))
		requireCell(t, s, store.Cell{Table: scores, ID: "refused"})
		commit(t, openWith(t, url, volatile), putting(score("bob", 1)))

		failover()
		commitEventually(t, s, putting(score("cat", 1)))
		requireCell(t, s, score("ann", 1))
	}
	t.Run("Sentinel", func(t *testing.T) {
		t.Parallel()
		set := redistest.StartSentinel(t)
		story(t, set.URL(), set.Master, set.Replica, set.Failover)
	})
	t.Run("cluster", func(t *testing.T) {
		t.Parallel()
		cluster := redistest.StartCluster(t)
		master := cluster.Owner(string(shard))
		replica := cluster.Replica(master)
		story(t, cluster.URL(), master, replica, func() { cluster.Failover(master, replica) })
	})
}

func TestAMasterThatIsReplacedAliveLosesNothing(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t)
	w := startWriting(t, open(t, set.URL()))
	w.awaitProgress()
	set.Promote()
	w.awaitProgress()
	w.stopAndCheck()
}

func TestOnlyAMajorityOfSentinelsExcusesADeadReplica(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t)
	second, third := set.AddSentinels()
	set.Replica.Kill()
	set.GiveUp(set.Sentinel)
	requireRefusal(t, open(t, set.URL()))

	set.GiveUp(second)
	third.Pause()
	commitEventually(t, open(t, set.URL()), putting(score("ann", 1)))

	second.Kill()
	requireRefusal(t, open(t, set.URL()))
}

func TestAMasterWithAllItsReplicasNeedsNoSentinel(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t)
	s := open(t, set.URL())
	commitEventually(t, s, putting(score("ann", 1)))
	set.Sentinel.Kill()
	time.Sleep(time.Second) // for the count to expire
	commitEventually(t, s, putting(score("ann", 2)))
}

func TestAClusterGoesOnOnceItsDeadReplicaHasFailed(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t, "--cluster-node-timeout", "600000")
	master := cluster.Owner(string(shard))
	replica := cluster.Replica(master)
	master.CutOff(replica)
	replica.Kill()
	s := open(t, cluster.URL())
	requireRefusal(t, s)

	cluster.GiveUp()
	commitEventually(t, s, putting(score("ann", 1)))
}
