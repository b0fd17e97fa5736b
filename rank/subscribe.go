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
	// A subscriber's page is read at most and at least this often. The second covers lost notices.
	minReadInterval = 10 * time.Millisecond
	maxReadInterval = time.Second
)

// Subscribe yields a page at once, and again whenever it has changed, whichever node took the write.
// Changes that come close together are merged. It ends when ctx does. After an error it tries
// again, unless the loop stops. Each subscriber reads the store: package hub shares reads among many.
func (e *Engine) Subscribe(ctx context.Context, name string, view View) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		var generation atomic.Value
		changed := make(chan struct{}, 1)
		defer e.host.feed.Follow(func(notice store.Notice) {
			if known := generation.Load(); known == nil || known == board.GenerationOf(notice.Shard) {
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		}, nil)()

		for last := (*Page)(nil); ; wait.For(ctx, minReadInterval) {
			page, err := e.Page(ctx, name, view)
			if ctx.Err() != nil {
				return
			}
			if err == nil {
				generation.Store(page.ReadSet.Slot.Board.Generation)
			}
			if (err != nil || last == nil || page.Differs(last)) && !yield(page, err) {
				return
			}
			last = page
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(maxReadInterval):
			}
		}
	}
}
