// Package memstore is the embedded store: a [store.Store] that keeps its shards in memory.
// Package sqlstore makes it durable.
//
// Each shard has its own lock. Notices are never lost, and those of one shard arrive in
// order. The store copies whatever it keeps of its callers' data.
//
// Many cells are packed into each byte slice. With a string for each cell, the garbage
// collector would trace millions of pointers, and reads would wait for it.
package memstore

import (
	"context"
	"strings"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
)

// A Store keeps shards in memory. It is safe for concurrent use.
type Store struct {
	shards sync.Map // store.Shard to *shard

	mu        sync.Mutex // held while listeners are called
	listeners map[*func(store.Notice)]struct{}
}

var _ store.Store = (*Store)(nil)

// New returns a store with no shards.
func New() *Store {
	return &Store{listeners: map[*func(store.Notice)]struct{}{}}
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, name store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if err := ctx.Err(); err != nil {
		return nil, store.Head{}, err
	}
	answers, head := s.find(name).Read(queries)
	return answers, head, nil
}

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context, names []store.Shard) ([]store.Head, error) {
	heads := make([]store.Head, len(names))
	for i, name := range names {
		var err error
		if _, heads[i], err = s.Read(ctx, name, nil); err != nil {
			return nil, err
		}
	}
	return heads, nil
}

// Commit implements [store.Store]. A batch is never applied if there is an
// error. The receipt is kept for a resend, so the caller must not change it.
func (s *Store) Commit(ctx context.Context, name store.Shard, batch store.Batch) (store.Receipt, error) {
	if err := ctx.Err(); err != nil {
		return store.Receipt{}, err
	}
	sh := s.lock(name)
	defer s.unlock(sh)
	return sh.commit(batch, s.publish)
}

// Destroy implements [store.Store].
func (s *Store) Destroy(ctx context.Context, name store.Shard) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	sh := s.lock(name)
	defer s.unlock(sh)
	notice := store.Notice{Shard: name, Previous: sh.head.Position}
	sh.state = state{}
	s.publish(notice)
	return nil
}

// Listen implements [store.Store]. The callbacks are called one at a time.
func (s *Store) Listen(ctx context.Context, onNotice func(store.Notice), onGap func()) {
	s.mu.Lock()
	s.listeners[&onNotice] = struct{}{}
	onGap()
	s.mu.Unlock()

	<-ctx.Done()

	s.mu.Lock()
	delete(s.listeners, &onNotice)
	s.mu.Unlock()
}

// publish is called with the shard locked, which keeps its notices in order.
func (s *Store) publish(notice store.Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for onNotice := range s.listeners {
		(*onNotice)(notice)
	}
}

// find returns a shard to read, which is empty if there is none of that name.
func (s *Store) find(name store.Shard) *shard {
	if sh, ok := s.shards.Load(name); ok {
		return sh.(*shard)
	}
	return &shard{}
}

// lock locks a shard for writing and returns it. It adds an empty shard if there is none of that name.
func (s *Store) lock(name store.Shard) *shard {
	for {
		found, ok := s.shards.Load(name)
		if !ok {
			fresh := &shard{name: store.Shard(strings.Clone(string(name)))}
			found, _ = s.shards.LoadOrStore(fresh.name, fresh)
		}
		sh := found.(*shard)
		sh.mu.Lock()
		if !sh.removed {
			return sh
		}
		sh.mu.Unlock()
	}
}

// unlock undoes lock. It removes the shard from the store if the shard was destroyed or never created.
func (s *Store) unlock(sh *shard) {
	if !sh.exists() {
		sh.removed = true
		s.shards.Delete(sh.name)
	}
	sh.mu.Unlock()
}
