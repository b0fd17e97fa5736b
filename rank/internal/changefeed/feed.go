// Package changefeed shares a node's one subscription to the store's notices. A Tracker uses it
// to find whose rows changed between two reads. Notices can be lost and a store can
// be rolled back, so a Tracker also says whether it found every change.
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
	followers map[store.Shard][]*follower // a slice is never changed in place, so it can be used without the lock
}

// everyShard is the key of the followers of all shards. No shard has this name.
const everyShard = ""

type follower struct {
	onNotice func(store.Notice)
	onGap    func()
}

// Run listens until ctx ends.
func (f *Feed) Run(ctx context.Context, s store.Store) {
	s.Listen(ctx, f.Hear, func() {
		for _, follower := range f.followersOf(everyShard) {
			if follower.onGap != nil {
				follower.onGap()
			}
		}
	})
}

// Hear passes a notice to its followers.
func (f *Feed) Hear(n store.Notice) {
	for _, shard := range [...]store.Shard{everyShard, n.Shard} {
		for _, follower := range f.followersOf(shard) {
			follower.onNotice(n)
		}
	}
}

// Follow calls the callbacks as [store.Store.Listen] does, until stop. Joining does not
// call onGap, which may be nil. A notice that is being delivered may still come after stop.
func (f *Feed) Follow(onNotice func(store.Notice), onGap func()) (stop func()) {
	return f.add(everyShard, &follower{onNotice, onGap})
}

func (f *Feed) add(shard store.Shard, added *follower) (remove func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.followers == nil {
		f.followers = map[store.Shard][]*follower{}
	}
	f.followers[shard] = append(slices.Clip(f.followers[shard]), added)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		rest := slices.DeleteFunc(slices.Clone(f.followers[shard]), func(other *follower) bool { return other == added })
		if f.followers[shard] = rest; len(rest) == 0 {
			delete(f.followers, shard)
		}
	}
}

func (f *Feed) followersOf(shard store.Shard) []*follower {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.followers[shard]
}
