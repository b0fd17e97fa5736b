package redisstore_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

func TestACommitWaitsForReplicasUnlessVolatile(t *testing.T) {
	t.Parallel()
	master := redistest.Start(t)
	commit(t, open(t, master.URL()), putting(score("ann", 1)))
	require.Zero(t, calls(t, master, "wait"), "there was nobody to wait for")

	replica := master.Replica(t)
	s := open(t, master.URL())
	commitEventually(t, s, putting(score("ann", 2)))

	replica.Pause()
	batch := putting(score("ann", 3))
	_, err := s.Commit(t.Context(), shard, batch)
	require.ErrorContains(t, err, "only 0 of 1 replicas")
	_, err = open(t, master.URL()).Commit(t.Context(), shard, batch)
	require.ErrorContains(t, err, "only 0 of 1 replicas", "a resend on another connection is no safer")
	commit(t, openWith(t, master.URL(), volatile), putting(score("bob", 1)))

	replica.Resume()
	require.EqualValues(t, 3, commitEventually(t, s, batch).Notice.Head.Position.Version)

	replica.Kill()
	commitEventually(t, s, putting(score("ann", 4)))
}

func TestWritesAndNoticesFollowAFailover(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t)
	s := openWith(t, set.URL(), volatile)
	notices := listenFor(t, s, "other")
	commit(t, s, putting(score("ann", 1)))

	set.Failover()
	require.Eventually(t, func() bool {
		_, err := s.Commit(t.Context(), "other", putting(score("ann", 1)))
		return err == nil && len(notices) > 0
	}, waitTimeout, poll, "notices come from the new master")
}

func TestConformanceOnACluster(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, cluster.URL()) })
}

func TestASlotMovesUnderWritesAndNoneFails(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	w := startWriting(t, open(t, cluster.URL()))

	for range cluster.Nodes {
		w.awaitProgress()
		from := cluster.Owner(string(shard))
		cluster.MoveSlot(string(shard), func() {
			before := turnedAway(t, from)
			require.Eventually(t, func() bool { return turnedAway(t, from) != before }, waitTimeout, poll)
		})
	}
	w.awaitProgress()
	w.stopAndCheck()
	require.Zero(t, w.failures.Load())
}

// turnedAway changes each time a node answers with an error or a redirection.
func turnedAway(t *testing.T, node *redistest.Server) string {
	return node.Client().Info(t.Context(), "errorstats").Val()
}

func TestADeadNodeCostsOnlyItsOwnShards(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	s := open(t, cluster.URL())
	dead, lost := cluster.Owner(string(shard)), putting(score("ann", 1))
	commit(t, s, lost)
	elsewhere := "a"
	for cluster.Owner(elsewhere) == dead {
		elsewhere += "a"
	}

	dead.Kill()
	_, _, err := s.Read(t.Context(), shard, nil)
	require.ErrorContains(t, err, "connection refused")
	_, err = s.Commit(t.Context(), store.Shard(elsewhere), putting(score("bob", 1)))
	require.NoError(t, err)

	dead.Restart("--appendfsync", "no")
	require.Contains(t, refusal(t, cluster.URL(), safe), dead.Addr()+": this Redis could lose")

	dead.Restart()
	require.EqualValues(t, 1, commitEventually(t, s, lost).Notice.Head.Position.Version)
}

// listenFor keeps the first notice of one shard.
func listenFor(t *testing.T, s store.Store, name store.Shard) <-chan store.Notice {
	first := make(chan store.Notice, 1)
	var running errgroup.Group
	running.Go(func() error {
		s.Listen(t.Context(), func(n store.Notice) {
			if n.Shard == name && len(first) == 0 {
				first <- n
			}
		}, func() {})
		return nil
	})
	t.Cleanup(func() { _ = running.Wait() })
	return first
}

// writers each add rows, one a batch, and resend a batch until it is acknowledged.
type writers struct {
	t                      *testing.T
	store                  store.Store
	stopping               atomic.Bool
	acknowledged, failures atomic.Int64
	running                errgroup.Group
}

func startWriting(t *testing.T, s store.Store) *writers {
	w := &writers{t: t, store: s}
	for range 3 {
		w.running.Go(func() error { return w.write(t.Context()) })
	}
	t.Cleanup(func() { _ = w.running.Wait() })
	return w
}

func (w *writers) write(ctx context.Context) error {
	for id := (store.BatchID{Writer: rand.Text(), Seq: 1}); !w.stopping.Load(); id.Seq++ {
		batch := putting(score(id.String(), 1), store.Cell{Table: profiles, ID: id.String(), Value: "name"})
		batch.ID, batch.Changes[0].Expect = id, []store.Cell{{Table: scores, ID: id.String()}}
		receipt, err := w.store.Commit(ctx, shard, batch)
		for ; err != nil; receipt, err = w.store.Commit(ctx, shard, batch) {
			if w.failures.Add(1); !pause(ctx) {
				return err
			}
		}
		if receipt.Results[0].Refused {
			return fmt.Errorf("batch %s ran twice", id)
		}
		w.acknowledged.Add(1)
		if _, _, err := w.store.Read(ctx, shard, []store.Query{{Op: store.Size, Table: scores}}); err != nil {
			w.failures.Add(1)
		}
	}
	return nil
}

func pause(ctx context.Context) bool {
	time.Sleep(poll)
	return ctx.Err() == nil
}

func (w *writers) awaitProgress() {
	w.t.Helper()
	goal := w.acknowledged.Load() + 20
	require.Eventually(w.t, func() bool { return w.acknowledged.Load() >= goal }, waitTimeout, poll)
}

func (w *writers) stopAndCheck() {
	w.t.Helper()
	w.stopping.Store(true)
	require.NoError(w.t, w.running.Wait())
	answers, head, err := w.store.Read(w.t.Context(), shard, []store.Query{{Op: store.Size, Table: scores}, {Op: store.Size, Table: profiles}})
	require.NoError(w.t, err)
	n := int(w.acknowledged.Load())
	require.Equal(w.t, []store.Answer{{Count: n}, {Count: n}}, answers)
	require.EqualValues(w.t, n, head.Position.Version)
}
