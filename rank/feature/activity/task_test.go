package activity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// startIndexed starts a node whose board has an index with one player.
func startIndexed(t *testing.T, s store.Store, keep string) (*webtest.Node, *ranktest.Clock) {
	t.Helper()
	clock := ranktest.NewClock(t, start)
	n := webtest.Start(t, s, webtest.At(clock))
	n.OK("PUT", "game", fmt.Sprintf(daily, 1, keep))
	post(n, score("ann", 1, 0))
	get(n, path(0, 0))
	require.Equal(t, 1, timelines(t, n))
	return n, clock
}

// advanceUntil moves the clock in small steps until done. The runner postpones a task whose
// last run has not ended, so with a clock that stood still the task might never run.
func advanceUntil(t *testing.T, clock *ranktest.Clock, done func() bool) {
	t.Helper()
	eventually(t, func() bool {
		clock.Advance(100 * time.Millisecond)
		return done()
	})
}

// awaitIdle returns once the board's shard has no indexing task, waiting or running.
func awaitIdle(t *testing.T, n *webtest.Node, clock *ranktest.Clock) {
	t.Helper()
	b, err := n.Parts.Host.LoadBoard(t.Context(), "game")
	require.NoError(t, err)
	advanceUntil(t, clock, func() bool {
		answers, err := n.Parts.Host.Shard(b, 0).Read(t.Context(), store.Query{Op: store.Range, Table: batch.Tasks, Limit: 100})
		require.NoError(t, err)
		return !slices.ContainsFunc(answers[0].Rows, func(row store.Row) bool { return strings.Contains(row.ID, "index-activity") })
	})
}

func TestWritesReachTheIndexAfterASecondWithNoRead(t *testing.T) {
	t.Parallel()
	n, clock := startIndexed(t, memstore.New(), "")
	clock.Advance(time.Second)
	awaitIdle(t, n, clock)

	post(n, score("bo", 1, 0))
	post(n, score("cy", 1, 0))
	require.NoError(t, n.Parts.Engine.RunDueTasks(t.Context()))
	require.Equal(t, 1, timelines(t, n), "the changes are still gathering")
	clock.Advance(time.Second)
	awaitIdle(t, n, clock)
	require.Equal(t, 3, timelines(t, n))
}

func TestTheIndexOfAnIdleBoardExpires(t *testing.T) {
	t.Parallel()
	const keep = `,"keep":2`
	for name, keepAtFirst := range map[string]string{"with keep from the start": keep, "with keep added later": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, clock := startIndexed(t, memstore.New(), keepAtFirst)
			clock.Advance(time.Second)
			if keepAtFirst == "" {
				awaitIdle(t, n, clock)
				n.OK("PUT", "game", fmt.Sprintf(daily, 1, keep))
			}
			require.NoError(t, n.Parts.Engine.RunDueTasks(t.Context()))
			require.Equal(t, 1, timelines(t, n))
			clock.Advance(5 * 24 * time.Hour)
			advanceUntil(t, clock, func() bool { return timelines(t, n) == 0 })
			awaitIdle(t, n, clock)
		})
	}
}

func TestChangesThatRelease010LeftQueuedAreApplied(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		old, clock := startIndexed(t, site(), "")
		post(old, score("bo", 1, 0))
		old.Stop()

		// That release stored no tasks and no format version.
		b, err := old.Parts.Host.LoadBoard(t.Context(), "game")
		require.NoError(t, err)
		for _, shard := range []rank.Shard{old.Parts.Host.Shard(b, 0), old.Parts.Host.Catalog()} {
			require.NoError(t, shard.Update(t.Context(), func(tx *rank.Tx) error {
				tx.Drop(batch.Tasks.Name)
				tx.Drop("format")
				return nil
			}))
		}
		upgraded := webtest.Start(t, site(), webtest.At(clock))
		advanceUntil(t, clock, func() bool { return timelines(t, upgraded) == 2 })
	})
}
