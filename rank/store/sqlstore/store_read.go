package sqlstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/rankcast/rankcast/rank/store"
)

// Read implements [store.Store]. It trusts the index only for a shard that was checked since the index
// last restarted. If the index has no such shard, Read asks the journal. While the index is
// unreachable or being repaired, Read fails with store.ErrAway.
func (s *Store) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	for attempt := 1; ; attempt++ {
		status := s.status(shard)
		answers, head, err := s.readIndex(ctx, shard, queries)
		if errors.Is(err, store.ErrAway) {
			s.pending.touch(shard)
		}
		plausible := head.Rev != 0 && !status.showsRollback(head.Position)
		if err != nil || plausible && status.era == s.index.Era() {
			return answers, head, err
		}

		if head.Rev == 0 {
			state, err := s.db.shard(ctx, shard)
			if err != nil {
				return nil, store.Head{}, fmt.Errorf("read the journal: %w", err)
			}
			if state.head == (store.Head{}) {
				return answers, head, nil
			}
		}
		if err = store.ErrUnready; attempt < maxAttempts && !s.queue.isFailing() {
			err = s.repair(shard).wait(ctx, s.limits.repairWait)
		}
		if err == nil {
			continue
		}
		if plausible && !s.status(shard).showsRollback(head.Position) {
			head.Stale = status != shardStatus{}
			return answers, head, nil
		}
		return nil, store.Head{}, fmt.Errorf("%w: %w", store.ErrAway, err)
	}
}

// readIndex reads the index, with a timeout that leaves time to read the journal instead.
func (s *Store) readIndex(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLeft(ctx)/2)
	defer cancel()
	return s.index.Read(ctx, shard, queries)
}

// Heads implements [store.Store]. It returns the index's heads unchecked, so that a poller sees both a
// loss and its repair as changes.
func (s *Store) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	return s.index.Heads(ctx, shards)
}

// JournalHeads returns the heads that the journal has, for a caller who cannot reach the index.
func (s *Store) JournalHeads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	rows, err := s.db.reader(ctx).shardsNamed(shards...)
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	heads := make([]store.Head, len(shards))
	for i, shard := range shards {
		heads[i] = rows[shard].head
	}
	return heads, nil
}

// Listen implements [store.Store]. The next check covers each shard that has a notice, because the
// node that wrote it may have died before saving to the journal.
func (s *Store) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	s.index.Listen(ctx, func(notice store.Notice) {
		s.pending.touch(notice.Shard)
		heard(notice)
	}, func() {
		s.pending.checkAll.Store(true)
		missed()
	})
}
