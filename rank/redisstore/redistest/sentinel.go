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

// CutOff parts a replica from its master for good, by spoiling its login.
// Everyone else can still reach both.
func (s *Server) CutOff(replica *Server) {
	s.t.Helper()
	replica.do("config", "set", "masteruser", "nobody", "masterauth", "wrong")
	replica.do("client", "kill", "type", "master")
	await(s.t, "the master to lose the replica", func() bool { return !s.replication("port=" + replica.port + ",") })
}

func (s *Server) replication(text string) bool {
	return strings.Contains(s.client.Info(s.t.Context(), "replication").Val(), text)
}

// A SentinelSet is a master, its replica and one Sentinel. A Sentinel gives no
// server up unless it is told to, so that a busy machine causes no failover.
type SentinelSet struct {
	Master, Replica, Sentinel *Server // as they began
}

// StartSentinel returns once the Sentinel knows both servers.
func StartSentinel(t testing.TB) *SentinelSet {
	t.Helper()
	set := &SentinelSet{Master: Start(t)}
	set.Replica = set.Master.Replica(t)
	set.Sentinel = set.watch()
	return set
}

func (set *SentinelSet) watch() *Server {
	t := set.Master.t
	t.Helper()
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	const watch = "sentinel monitor %[1]s %[2]s %[3]s 9\nsentinel down-after-milliseconds %[1]s 600000\n" // a quorum that is never met
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, watch, masterName, loopback, set.Master.port), 0o600))
	sentinel := start(t, []string{config, "--sentinel", "--bind", loopback})
	sentinel.awaitSaying("replicas", "master-link-status:ok")
	return sentinel
}

// AddSentinels starts two more, which URL does not name, and returns once all three have met.
func (set *SentinelSet) AddSentinels() (second, third *Server) {
	set.Master.t.Helper()
	second, third = set.watch(), set.watch()
	for _, sentinel := range []*Server{set.Sentinel, second, third} {
		sentinel.awaitSaying("master", "num-other-sentinels:2")
	}
	return second, third
}

// GiveUp returns once one Sentinel takes the replica, which must be dead, for down.
func (set *SentinelSet) GiveUp(sentinel *Server) {
	set.Master.t.Helper()
	sentinel.do("sentinel", "set", masterName, "down-after-milliseconds", 100)
	sentinel.awaitSaying("replicas", "s_down")
}

// URL leads to whichever server is the master.
func (set *SentinelSet) URL() string {
	return "redis+sentinel://" + set.Sentinel.Addr() + "?master_name=" + masterName
}

// Failover kills the master, and promotes the replica.
func (set *SentinelSet) Failover() {
	set.Master.t.Helper()
	set.Master.Kill()
	set.Promote()
}

// Promote returns once the Sentinel names the replica. A master that is alive
// hears of it only some seconds later.
func (set *SentinelSet) Promote() {
	set.Master.t.Helper()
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
