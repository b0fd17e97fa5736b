package source_test

import (
	"crypto/tls"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// A testTopic is a topic of two partitions in kfake, which is a model of Kafka and no real broker.
type testTopic struct {
	*reader
	cluster *kfake.Cluster
}

func startKafka(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(2), kfake.SeedTopics(2, "scores"))...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func newTopic(t *testing.T) *testTopic {
	t.Helper()
	t.Parallel()
	cluster := startKafka(t)
	addrs := cluster.ListenAddrs()
	return &testTopic{open(t, "kafka://"+addrs[0]+"?topic=scores&addr="+addrs[1]), cluster}
}

func (k *testTopic) producer(options ...kgo.Opt) *kgo.Client {
	k.t.Helper()
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(k.cluster.ListenAddrs()...), kgo.DefaultProduceTopic("scores"), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	require.NoError(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

var producedAt = time.Now().Add(-time.Hour).Truncate(time.Millisecond)

func (k *testTopic) sendBy(producer *kgo.Client, partition int32, bodies ...string) {
	k.t.Helper()
	for _, body := range bodies {
		record := &kgo.Record{Partition: partition, Value: []byte(body), Timestamp: producedAt}
		require.NoError(k.t, producer.ProduceSync(k.t.Context(), record).FirstErr())
	}
}

func (k *testTopic) send(partition int32, bodies ...string) {
	k.sendBy(k.producer(), partition, bodies...)
}

func TestKafkaPartitionsAreReadAndResumed(t *testing.T) {
	k := newTopic(t)
	k.send(0, "a", "b")
	assert.Equal(t, 2, k.backlog())
	got := k.readAll()
	assert.Equal(t, []string{"a", "b"}, got.bodies)
	assert.Equal(t, "0", got.messages[0].Label)
	assert.True(t, got.messages[0].Position.After(queue.Position{}), "or a shard would skip it")
	assert.True(t, producedAt.Equal(got.messages[0].Time))

	require.NoError(t, k.cluster.MoveTopicPartition("scores", 0, 1-k.cluster.LeaderFor("scores", 0)))
	k.send(0, "c")
	k.send(1, "d")
	require.Eventually(t, func() bool { // the first try may go to the old leader
		backlog, _ := k.source.Backlog(t.Context(), k.cursors)
		return backlog == 2
	}, patience, 10*time.Millisecond)
	assert.ElementsMatch(t, []string{"c", "d"}, k.readAll().bodies)
}

func TestKafkaGivesOnlyCommittedTransactions(t *testing.T) {
	k := newTopic(t)
	producer := k.producer(kgo.TransactionalID("game"))
	for _, commits := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		require.NoError(t, producer.BeginTransaction())
		k.sendBy(producer, 0, map[kgo.TransactionEndTry]string{kgo.TryCommit: "committed", kgo.TryAbort: "aborted"}[commits])
		require.NoError(t, producer.EndTransaction(t.Context(), commits))
	}
	require.NoError(t, producer.BeginTransaction())
	k.sendBy(producer, 0, "open")
	k.send(0, "behind")
	assert.Equal(t, []string{"committed"}, k.readAll().bodies)

	require.NoError(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
	assert.Equal(t, []string{"open", "behind"}, k.readAll().bodies)
}

func TestAnAddedKafkaPartitionIsReadFromItsStart(t *testing.T) {
	k := newTopic(t)
	k.send(0, "a")
	got, err := k.readUntil(func(got reading) bool {
		if len(got.bodies) == 1 {
			request := kmsg.NewPtrCreatePartitionsRequest()
			request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: "scores", Count: 3}}
			_, err := request.RequestWith(t.Context(), k.producer())
			require.NoError(t, err)
			k.send(2, "b", "c")
		}
		return len(got.bodies) == 3
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b", "c"}, got.bodies)
}

func TestKafkaRecordsThatExpireUnreadAreLost(t *testing.T) {
	k := newTopic(t)
	k.send(0, "a", "b")
	require.NoError(t, k.cluster.DeleteRecords("scores", 0, 1))
	assert.Zero(t, k.readAll().lost, "before the first reading")

	k.send(0, "c", "d", "e")
	require.NoError(t, k.cluster.DeleteRecords("scores", 0, 4))
	assert.Equal(t, 1, k.backlog())
	got := k.readAll()
	assert.Equal(t, []string{"e"}, got.bodies)
	assert.EqualValues(t, 2, got.lost)

	k.send(1, "f", "g")
	require.NoError(t, k.cluster.DeleteRecords("scores", 1, 1))
	assert.EqualValues(t, 1, k.readAll().lost, "in a partition that was empty until now")
}

func TestAKafkaTopicThatHasChangedIsRefused(t *testing.T) {
	k := newTopic(t)
	k.send(0, "a")
	k.readAll()
	read := k.cursors[0]
	k.cursors[0] = queue.Cursor{Position: queue.Position{Major: 2}}
	k.requireChanged("ends at offset 1, before the stored position 2")

	k.cursors[0] = read
	require.NoError(t, k.cluster.DeleteTopic("scores"))
	_, err := k.source.Backlog(t.Context(), k.cursors)
	require.ErrorContains(t, err, "UNKNOWN_TOPIC")
	require.NoError(t, k.cluster.CreateTopic("scores", 2, nil))
	k.send(0, "x", "y")
	k.requireChanged("deleted and made again")
}

// A new leader that lacks the last records writes others at their offsets. Only its epochs show that.
func TestAKafkaPartitionThatLostReadRecordsIsRefused(t *testing.T) {
	k := newTopic(t)
	k.send(0, "a", "b")
	k.readAll()
	k.cluster.ControlKey(int16(kmsg.OffsetForLeaderEpoch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		reply := request.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
		reply.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{{Topic: "scores", Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: 1}}}}
		return reply, nil, true
	})
	_, err := k.readUntil(func(reading) bool { return true })
	require.ErrorIs(t, err, queue.ErrChanged)
}

func TestKafkaOverTLSWithSASL(t *testing.T) {
	t.Parallel()
	ca := redistest.NewCA(t)
	file := ca.Issue("127.0.0.1")
	certificate, err := tls.LoadX509KeyPair(file, file)
	require.NoError(t, err)
	cluster := startKafka(t, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}}), kfake.EnableSASL(),
		kfake.Superuser("PLAIN", "ann", "hunter/2"), kfake.Superuser("SCRAM-SHA-256", "ann", "hunter/2"), kfake.Superuser("SCRAM-SHA-512", "ann", "hunter/2"))
	try := func(password, parameters string) error {
		_, err := open(t, "kafka+tls://ann:"+password+"@"+cluster.ListenAddrs()[0]+"?topic=scores&"+parameters).source.Backlog(t.Context(), nil)
		return err
	}

	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		require.NoError(t, try("hunter%2F2", "sasl="+mechanism+"&tls_ca_file="+ca.File), mechanism)
	}
	require.ErrorContains(t, try("hunter%2F2", "sasl=plain"), "certificate")
	err = try("hunter3", "sasl=plain&tls_ca_file="+ca.File)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter3")
}
