package redistest

import (
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const clusterSlots, clusterMasters = 16384, 3

// A Cluster is three masters, with no replicas at first. When one is down, the others go on.
type Cluster struct {
	Nodes []*Server
	t     testing.TB
	args  []string
}

// StartCluster returns once every node knows the owner of every slot. The args
// are as for Start.
func StartCluster(t testing.TB, args ...string) *Cluster {
	t.Helper()
	c := &Cluster{t: t, args: args}
	for range clusterMasters {
		c.Nodes = append(c.Nodes, c.startNode())
	}
	c.form()
	return c
}

// form shares the slots among the nodes, and returns once each knows the owner of every slot.
func (c *Cluster) form() {
	c.t.Helper()
	for i, node := range c.Nodes {
		node.do("cluster", "set-config-epoch", i+1)
		node.do("cluster", "addslotsrange", i*clusterSlots/clusterMasters, (i+1)*clusterSlots/clusterMasters-1)
		node.meet(c.Nodes[:i])
	}
	for _, node := range c.Nodes {
		await(c.t, "the cluster to form", func() bool {
			info := node.client.ClusterInfo(c.t.Context()).Val()
			return strings.Contains(info, "cluster_state:ok") && strings.Contains(info, "cluster_slots_ok:16384")
		})
	}
}

func clusterArgs() []string {
	return []string{"--cluster-enabled", "yes", "--cluster-require-full-coverage", "no"}
}

func (c *Cluster) startNode() *Server {
	c.t.Helper()
	return Start(c.t, append(clusterArgs(), c.args...)...)
}

func (s *Server) meet(others []*Server) {
	s.t.Helper()
	for _, other := range others {
		s.do("cluster", "meet", loopback, other.port, other.bus)
	}
}

// Replica adds a replica, which is not among Nodes, to a master. It returns once the
// replica confirms writes and the master lists it.
func (c *Cluster) Replica(master *Server) *Server {
	c.t.Helper()
	ctx, replica, id := c.t.Context(), c.startNode(), master.do("cluster", "myid").(string)
	replica.meet(c.Nodes)
	await(c.t, "the replica to meet its master", func() bool { return replica.client.ClusterReplicate(ctx, id).Err() == nil })
	master.awaitReplica(replica)
	await(c.t, "the master to list its replica", func() bool {
		return strings.Contains(master.client.ClusterNodes(ctx).Val(), "slave "+id)
	})
	return replica
}

// URL names the first node only.
func (c *Cluster) URL() string { return "redis+cluster://" + c.Nodes[0].Addr() }

// Owner returns the node that has the keys with this hash tag.
func (c *Cluster) Owner(tag string) *Server {
	c.t.Helper()
	i := slices.IndexFunc(c.Nodes, func(node *Server) bool {
		return !redis.HasErrorPrefix(node.client.Exists(c.t.Context(), tag).Err(), "MOVED")
	})
	require.NotEqual(c.t, -1, i, "no node owns the slot")
	return c.Nodes[i]
}

// MoveSlot gives the slot of a hash tag to the next node, a key at a time, as
// redis-cli does. It calls between after each key.
func (c *Cluster) MoveSlot(tag string, between func()) {
	c.t.Helper()
	from := c.Owner(tag)
	to := c.Nodes[(slices.Index(c.Nodes, from)+1)%len(c.Nodes)]
	slot, fromID, toID := from.do("cluster", "keyslot", tag), from.do("cluster", "myid"), to.do("cluster", "myid")

	to.do("cluster", "setslot", slot, "importing", fromID)
	from.do("cluster", "setslot", slot, "migrating", toID)
	for {
		keys := from.do("cluster", "getkeysinslot", slot, 1).([]any)
		if len(keys) == 0 {
			break
		}
		from.do("migrate", loopback, to.port, keys[0], 0, startTimeout.Milliseconds())
		between()
	}
	for _, node := range append([]*Server{to, from}, c.Nodes...) {
		node.do("cluster", "setslot", slot, "node", toID)
	}
}
