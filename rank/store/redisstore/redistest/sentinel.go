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
	s.awaitReplica(replica)
	return replica
}

func (s *Server) awaitReplica(replica *Server) {
	s.t.Helper()
	await(s.t, "the replica to catch up", func() bool {
		return s.replication("port="+replica.port+",state=online") && replica.replication("master_link_status:up")
	})
}

// CutOff disconnects a replica from its master for good, by giving it a wrong password. Clients can still reach both.
func (s *Server) CutOff(replica *Server) {
	s.t.Helper()
	replica.do("config", "set", "masteruser", "nobody", "masterauth", "wrong")
	replica.do("client", "kill", "type", "master")
	await(s.t, "the master to lose the replica", func() bool { return !s.replication("port=" + replica.port + ",") })
}

func (s *Server) replication(text string) bool {
	return strings.Contains(s.client.Info(s.t.Context(), "replication").Val(), text)
}

// A SentinelSet is a master, its replica and one Sentinel. The Sentinel fails over only
// when it is told to, so that a busy machine causes no failover.
type SentinelSet struct {
	Master, Replica, Sentinel *Server // their roles at the start
}

// StartSentinel returns once the Sentinel knows both servers.
func StartSentinel(t testing.TB) *SentinelSet {
	t.Helper()
	set := &SentinelSet{Master: Start(t)}
	set.Replica = set.Master.Replica(t)
	set.Sentinel = start(t, sentinelArgs(t, set.Master.port), plainOnly)
	set.Sentinel.awaitSaying("replicas", "master-link-status:ok")
	return set
}

func sentinelArgs(t testing.TB, masterPort string) []string {
	t.Helper()
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	const watch = "sentinel monitor %[1]s %[2]s %[3]s 9\nsentinel down-after-milliseconds %[1]s 600000\n" // a quorum that is never met
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, watch, masterName, loopback, masterPort), 0o600))
	return []string{config, "--sentinel", "--bind", loopback}
}

// URL leads to whichever server is the master.
func (set *SentinelSet) URL() string {
	return "redis+sentinel://" + set.Sentinel.Addr() + "?master_name=" + masterName
}

// Failover kills the master, and returns once the Sentinel names the replica.
func (set *SentinelSet) Failover() {
	set.Master.t.Helper()
	set.Master.Kill()
	set.Sentinel.awaitSaying("failover", "OK")
	set.Sentinel.awaitSaying("get-master-addr-by-name", " "+set.Replica.port+"]")
}

// awaitSaying repeats a SENTINEL command until its reply, as printed, holds the text.
func (s *Server) awaitSaying(command, text string) {
	s.t.Helper()
	await(s.t, "SENTINEL "+command+" to say "+text, func() bool {
		return strings.Contains(fmt.Sprint(s.client.Do(s.t.Context(), "sentinel", command, masterName).Val()), text)
	})
}
