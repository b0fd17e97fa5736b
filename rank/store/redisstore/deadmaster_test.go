package redisstore_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestNoticesAndHeadsOfHealthyMastersOutliveAnother(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		harm       func(*redistest.Server)
		subscribed bool // the victim has the subscription
	}{
		"the subscribed master dies":    {(*redistest.Server).Kill, true},
		"the subscribed master freezes": {(*redistest.Server).Pause, true},
		"another master dies":           {(*redistest.Server).Kill, false},
		"another master freezes":        {(*redistest.Server).Pause, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := redistest.StartCluster(t, "--cluster-node-timeout", "600000")
			// With these timeouts, a call that waited for a frozen master would outlast the test.
			patient := open(t, cluster.URL()+"?read_timeout=1h&dial_timeout=1h")
			l := listen(t, open(t, cluster.URL()))
			var victim *redistest.Server
			for _, node := range cluster.Nodes {
				if (len(node.Client().PubSubChannels(t.Context(), "*").Val()) > 0) == c.subscribed {
					victim = node
				}
			}
			healthy := store.Shard("a")
			for cluster.Owner(string(healthy)) == victim {
				healthy += "a"
			}

			c.harm(victim)
			if c.subscribed {
				receive(t, l.missed) // the subscription ends
				receive(t, l.missed) // and begins on another master
			}
			for range 20 {
				receipt, err := patient.Commit(bounded(t), healthy, putting(score("ann", 1)))
				require.NoError(t, err)
				require.Equal(t, receipt.Notice.Head, receive(t, l.notices).Head)
				heads, err := patient.Heads(bounded(t), []store.Shard{healthy})
				require.NoError(t, err)
				require.Equal(t, []store.Head{receipt.Notice.Head}, heads)
			}
			require.Empty(t, l.missed)
		})
	}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	t.Cleanup(cancel)
	return ctx
}
