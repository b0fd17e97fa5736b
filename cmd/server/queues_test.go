package main_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestQueuesCountOnceAcrossKills(t *testing.T) {
	t.Parallel()
	stream := redistest.Start(t) // it is the store too
	require.NoError(t, stream.Client().ACLSetUser(t.Context(), "ann", "on", ">hunter2", "~*", "+@all").Err())
	kafka, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(3, "scores"))
	require.NoError(t, err)
	t.Cleanup(kafka.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(kafka.ListenAddrs()...), kgo.DefaultProduceTopic("scores"))
	require.NoError(t, err)
	t.Cleanup(producer.Close)

	const perRound, rounds = 2500, 3
	send := func() {
		pipeline, records := stream.Client().Pipeline(), []*kgo.Record{}
		for i := range perRound + 1 {
			body := fmt.Sprintf(`{"board":"game","player":"p%d","score":1}`, i%2)
			if i == perRound {
				body = `{"board":"game","player":"p0"}`
			}
			pipeline.XAdd(t.Context(), &redis.XAddArgs{Stream: "scores", Values: []string{"json", body}})
			records = append(records, kgo.KeyStringRecord(fmt.Sprint(i), body))
		}
		require.NoError(t, producer.ProduceSync(t.Context(), records...).FirstErr())
		_, err := pipeline.Exec(t.Context())
		require.NoError(t, err)
	}

	env := append([]string{
		"RANKCAST_CONSUME=redis://ann:hunter2@" + stream.Addr() + "?stream=scores&from=start kafka://" + kafka.ListenAddrs()[0] + "?topic=scores",
	}, testSecrets...)
	node, other := serveIn(t, t.TempDir(), env, "--redis", stream.URL()), serveIn(t, t.TempDir(), env, "--redis", stream.URL())
	node.admin.OK("PUT", "game", `{"shards":2}`)
	for _, reader := range [rounds]server{other, node, other} {
		send()
		require.NoError(t, reader.Restart(t.Context()))
	}
	require.NoError(t, other.Stop())
	awaitMetrics := func(lines ...string) {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			metrics := node.admin.Call("GET", "/metrics", nil).Body
			for _, line := range lines {
				assert.Contains(t, metrics, line+"\n")
			}
		}, webtest.Patience, 20*time.Millisecond)
	}
	isExact := func(t assert.TestingT) {
		entries := node.admin.Call("GET", "game/entries?fresh=true", nil).Body
		assert.Equal(t, 2, strings.Count(entries, fmt.Sprintf(`"score":%d`, perRound*rounds)), entries)
		assert.Equal(t, 2*rounds, strings.Count(node.admin.Call("GET", "/v1/rejects", nil).Body, "give one of score and event"))
	}
	require.EventuallyWithT(t, func(t *assert.CollectT) { isExact(t) }, webtest.Patience, 20*time.Millisecond)
	awaitMetrics(`rankcast_queue_backlog{queue="redis:scores"} 0`, `rankcast_queue_backlog{queue="kafka:scores"} 0`)

	require.NoError(t, stream.Client().Del(t.Context(), "scores").Err())
	awaitMetrics(`rankcast_queue_up{queue="redis:scores"} 0`, `rankcast_queue_up{queue="kafka:scores"} 1`)
	isExact(t)
	assert.Equal(t, http.StatusOK, node.admin.Call("GET", "/readyz", nil).Status)
	require.NoError(t, node.Stop())
	assert.Contains(t, node.Logs(), "before the stored position")
	assert.NotContains(t, node.Logs(), "hunter2")
}
