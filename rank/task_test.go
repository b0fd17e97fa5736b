package rank_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// A reminder is a cell that says when it is due. Its task deletes it then.
var reminders = rank.FeatureTable(store.Table{Name: "reminders"})

const reminderTask = "reminder"

// handleReminders calls before at the start of each step.
func (n *node) handleReminders(before func() error) {
	n.HandleTask(reminderTask, func(ctx context.Context, task rank.Task) (next time.Time, err error) {
		if err = before(); err != nil {
			return next, err
		}
		err = n.Shard(task.Board, task.Shard).Update(ctx, func(tx *rank.Tx) error {
			next = time.Time{}
			if due, _ := strconv.ParseInt(tx.Get(reminders, task.Key), 10, 64); due > n.Now().Unix() {
				next = time.Unix(due, 0)
			} else {
				tx.Put(reminders, task.Key, "")
			}
			return nil
		})
		return next, err
	})
}

func (n *node) remind(key string, after time.Duration) error {
	due := n.Now().Add(after)
	return n.WithBoard(ctx, n.name, func(b *rank.Board) error {
		return n.Shard(b, b.ShardOf(key)).Update(ctx, func(tx *rank.Tx) error {
			tx.Put(reminders, key, strconv.FormatInt(due.Unix(), 10))
			tx.Schedule(reminderTask, key, due)
			return nil
		})
	})
}

func (n *node) hasReminder(key string) bool {
	n.t.Helper()
	b := n.board()
	answers, err := n.Shard(b, b.ShardOf(key)).Read(ctx, store.Query{Op: store.Get, Table: reminders, ID: key})
	n.NoError(err)
	return answers[0].Value != ""
}

func nothing() error { return nil }

func TestATaskIsNotLostWhereverItsWriterOrItsRunnerIsHeldUp(t *testing.T) {
	t.Parallel()
	for _, outcome := range []callOutcome{delayed, requestLost, replyLost} {
		for _, holdWriter := range []bool{true, false} {
			for call, reached := 1, true; reached; call++ {
				writer := newIdleBoard(t, inMemory(), `{}`)
				runner := writer.peer()
				runner.handleReminders(nothing)
				writer.NoError(writer.remind("earlier", 0))

				write := func() error { return writer.remind("later", 0) }
				run := func() error { return runner.RunDueTasks(ctx) }
				if holdWriter {
					reached, _ = writer.store.interrupt(write, call, outcome, func() { writer.NoError(run()) })
				} else {
					reached, _ = runner.store.interrupt(run, call, outcome, func() { writer.NoError(write()) })
				}
				writer.clock.Advance(time.Minute) // past any lease
				writer.NoError(run())
				writer.False(writer.hasReminder("earlier") || writer.hasReminder("later"), "call %d, outcome %d, writer held: %t", call, outcome, holdWriter)
			}
		}
	}
}

func TestTasksRunOnTimeThroughFailuresOnAnyNode(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		random := rand.New(rand.NewPCG(1, 2))
		first := newIdleBoard(t, site, `{"shards":3}`)
		nodes := []*node{first, first.peer()}
		var failures atomic.Int64
		for _, n := range nodes {
			n.handleReminders(func() error {
				if failures.Add(-1) >= 0 {
					return errors.New("a failure")
				}
				return nil
			})
		}
		model := map[string]time.Time{}
		for step := range 60 {
			n := nodes[random.IntN(2)]
			key, after := fmt.Sprint("k", random.IntN(12)), time.Duration(random.IntN(200))*time.Second
			n.NoError(n.remind(key, after))
			model[key] = n.Now().Add(after)
			if step%20 == 19 {
				n.NoError(n.put(fmt.Sprintf(`{"title":"%d"}`, step)))
			}

			n = nodes[random.IntN(2)]
			failures.Store(int64(random.IntN(2)))
			_ = n.RunDueTasks(ctx)
			failures.Store(0)
			n.clock.Advance(time.Duration(5+random.IntN(30)) * time.Second)
			n.NoError(n.RunDueTasks(ctx))
			for key, due := range model {
				n.Equal(due.After(n.Now()), n.hasReminder(key), "step %d, %s", step, key)
			}
		}
	})
}

func TestARunningNodeStartsItsTasksAndOnlyOneRunsEach(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		first := newIdleBoard(t, site, `{}`)
		var steps atomic.Int64
		started, release := make(chan struct{}, 2), make(chan struct{})
		for _, n := range []*node{first, first.peer()} {
			n.handleReminders(func() error {
				steps.Add(1)
				started <- struct{}{}
				<-release
				return nil
			})
			ranktest.Background(t, n.Run)
		}
		first.NoError(first.remind("k", 0))
		<-started

		other := first.peer()
		other.handleReminders(func() error { return errors.New("it is leased") })
		first.NoError(other.RunDueTasks(ctx))
		close(release)
		first.Eventually(func() bool { return !first.hasReminder("k") }, waitLimit, time.Millisecond)
		first.EqualValues(1, steps.Load())
	})
}

func TestIdleBoardsCostNothing(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{}`)
	for i := range 20 {
		n.name = fmt.Sprint("b", i)
		n.NoError(n.put(`{"windows":[{"name":"all"},{"name":"daily","every":"day","keep":3,"grace":"1h"},{"name":"sum","sum":"daily","periods":2},
			{"name":"carried","every":"day","carry":0.1,"keep":2},{"name":"sliding","last":"2d","step":"1d"}]}`))
		n.add("A:100", `"id":"x"`)
	}
	for range 10 {
		n.clock.Advance(day)
		n.NoError(n.RunDueTasks(ctx))
	}
	n.Len(n.tables(n.board(), "t"), 4, "the all-time rows, and the progress of three windows")

	counter := &countingStore{Store: n.store}
	idle := n.peerOn(counter, day)
	n.NoError(idle.RunDueTasks(ctx))
	for range 10 {
		n.clock.Advance(day)
		n.NoError(idle.RunDueTasks(ctx))
	}
	n.Zero(counter.reads.Load())
}
