package redisstore_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestTheTimeIsRedisOwn(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	now, err := s.Time(t.Context())
	require.NoError(t, err)
	require.WithinDuration(t, time.Now(), now, waitTimeout)

	server.Kill()
	_, err = s.Time(t.Context())
	require.ErrorIs(t, err, store.ErrAway)
}

func TestOneMasterOfAClusterTellsTheTimeWhileItAnswers(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	s := open(t, cluster.URL())
	alive := slices.Clone(cluster.Nodes)
	for range 2 {
		const times = 10
		for range times {
			_, err := s.Time(t.Context())
			require.NoError(t, err)
		}
		asked := slices.IndexFunc(alive, func(node *redistest.Server) bool { return calls(t, node, "time") == times })
		require.NotEqual(t, -1, asked, "no master was asked every time")
		alive[asked].Kill()
		alive = slices.Delete(alive, asked, asked+1)
	}
}
