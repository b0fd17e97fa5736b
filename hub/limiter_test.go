package hub

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A demand is a group of workers who each request the same work in a loop.
type demand struct {
	workers, cost int
	path          []string
	share         float64 // the fraction of the rate that they should get
}

func TestALimiterIsSharedByBoardAndThenByCaller(t *testing.T) {
	t.Parallel()
	for name, demands := range map[string][]demand{
		"one caller gets it all":     {{50, 7, []string{"a", "x"}, 1}},
		"a long queue gains nothing": {{2000, 100, []string{"a", "x"}, 0.5}, {2, 10, []string{"b", "y"}, 0.5}},
		"large costs gain nothing":   {{1, 256, []string{"a", "x"}, 0.5}, {500, 6, []string{"b", "y"}, 0.5}},
		"callers split their board's share": {
			{500, 100, []string{"a", "x"}, 0.25}, {5, 10, []string{"a", "y"}, 0.25}, {50, 30, []string{"b", "x"}, 0.5},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const perSecond, seconds = 5000, 20
				b, done := newFairLimiter(perSecond, 256), make([]atomic.Int64, len(demands))
				ctx, stop := context.WithTimeout(t.Context(), seconds*time.Second)
				defer stop()
				var workers sync.WaitGroup
				for i, d := range demands {
					for range d.workers {
						workers.Go(func() {
							for ctx.Err() == nil && b.wait(ctx, d.cost, d.path...) {
								done[i].Add(int64(d.cost))
							}
						})
					}
				}
				workers.Wait()
				for i, d := range demands {
					require.InDelta(t, d.share, float64(done[i].Load())/(perSecond*seconds), 0.03, d.path)
				}
				require.Empty(t, b.root.children, "those who gave up are forgotten")
			})
		})
	}
}

func TestASmallCostDoesNotWaitForAnotherBoardsQueue(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newFairLimiter(lookUpsPerSecond, 1000)
		for i := range 2000 {
			go b.wait(t.Context(), 101, "a", fmt.Sprint("caller", i))
		}
		synctest.Wait()
		began := time.Now()
		require.True(t, b.wait(t.Context(), 1, "b", "x"))
		require.Less(t, time.Since(began), 50*time.Millisecond)
	})
}
