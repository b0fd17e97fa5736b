package rank_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

func TestALeaseIsRenewedWhileItsHandlerRunsAndItsLossCancelsTheHandler(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newIdleBoard(t, inMemory(), `{}`)
		withClock := func(ahead time.Duration) *node {
			peer := n.peer()
			peer.Node = ranktest.NewNode(n.site(), rank.Options{Now: func() time.Time { return time.Now().Add(ahead) }, Log: ranktest.Quiet})
			return peer
		}
		holder, rival, fast := withClock(0), withClock(0), withClock(30*time.Second)
		var running atomic.Int64
		holder.HandleTask(reminderTask, func(ctx context.Context, _ rank.Task) (time.Time, error) {
			running.Add(1)
			defer running.Add(-1)
			<-ctx.Done()
			return time.Time{}, ctx.Err()
		})
		rival.handleReminders(nothing)
		fast.handleReminders(nothing)
		ranktest.Background(t, holder.Run)
		n.NoError(holder.remind("k", 0))
		for range 20 {
			time.Sleep(time.Second)
			synctest.Wait()
			n.NoError(rival.RunDueTasks(ctx))
			n.True(n.hasReminder("k"))
			n.EqualValues(1, running.Load())
		}

		n.NoError(fast.RunDueTasks(ctx)) // by its clock the lease has expired
		n.False(n.hasReminder("k"))
		time.Sleep(2 * time.Second)
		n.Zero(running.Load())
	})
}

func failing() error { return errors.New("a failure") }

func TestATaskThatIsDueWhileItIsLeasedWaitsWithoutCommits(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	var steps atomic.Int64
	started, release := make(chan struct{}), make(chan struct{})
	n.HandleTask(reminderTask, func(context.Context, rank.Task) (time.Time, error) {
		if steps.Add(1) == 1 {
			close(started)
			<-release
		}
		return time.Time{}, nil
	})
	schedule := func() {
		n.NoError(n.Catalog().Update(ctx, func(tx *rank.Tx) error {
			tx.Schedule(reminderTask, "k", n.Now())
			return nil
		}))
	}
	schedule()
	done := make(chan error)
	go func() { done <- n.RunDueTasks(ctx) }()
	<-started

	schedule()
	other := n.peer()
	n.NoError(other.RunDueTasks(ctx))
	before, err := n.Catalog().Position(ctx)
	n.NoError(err)
	n.clock.Advance(time.Second)
	n.NoError(other.RunDueTasks(ctx))
	after, err := n.Catalog().Position(ctx)
	n.NoError(err)
	close(release)
	n.NoError(<-done)
	n.Equal(before, after)
	n.EqualValues(2, steps.Load(), "it runs again as soon as the first run ends")
}

func TestALeaseFromAFastClockDoesNotBlockItsTask(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	n.handleReminders(nothing)
	fast, _ := n.settable(n.site(), 3*day)
	fast.handleReminders(failing)
	n.NoError(n.remind("k", 0))
	n.Error(fast.RunDueTasks(ctx))

	n.NoError(n.remind("k", 0))
	n.NoError(n.RunDueTasks(ctx))
	n.False(n.hasReminder("k"))
}

func TestANodeThatRemembersABoardsOldShardsLosesNoTask(t *testing.T) {
	t.Parallel()
	for call, reached := 1, true; reached; call++ {
		writer := newIdleBoard(t, inMemory(), `{}`)
		runner := writer.peer()
		runner.handleReminders(nothing)
		runner.board()
		writer.NoError(writer.DeleteBoard(ctx, writer.name))
		writer.NoError(writer.put(`{}`))
		writer.NoError(writer.remind("k", 0))

		reached, _ = runner.store.interrupt(func() error { return runner.RunDueTasks(ctx) }, call, requestLost, func() {})
		writer.clock.Advance(time.Minute)
		writer.NoError(runner.RunDueTasks(ctx))
		writer.False(writer.hasReminder("k"), "call %d", call)
	}
}

// An oldCopyStore answers each request for a board's record from a copy that has no boards.
type oldCopyStore struct{ store.Store }

func (s oldCopyStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	answers, head, err := s.Store.Read(ctx, shard, queries)
	for i := range answers {
		if queries[i].Table.Name == "boards" {
			answers[i], head.Stale = store.Answer{}, true
		}
	}
	return answers, head, err
}

func TestNoTaskIsDroppedBecauseAnOldCopyOfTheStoreLacksItsBoard(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	n.handleReminders(nothing)
	n.NoError(n.remind("k", 0))
	n.Error(n.peerOn(oldCopyStore{n.site()}, day).RunDueTasks(ctx))
	n.clock.Advance(time.Minute)
	n.NoError(n.RunDueTasks(ctx))
	n.False(n.hasReminder("k"))
}

// The wake-up of a draft's shard is dropped if it falls due before the draft is swapped in.
func TestScheduleInShardsWakesAShardWhoseTaskIsOverdue(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	n.handleReminders(nothing)
	n.NoError(n.remind("k", 0))
	b, hadWakeUp := n.board(), false
	n.NoError(n.Catalog().Update(ctx, func(tx *rank.Tx) error {
		hadWakeUp = tx.Unschedule("wake-up", fmt.Sprint(b.Name, "/", b.Target(0).Shard))
		rank.ScheduleInShards(tx, b, reminderTask, "k")
		return nil
	}))
	n.True(hadWakeUp)
	n.NoError(n.RunDueTasks(ctx))
	n.False(n.hasReminder("k"))
}

func TestAnOpThatFailsStoresNoWakeUp(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	before, err := n.Catalog().Position(ctx)
	n.NoError(err)
	n.Error(n.Shard(n.board(), 0).Update(ctx, func(tx *rank.Tx) error {
		tx.Schedule(reminderTask, "k", n.Now())
		return failing()
	}))
	after, err := n.Catalog().Position(ctx)
	n.NoError(err)
	n.Equal(before, after)
}
