package changefeed

import (
	"context"
	"slices"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
)

// A Feed is a node's one subscription to the store's notices, shared by all who
// follow them. The zero value is ready, and its methods may be called at once.
type Feed struct {
	mu        sync.Mutex
	followers map[store.Shard][]*follower // never changed in place, so they are called with no lock
}

// everyShard is no shard's name.
const everyShard = ""

type follower struct {
	heard  func(store.Notice)
	missed func()
}

// Run listens until ctx ends.
func (w *Feed) Run(ctx context.Context, s store.Store) {
	s.Listen(ctx, w.Hear, func() {
		for _, f := range w.of(everyShard) {
			if f.missed != nil {
				f.missed()
			}
		}
	})
}

// Hear passes a notice to its followers.
func (w *Feed) Hear(n store.Notice) {
	for _, shard := range [...]store.Shard{everyShard, n.Shard} {
		for _, f := range w.of(shard) {
			f.heard(n)
		}
	}
}

// Follow has the callbacks called as [store.Store.Listen] calls its own, until stop. Joining
// does not call missed, which may be nil. A notice that is under way may still come after stop.
func (w *Feed) Follow(heard func(store.Notice), missed func()) (stop func()) {
	return w.add(everyShard, &follower{heard, missed})
}

func (w *Feed) add(shard store.Shard, f *follower) (remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.followers == nil {
		w.followers = map[store.Shard][]*follower{}
	}
	w.followers[shard] = append(slices.Clip(w.followers[shard]), f)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		rest := slices.DeleteFunc(slices.Clone(w.followers[shard]), func(other *follower) bool { return other == f })
		if w.followers[shard] = rest; len(rest) == 0 {
			delete(w.followers, shard)
		}
	}
}

func (w *Feed) of(shard store.Shard) []*follower {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.followers[shard]
}
