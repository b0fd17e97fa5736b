package redistest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const masterName = "main"

// Replica starts a replica of the server, and returns once it confirms writes.
func (s *Server) Replica(t testing.TB, args ...string) *Server {
	t.Helper()
	replica := Start(t, append([]string{"--replicaof", loopback, s.port}, args...)...)
	await(t, "the replica to catch up", func() bool {
		return strings.Contains(s.client.Info(t.Context(), "replication").Val(), "port="+replica.port+",state=online") &&
			strings.Contains(replica.client.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
	return replica
}

// A SentinelSet is a master, its replica and one Sentinel. The Sentinel is slow
// to give a master up, so that a busy machine causes no failover.
type SentinelSet struct {
	Master, Replica, Sentinel *Server // as they began
}

// StartSentinel returns once the Sentinel knows both servers.
func StartSentinel(t testing.TB) *SentinelSet {
	t.Helper()
	set := &SentinelSet{Master: Start(t)}
	set.Replica = set.Master.Replica(t)

	config := filepath.Join(t.TempDir(), "sentinel.conf")
	watch := fmt.Sprintf("sentinel monitor %s %s %s 1\n", masterName, loopback, set.Master.port)
	require.NoError(t, os.WriteFile(config, []byte(watch), 0o600))
	set.Sentinel = start(t, []string{config, "--sentinel", "--bind", loopback})
	await(t, "the Sentinel to meet the replica", func() bool { return set.says("replicas", "master-link-status:ok") })
	return set
}

// URL leads to whichever server is the master.
func (set *SentinelSet) URL() string {
	return "redis+sentinel://" + set.Sentinel.Addr() + "?master_name=" + masterName
}

// Failover kills the master, and returns once the Sentinel names the replica.
func (set *SentinelSet) Failover() {
	t := set.Master.t
	t.Helper()
	set.Master.Kill()
	await(t, "the failover to start", func() bool { return set.says("failover", "OK") })
	await(t, "the failover to end", func() bool { return set.says("get-master-addr-by-name", " "+set.Replica.port+"]") })
}

// says reports whether the reply to a SENTINEL command, as printed, holds the text.
func (set *SentinelSet) says(command, text string) bool {
	reply := set.Sentinel.client.Do(set.Sentinel.t.Context(), "sentinel", command, masterName).Val()
	return strings.Contains(fmt.Sprint(reply), text)
}
