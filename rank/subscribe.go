package rank

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// minReadInterval is the shortest time between two reads of a subscriber's page. Changes within it are merged.
	minReadInterval = 10 * time.Millisecond

	// maxReadInterval is the longest, so that a lost notice or the end of a period shows within it.
	maxReadInterval = time.Second
)

// Subscribe yields a page at once, and again whenever it has changed, whichever node took the write.
// Changes that come close together are merged. It ends when ctx does. After yielding an error it tries again
// in a second, unless the loop stops. Each subscriber reads the store; package hub shares reads among many.
func (e *Engine) Subscribe(ctx context.Context, name string, view View) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		var generation atomic.Value // of the board at the last read
		changed := make(chan struct{}, 1)
		wake := func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
		defer e.host.feed.Follow(func(notice store.Notice) {
			if generation.Load() == board.GenerationOf(notice.Shard) {
				wake()
			}
		}, wake)()

		for last := (*Page)(nil); ; wait.For(ctx, minReadInterval) {
			page, err := e.Page(ctx, name, view)
			if ctx.Err() != nil {
				return
			}
			if err == nil {
				if current := page.ReadSet.Slot.Board.Generation; generation.Swap(current) != current {
					wake() // notices of this generation were ignored during the read
				}
			}
			if (err != nil || last == nil || page.Differs(last)) && !yield(page, err) {
				return
			}
			if last = page; err != nil {
				wait.For(ctx, maxReadInterval)
				continue
			}
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(maxReadInterval):
			}
		}
	}
}
