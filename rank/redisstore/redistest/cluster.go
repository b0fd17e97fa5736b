package redistest

import (
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const clusterSlots, clusterMasters = 16384, 3

// A Cluster is three masters with no replicas. When one is down, the others go on.
type Cluster struct {
	Nodes []*Server
	t     testing.TB
}

// StartCluster returns once every node knows the owner of every slot. The args
// are as for Start.
func StartCluster(t testing.TB, args ...string) *Cluster {
	t.Helper()
	c := &Cluster{t: t}
	for i := range clusterMasters {
		node := Start(t, append([]string{"--cluster-enabled", "yes", "--cluster-require-full-coverage", "no"}, args...)...)
		c.do(node, "cluster", "set-config-epoch", i+1)
		c.do(node, "cluster", "addslotsrange", i*clusterSlots/clusterMasters, (i+1)*clusterSlots/clusterMasters-1)
		for _, other := range c.Nodes {
			c.do(node, "cluster", "meet", loopback, other.port, other.bus)
		}
		c.Nodes = append(c.Nodes, node)
	}
	for _, node := range c.Nodes {
		await(t, "the cluster to form", func() bool {
			info := node.client.ClusterInfo(t.Context()).Val()
			return strings.Contains(info, "cluster_state:ok") && strings.Contains(info, "cluster_slots_ok:16384")
		})
	}
	return c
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
	slot, fromID, toID := c.do(from, "cluster", "keyslot", tag), c.do(from, "cluster", "myid"), c.do(to, "cluster", "myid")

	c.do(to, "cluster", "setslot", slot, "importing", fromID)
	c.do(from, "cluster", "setslot", slot, "migrating", toID)
	for {
		keys := c.do(from, "cluster", "getkeysinslot", slot, 1).([]any)
		if len(keys) == 0 {
			break
		}
		c.do(from, "migrate", loopback, to.port, keys[0], 0, startTimeout.Milliseconds())
		between()
	}
	for _, node := range append([]*Server{to, from}, c.Nodes...) {
		c.do(node, "cluster", "setslot", slot, "node", toID)
	}
}

func (c *Cluster) do(node *Server, command ...any) any {
	c.t.Helper()
	reply, err := node.client.Do(c.t.Context(), command...).Result()
	require.NoError(c.t, err, "%v", command)
	return reply
}
