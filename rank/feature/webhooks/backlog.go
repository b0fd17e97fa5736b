package webhooks

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
)

// boardsAtOnce is how many boards Backlog reads at a time.
const boardsAtOnce = 32

// Backlog returns how many deliveries are waiting on all boards, and how many webhooks have some and failed their last attempt.
// A webhook with a backlog has a task that is due within longestPause, so only the boards with such a task are read.
func (f *Feature) Backlog(ctx context.Context) (deliveries, failing int64, _ error) {
	boards, err := f.host.BoardsWithLastingTasks(ctx, f.host.Now().Add(longestPause))
	if err != nil {
		return 0, 0, err
	}
	var waiting, failed atomic.Int64
	var group errgroup.Group
	group.SetLimit(boardsAtOnce)
	for _, board := range boards {
		group.Go(func() error {
			statuses, err := f.List(ctx, board)
			for _, status := range statuses {
				if waiting.Add(status.Backlog); status.Backlog > 0 && status.Failures > 0 {
					failed.Add(1)
				}
			}
			if rank.HasCode(err, rank.CodeNoBoard) {
				return nil
			}
			return err
		})
	}
	err = group.Wait()
	return waiting.Load(), failed.Load(), err
}
