package redisstore_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

// These are the least ACLs that the docs give.
const (
	aclBase = "~rankcast:* &rankcast:* +info +ping +time +eval +evalsha +subscribe +publish +get +set +exists +unlink " +
		"+hget +hmget +hset +hdel +hexists +hkeys +hlen +zadd +zrem +zremrangebyscore +zcard +zcount +zlexcount " +
		"+zrange +zrangebylex +zrevrangebylex +zrank +zscore +zmscore +hscan +zscan"
	aclAlone        = " +config|get +wait"
	aclIndex        = " +scan"
	aclCluster      = " +cluster|shards +cluster|slots +asking"
	aclClusterAlone = " +cluster|nodes"
	aclSentinel     = "&+switch-master &+replica-reconf-done +info +ping +subscribe +sentinel|get-master-addr-by-name +sentinel|sentinels"

	login = "rankcast:secret@"
)

func grant(t *testing.T, rules string, servers ...*redistest.Server) {
	t.Helper()
	for _, server := range servers {
		require.NoError(t, server.Client().ACLSetUser(t.Context(), "rankcast", strings.Fields("on >secret "+rules)...).Err())
	}
}

func loggedIn(url string) string { return strings.Replace(url, "://", "://"+login, 1) }

func requireNothingDenied(t *testing.T, servers ...*redistest.Server) {
	t.Helper()
	for _, server := range servers {
		denials, err := server.Client().Do(t.Context(), "acl", "log").Result()
		require.NoError(t, err)
		require.Empty(t, denials)
	}
}

// useAsIndex calls the methods that only a journal calls.
func useAsIndex(t *testing.T, s *redisstore.Store) {
	t.Helper()
	ctx, l := t.Context(), listen(t, s)
	to := store.ShardState{Incarnation: 1, Head: store.Head{Rev: 1, Position: store.Position{Version: 1, Hash: "h"}}, Confirmed: 1}
	require.NoError(t, s.Repair(ctx, shard, store.Step{To: to}))
	_, _, err := s.Apply(ctx, shard, putting(score("ann", 1), store.Cell{Table: profiles, ID: "ann", Value: "Ann"}), []byte("intent"), to.Head.Position)
	require.NoError(t, err)
	receive(t, l.notices)
	_, err = s.Shards(ctx)
	require.NoError(t, err)
	require.NoError(t, s.Dump(ctx, shard, func(store.Cell) error { return nil }))
	_, err = s.Owner(ctx, "journal")
	require.NoError(t, err)
	_, err = s.Time(ctx)
	require.NoError(t, err)
}

func TestTheLeastACLOfOneServerIsEnoughAndAllUsedAndNoKeyExpires(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	url := loggedIn(server.URL())
	grant(t, aclBase+aclAlone, server)
	t.Run("alone", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, url) })
	})
	server.Replica(t)
	s := open(t, url)
	commitEventually(t, s, putting(score("ann", 1)))
	require.NoError(t, s.Destroy(t.Context(), shard))

	grant(t, "reset on >secret "+aclBase+aclIndex, server)
	useAsIndex(t, openWith(t, url, journalled))
	require.Eventually(t, func() bool { return calls(t, server, "ping") > 0 }, waitTimeout, poll)

	requireNothingDenied(t, server)
	for rule := range strings.FieldsSeq(aclBase + aclAlone + aclIndex) {
		if command, ok := strings.CutPrefix(rule, "+"); ok {
			assert.Positive(t, calls(t, server, command), "%s is not needed", command)
		}
	}
	require.Contains(t, server.Client().Info(t.Context(), "keyspace").Val(), ",expires=0,")
}

func TestAnotherDatabaseNeedsSelect(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	url := loggedIn(server.URL()) + "/1"
	grant(t, aclBase+aclAlone, server)
	require.Contains(t, refusal(t, url, safe), "'select'")
	grant(t, "+select", server)
	commit(t, open(t, url), putting(score("ann", 1)))
}

func TestTheLeastACLOfAClusterIsEnough(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	url := loggedIn(cluster.URL())
	grant(t, aclBase+aclAlone+aclCluster+aclClusterAlone, cluster.Nodes...)
	s := open(t, url)
	w := startWriting(t, s)
	w.awaitProgress()
	cluster.MoveSlot(string(shard), func() {})
	w.awaitProgress()
	w.stopAndCheck()
	require.NoError(t, s.Destroy(t.Context(), shard))

	grant(t, "reset on >secret "+aclBase+aclIndex+aclCluster, cluster.Nodes...)
	useAsIndex(t, openWith(t, url, journalled))
	requireNothingDenied(t, cluster.Nodes...)
}

func TestTheLeastACLUnderSentinelIsEnough(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t)
	grant(t, aclBase+aclIndex, set.Master, set.Replica)
	grant(t, aclSentinel, set.Sentinel)
	s := openWith(t, loggedIn(set.URL())+"&username=rankcast&password=secret", journalled)
	useAsIndex(t, s)
	requireNothingDenied(t, set.Master)

	set.Failover()
	require.Eventually(t, func() bool {
		_, err := s.Tail(t.Context(), shard)
		return err == nil
	}, waitTimeout, poll)
	requireNothingDenied(t, set.Replica, set.Sentinel)
}

func TestAUserWithoutTheChannelIsToldTheFixAndRetriesSlowly(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	grant(t, aclBase+aclAlone+" resetchannels", server)
	options, log := withLog(safe)
	notices := listenFor(t, openWith(t, loggedIn(server.URL()), options), shard)
	log.await(t, "level=ERROR", "does not let this user subscribe", "ACL SETUSER NAME &rankcast:*")

	// The safety checks serve as a clock: a second passes between two.
	checks := calls(t, server, "config|get")
	require.Eventually(t, func() bool { return calls(t, server, "config|get") >= checks+2 }, waitTimeout, poll)
	denials, err := server.Client().ACLLog(t.Context(), 1).Result()
	require.NoError(t, err)
	require.LessOrEqual(t, denials[0].Count, int64(2))

	grant(t, "&rankcast:*", server)
	log.await(t, "hearing notices from Redis again")
	commit(t, open(t, server.URL()), putting(score("ann", 1)))
	receive(t, notices)
	require.Equal(t, 1, log.count("level=ERROR"))
}
