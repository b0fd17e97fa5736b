package client

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScoresThatQueueShareTheNextRequests(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		sizes, finish := make(chan int, 100), make(chan struct{})
		b := &batcher{send: func(batch []*attempt) {
			sizes <- len(batch)
			<-finish
			for _, a := range batch {
				a.Player = a.id
			}
		}}
		var callers sync.WaitGroup
		submit := func(ctx context.Context, n int, want error) {
			for i := range n {
				callers.Go(func() {
					outcome := b.do(ctx, encodedScore{id: fmt.Sprint(i)})
					if assert.Equal(t, want, outcome.Err); want == nil {
						assert.Equal(t, fmt.Sprint(i), outcome.Player)
					}
				})
			}
			synctest.Wait()
		}

		leaving, leave := context.WithCancel(t.Context())
		for range maxRequests {
			submit(leaving, 1, context.Canceled)
			require.Equal(t, 1, <-sizes, "a score waits for no other")
		}
		submit(leaving, 5, context.Canceled)
		submit(t.Context(), maxShared+10, nil)
		require.Empty(t, sizes)
		leave()
		for _, want := range []int{maxShared - 5, 15} {
			finish <- struct{}{}
			require.Equal(t, want, <-sizes, "a score that was cancelled in the queue is not sent")
		}
		close(finish)
		callers.Wait()
	})
}
