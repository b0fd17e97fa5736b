// Package localstore keeps copies of a remote store's most used shards in memory, and follows them from its notices.
//
// A Store passes every call of [store.Store] on, so only a caller who asks for a [store.Copy] is answered from one.
// A copy is always the whole of a shard at one position. It is handed out under two conditions:
//
//   - It has reached every position that this node has seen in a reply or a notice. So a node reads its own writes,
//     and never goes back in time.
//   - A read or a commit has confirmed it within [store.MaxCopyAge]. So a lost notice is found in that time.
//     A copy that is in use is confirmed again before then, and an idle one costs no call.
//
// A copy that stays behind, or whose history the remote store contradicts, is dropped.
//
// While a remote store with a [Journal] is away, Read answers from the same copies, and marks the head as stale.
package localstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/rankcast/rankcast/rank/store"
)

// A Remote is the store whose shards are copied.
type Remote interface {
	store.Store
	store.Origin
	store.Clock
}

// A Store is a Remote with copies of some shards. It follows them only while Listen runs. It is safe for concurrent use.
type Store struct {
	Remote
	copies *copies
	due    chan *shardCopy // for confirmDue

	journal      Journal // the same as Remote, or nil
	journalLoads singleflight.Group
	untilClose   context.Context
	cancel       context.CancelFunc
	closing      sync.RWMutex // each load from the journal holds it for reading
}

var (
	_ store.Store  = (*Store)(nil)
	_ store.Copier = (*Store)(nil)
)

// New returns a store whose copies take about so many bytes at most.
func New(remote Remote, memory int) *Store {
	s := &Store{Remote: remote, copies: newCopies(memory), due: make(chan *shardCopy, maxWanted)}
	s.journal, _ = remote.(Journal)
	s.untilClose, s.cancel = context.WithCancel(context.Background())
	return s
}

// Close stops the loads from the journal, and drops the copies. It does not close the remote store.
func (s *Store) Close() {
	s.cancel()
	s.closing.Lock()
	defer s.closing.Unlock()
	s.copies.clear()
}

// Copy implements [store.Copier]. A shard that is asked for often is loaded in the background.
func (s *Store) Copy(shard store.Shard) store.Copy {
	now := time.Now()
	c, lastGap := s.copies.use(shard, now)
	if c == nil {
		return nil
	}
	age := c.age(now, lastGap)
	if age >= store.MaxCopyAge {
		return nil
	}
	if age >= confirmAfter {
		s.confirmSoon(c)
	}
	return c
}

// Stats returns the number of copies, and the memory that they take.
func (s *Store) Stats() (shards, bytes int) { return s.copies.stats() }

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	call := s.begin(shard)
	limited := ctx
	if call.inOutage {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, outageTimeout)
		defer cancel()
	}
	answers, head, err := s.readRemote(limited, call, queries)
	if cause := err; err != nil && s.journal != nil && ctx.Err() == nil && (errors.Is(err, store.ErrAway) || limited.Err() != nil) {
		if answers, head, err = s.readStale(ctx, shard, queries); err != nil {
			err = fmt.Errorf("%w; %w", cause, err)
		}
	}
	return answers, head, err
}

// readRemote reads the remote store, which confirms the shard's copy.
func (s *Store) readRemote(ctx context.Context, call call, queries []store.Query) ([]store.Answer, store.Head, error) {
	answers, head, err := s.Remote.Read(ctx, call.shard, queries)
	if err == nil && !head.Stale {
		s.end(call, func(c *shardCopy) { c.confirm(call, head.Position) })
	}
	return answers, head, err
}

// Heads implements [store.Store]. A head may be unchecked, so it can contradict a copy but not confirm it.
func (s *Store) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	calls := make([]call, len(shards))
	for i, shard := range shards {
		calls[i] = s.begin(shard)
	}
	heads, err := s.Remote.Heads(ctx, shards)
	for i, head := range heads {
		if err == nil || head.Rev != 0 {
			s.end(calls[i], func(c *shardCopy) { c.observe(calls[i], head.Position) })
		}
	}
	return heads, err
}

// Commit implements [store.Store]. The caller must not change the batch's changes afterwards. If the batch
// is Exact and continues the shard's copy, the copy answers its Then queries, and the remote store only writes.
func (s *Store) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	call := s.begin(shard)
	own := call.copy.predict(&batch)
	if own != nil {
		defer s.copies.update(call.copy, func(c *shardCopy) { c.forget(own) })
		batch.Changes = withoutQueries(batch.Changes)
	}
	receipt, err := s.Remote.Commit(ctx, shard, batch)
	if errors.Is(err, store.ErrStale) { // the copy may have missed the notice of that
		s.end(call, func(c *shardCopy) { c.confirmedAt = time.Time{} })
	}
	if err != nil {
		return receipt, err
	}

	notice := &receipt.Notice
	s.end(call, func(c *shardCopy) {
		if notice.Moved() {
			c.receive(&commit{previous: notice.Previous, head: notice.Head, changes: applied(batch.Changes, receipt.Results)})
		} else if batch.Exact && notice.Previous != batch.Seen && notice.Previous.Version >= batch.Seen.Version {
			c.contendedAt = time.Now()
		}
		c.confirm(call, notice.Head.Position)
	})
	if own != nil && notice.Moved() { // so the copy has applied it: see predict.go
		receipt.Results = own.results
	}
	return receipt, nil
}

func withoutQueries(changes []store.Change) []store.Change {
	if !slices.ContainsFunc(changes, func(change store.Change) bool { return len(change.Then) > 0 }) {
		return changes
	}
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Then = nil
	}
	return changes
}

// applied returns the changes that were not refused.
func applied(changes []store.Change, results []store.Result) (kept []store.Change) {
	if !slices.ContainsFunc(results, func(r store.Result) bool { return r.Refused }) {
		return changes
	}
	for i, result := range results {
		if !result.Refused {
			kept = append(kept, changes[i])
		}
	}
	return kept
}

// Destroy implements [store.Store].
func (s *Store) Destroy(ctx context.Context, shard store.Shard) error {
	defer s.end(s.begin(shard), (*shardCopy).invalidate)
	return s.Remote.Destroy(ctx, shard)
}

// Listen implements [store.Store]. A shard's copy gets each notice before the listener does.
func (s *Store) Listen(ctx context.Context, onNotice func(store.Notice), onGap func()) {
	var workers sync.WaitGroup
	defer s.copies.clear()
	defer workers.Wait()
	workers.Go(func() { s.loadWanted(ctx) })
	workers.Go(func() { s.confirmDue(ctx) })

	s.Remote.Listen(ctx, func(n store.Notice) {
		s.copies.update(s.copies.peek(n.Shard), func(c *shardCopy) {
			if n.Head.Rev == 0 {
				c.invalidate()
				return
			}
			c.receive(&commit{previous: n.Previous, head: n.Head, writes: n.Writes})
		})
		n.Writes = nil
		onNotice(n)
	}, func() {
		s.copies.noteGap()
		onGap()
	})
}

// A call is what was known of a shard when a call to the remote store began.
type call struct {
	shard  store.Shard
	copy   *shardCopy // or nil
	began  time.Time
	newest uint64 // the highest version seen by then; a reply with a lower one shows a rollback

	inOutage bool
}

func (s *Store) begin(shard store.Shard) call {
	call := call{shard: shard, copy: s.copies.peek(shard), began: time.Now()}
	if c := call.copy; c != nil {
		c.mu.RLock()
		defer c.mu.RUnlock()
		call.newest, call.inOutage = c.newest, c.inOutage
	}
	return call
}

// end tells the outcome of a call to the shard's copy, and to one that was loaded meanwhile.
func (s *Store) end(call call, tell func(*shardCopy)) {
	s.copies.update(call.copy, tell)
	if c := s.copies.peek(call.shard); c != call.copy {
		s.copies.update(c, tell)
	}
}
