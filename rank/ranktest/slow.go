package ranktest

import (
	"context"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/store"
)

// A SlowStore runs a function just before a chosen commit.
type SlowStore struct {
	store.Store
	countdown atomic.Int64
	meanwhile atomic.Pointer[func()]
}

// AtEveryCommit runs a scenario once for each commit that it makes after calling arm. In the nth
// run, meanwhile is called just before the nth such commit.
func (s *SlowStore) AtEveryCommit(meanwhile func(), play func(arm func())) {
	s.meanwhile.Store(&meanwhile)
	for nth := int64(1); s.countdown.Swap(0) <= 0; nth++ {
		play(func() { s.countdown.Store(nth) })
	}
}

// AtCommit has meanwhile run once, before the nth commit from now.
func (s *SlowStore) AtCommit(nth int64, meanwhile func()) {
	s.meanwhile.Store(&meanwhile)
	s.countdown.Store(nth)
}

// Commit calls meanwhile if this is the chosen commit, and then commits.
func (s *SlowStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if s.countdown.Add(-1) == 0 {
		(*s.meanwhile.Load())()
	}
	return s.Store.Commit(ctx, shard, batch)
}
