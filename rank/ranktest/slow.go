package ranktest

import (
	"context"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/store"
)

// A SlowStore lets something happen just before a commit.
type SlowStore struct {
	store.Store
	countdown atomic.Int64
	meanwhile atomic.Pointer[func()]
}

// AtEveryCommit tells a story again and again. Once the story has called arm,
// meanwhile runs before a later commit each time, until none is left.
func (s *SlowStore) AtEveryCommit(meanwhile func(), tell func(arm func())) {
	s.meanwhile.Store(&meanwhile)
	for nth := int64(1); s.countdown.Swap(0) <= 0; nth++ {
		tell(func() { s.countdown.Store(nth) })
	}
}

// AtCommit has meanwhile run once, before the nth commit from now.
func (s *SlowStore) AtCommit(nth int64, meanwhile func()) {
	s.meanwhile.Store(&meanwhile)
	s.countdown.Store(nth)
}

// Commit is the store's own.
func (s *SlowStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if s.countdown.Add(-1) == 0 {
		(*s.meanwhile.Load())()
	}
	return s.Store.Commit(ctx, shard, batch)
}
