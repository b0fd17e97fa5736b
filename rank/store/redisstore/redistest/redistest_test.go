package redistest_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connect(t *testing.T, url string) *redis.Client {
	t.Helper()
	options, err := redis.ParseURL(url + "?max_retries=-1")
	require.NoError(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestAKilledServerComesBackWithItsData(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	require.NoError(t, server.Client().Set(t.Context(), "k", "v", 0).Err())

	server.Kill()
	require.Error(t, connect(t, server.URL()).Ping(t.Context()).Err())

	server.Restart()
	require.Equal(t, "v", server.Client().Get(t.Context(), "k").Val())
}

func TestACommitRunsThoughItsReplyIsLost(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	proxy := server.Proxy(t)
	client := connect(t, proxy.URL())
	count, keys := redis.NewScript("return redis.call('INCR', KEYS[1])"), []string{"count"}
	likeACommit := make([]any, 5)

	lost := proxy.LoseNextCommitReply()
	require.Error(t, count.Run(t.Context(), client, keys, likeACommit...).Err())
	<-lost
	require.EqualValues(t, 2, count.Run(t.Context(), client, keys, likeACommit...).Val())
}

func TestSubscribersAreMutedThenCutThenRestored(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), redistest.Start(t)
	proxy := server.Proxy(t)
	client := connect(t, proxy.URL())
	subscribe := func() (*redis.PubSub, error) {
		sub := client.Subscribe(ctx, "c")
		t.Cleanup(func() { _ = sub.Close() })
		_, err := sub.Receive(ctx)
		return sub, err
	}
	sub, err := subscribe()
	require.NoError(t, err)

	proxy.MutePubSub()
	require.EqualValues(t, 1, client.Publish(ctx, "c", "swallowed").Val())
	require.NoError(t, sub.Ping(ctx))
	next, err := sub.Receive(ctx)
	require.NoError(t, err)
	require.IsType(t, &redis.Pong{}, next)

	proxy.CutPubSub()
	_, err = sub.Receive(ctx)
	require.Error(t, err)
	_, err = subscribe()
	require.Error(t, err)

	proxy.Restore()
	sub, err = subscribe()
	require.NoError(t, err)
	require.NoError(t, client.Publish(ctx, "c", "heard").Err())
	message, err := sub.ReceiveMessage(ctx)
	require.NoError(t, err)
	require.Equal(t, "heard", message.Payload)
}
