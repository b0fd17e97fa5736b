package trail

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/store"
)

// A Witness is a node's one subscription to the store's notices, shared by all who
// follow them. The zero value is ready, and its methods may be called at once.
type Witness struct {
	mu        sync.Mutex                  // held to replace followers
	followers atomic.Pointer[[]*follower] // never changed in place, so a notice takes no lock
}

type follower struct {
	heard  func(store.Notice)
	missed func()
}

// Run listens until ctx ends.
func (w *Witness) Run(ctx context.Context, s store.Store) {
	s.Listen(ctx, w.Hear, func() {
		for _, f := range w.all() {
			if f.missed != nil {
				f.missed()
			}
		}
	})
}

// Hear passes a notice to every follower.
func (w *Witness) Hear(n store.Notice) {
	for _, f := range w.all() {
		f.heard(n)
	}
}

// Follow has the callbacks called as [store.Store.Listen] calls its own, until stop. Joining
// does not call missed, which may be nil. A notice that is under way may still come after stop.
func (w *Witness) Follow(heard func(store.Notice), missed func()) (stop func()) {
	f := &follower{heard, missed}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers.Store(new(append(slices.Clone(w.all()), f)))
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.followers.Store(new(slices.DeleteFunc(slices.Clone(w.all()), func(other *follower) bool { return other == f })))
	}
}

func (w *Witness) all() []*follower {
	if followers := w.followers.Load(); followers != nil {
		return *followers
	}
	return nil
}
