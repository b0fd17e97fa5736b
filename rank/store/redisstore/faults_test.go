package redisstore_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestABatchWhoseReplyIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	proxy := redistest.Start(t).Proxy(t)
	s := open(t, proxy.URL())
	batch := putting(score("ann", 10))
	batch.Changes[0].Expect = []store.Cell{{Table: scores, ID: "ann"}}

	lost := proxy.LoseNextCommitReply()
	receipt := commit(t, s, batch)
	receive(t, lost)
	require.False(t, receipt.Results[0].Refused, "a second run would have found ann there")
	require.EqualValues(t, 1, receipt.Notice.Head.Position.Version)
}

func TestAKilledRedisComesBackWithItsScoresAndReceipts(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	l := listen(t, s)
	batch := putting(score("ann", 10))
	receipt := commit(t, s, batch)
	receive(t, l.notices)

	server.Kill()
	receive(t, l.missed)
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	_, err := s.Commit(ctx, shard, putting(score("bob", 1)))
	require.ErrorContains(t, err, "connection refused")
	_, _, err = s.Read(ctx, shard, nil)
	require.ErrorContains(t, err, "connection refused")
	_, err = s.Heads(ctx, []store.Shard{shard})
	require.ErrorContains(t, err, "connection refused")

	server.Restart()
	receive(t, l.missed)
	require.Equal(t, receipt, commitEventually(t, s, batch))
	requireCell(t, s, score("ann", 10))
	require.Equal(t, commit(t, s, putting(score("bob", 1))).Notice.Head, receive(t, l.notices).Head)
}

func TestACutSubscriptionIsReportedAndRenewed(t *testing.T) {
	t.Parallel()
	proxy := redistest.Start(t).Proxy(t)
	s := open(t, proxy.URL())
	l := listen(t, s)

	proxy.CutPubSub()
	receive(t, l.missed)
	commit(t, s, putting(score("ann", 1)))

	proxy.Restore()
	receive(t, l.missed)
	require.Equal(t, commit(t, s, putting(score("ann", 2))).Notice.Head, receive(t, l.notices).Head)
}

func TestAMutedNoticeShowsAsAGapAndInHeads(t *testing.T) {
	t.Parallel()
	proxy := redistest.Start(t).Proxy(t)
	s := open(t, proxy.URL())
	l := listen(t, s)

	swallowed := proxy.MutePubSub()
	unheard := commit(t, s, putting(score("ann", 1))).Notice.Head
	receive(t, swallowed)
	heads, err := s.Heads(t.Context(), []store.Shard{shard})
	require.NoError(t, err)
	require.Equal(t, []store.Head{unheard}, heads)

	proxy.Restore()
	commit(t, s, putting(score("ann", 2)))
	require.Equal(t, unheard.Position, receive(t, l.notices).Previous)
}

func TestAFrozenRedisIsNoticed(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	l := listen(t, s)

	server.Pause()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err := s.Read(ctx, shard, nil)
	require.Error(t, err)
	receive(t, l.missed)

	server.Resume()
	receive(t, l.missed)
	require.Equal(t, commit(t, s, putting(score("ann", 1))).Notice.Head, receive(t, l.notices).Head)
}

func TestAQuietSubscriptionIsKept(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	l := listen(t, open(t, server.URL()))
	require.Eventually(t, func() bool { return calls(t, server, "ping") >= 2 }, waitTimeout, poll)
	require.Empty(t, l.missed)
}

func TestAForeignMessageCountsAsALoss(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	l := listen(t, open(t, server.URL()))
	channels := server.Client().PubSubChannels(t.Context(), "*").Val()
	require.Len(t, channels, 1)

	require.NoError(t, server.Client().Publish(t.Context(), channels[0], "hello").Err())
	receive(t, l.missed)
	require.Empty(t, l.notices)
}

func TestDatabasesShareNeitherCellsNorNotices(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	mine, theirs := open(t, server.URL()+"/1"), open(t, server.URL()+"/2")
	l := listen(t, mine)

	commit(t, theirs, putting(score("ann", 1)))
	require.Equal(t, commit(t, mine, putting(score("bob", 1))).Notice.Head, receive(t, l.notices).Head)
	requireCell(t, mine, store.Cell{Table: scores, ID: "ann"})
}

func TestABatchStandsThoughItMayNotBePublished(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	require.NoError(t, server.Client().ACLSetUser(t.Context(), "default", "resetchannels").Err())
	s := open(t, server.URL())
	commit(t, s, putting(score("ann", 1)))
	requireCell(t, s, score("ann", 1))
}

type listener struct {
	notices chan store.Notice
	missed  chan struct{}
}

// listen returns once the subscription has begun.
func listen(t *testing.T, s store.Store) listener {
	t.Helper()
	const roomy = 100 // more than any test causes
	l := listener{notices: make(chan store.Notice, roomy), missed: make(chan struct{}, roomy)}
	var running sync.WaitGroup
	running.Go(func() {
		s.Listen(t.Context(), func(n store.Notice) { l.notices <- n }, func() { l.missed <- struct{}{} })
	})
	t.Cleanup(running.Wait)
	receive(t, l.missed)
	return l
}

func receive[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(waitTimeout):
		require.FailNow(t, "nothing came")
	}
	return value
}

func commitEventually(t *testing.T, s store.Store, batch store.Batch) (receipt store.Receipt) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		receipt, err = s.Commit(t.Context(), shard, batch)
		return err == nil
	}, waitTimeout, poll)
	return receipt
}
