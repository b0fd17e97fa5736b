package redisstore

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestAWriteThatADemotedMasterSendsOnWaitsForAReplica(t *testing.T) {
	t.Parallel()
	master := redistest.Start(t)
	demoted := master.Replica(t)
	master.CutOff(demoted)

	// As behind a DNS name, a connection from before the failover is open, and new ones go to the master.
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
