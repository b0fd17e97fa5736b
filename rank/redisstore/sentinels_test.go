package redisstore

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/redisstore/redistest"
)

func TestWhatARetiredSentinelSaidIsForgotten(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t)
	runID := parseInfo(set.Master.Client().Info(t.Context(), "server").Val())["run_id"]
	s := newSentinels("main", []string{set.Sentinel.Addr()}, redis.Options{MaxRetries: -1, DialerRetries: 1})
	defer func() { require.NoError(t, s.close()) }()
	s.remember("retired", opinion{replicas: make(roster, 2), at: time.Now()})

	require.Eventually(t, func() bool {
		needed, _ := s.needed(t.Context(), runID, nil)
		return needed == 1
	}, time.Minute, 10*time.Millisecond, "the Sentinel that is left lists one replica")

	set.Sentinel.Kill()
	needed, err := s.needed(t.Context(), runID, nil)
	require.NoError(t, err)
	require.Equal(t, 1, needed, "writes would wait for a replica that is long gone")
}

func TestAWriteThatADemotedMasterSendsOnWaitsForAReplica(t *testing.T) {
	t.Parallel()
	master := redistest.Start(t)
	demoted := master.Replica(t)
	master.CutOff(demoted)

	// As under Sentinel, a connection from before the failover is open, and new ones go to the master.
	var failedOver atomic.Bool
	client := redis.NewClient(&redis.Options{ReadTimeout: time.Minute, Dialer: func(ctx context.Context, network, _ string) (net.Conn, error) {
		server := demoted
		if failedOver.Swap(true) {
			server = master
		}
		return new(net.Dialer).DialContext(ctx, network, server.Addr())
	}})
	defer client.Close()

	s := &Store{client: client}
	_, err := s.write(t.Context(), redis.NewScript(`return redis.call('set', KEYS[1], 1)`), []string{"key"})
	require.ErrorContains(t, err, "0 of 1 replicas confirmed")
}
