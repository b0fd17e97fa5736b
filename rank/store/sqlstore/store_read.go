package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// indexReadTimeout is how long the index has to answer for a shard that has a copy.
const indexReadTimeout = 100 * time.Millisecond

// Read implements [store.Store]. It believes the index only about a shard that
// was checked since the index last restarted, and never that there is no shard.
func (s *Store) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	for attempt := 1; ; attempt++ {
		status := s.status(shard)
		answers, head, err := s.readIndex(ctx, shard, queries)
		if errors.Is(err, store.ErrAway) && ctx.Err() == nil {
			return s.readFallback(ctx, shard, queries, err)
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
		return s.readFallback(ctx, shard, queries, err)
	}
}

// readIndex leaves time to read a copy.
func (s *Store) readIndex(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	timeout := timeLeft(ctx) / 2
	if s.fallback.find(shard) != nil {
		timeout = min(timeout, indexReadTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return s.index.Read(ctx, shard, queries)
}

// Heads implements [store.Store]. It tells what the index has, so that whoever
// polls it sees a loss, and then its repair, as changes.
func (s *Store) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	return s.index.Heads(ctx, shards)
}

// States is [store.Index.States], for a caller who can use the shards that were reached when others were not.
func (s *Store) States(ctx context.Context, shards []store.Shard) (map[store.Shard]store.ShardState, error) {
	return s.index.States(ctx, shards)
}

// JournalHeads is Heads as the journal has them, for a caller who cannot reach the index.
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

// Listen implements [store.Store]. The next check covers whatever it hears of,
// since the node that wrote may have died before it reached the journal.
func (s *Store) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	s.index.Listen(ctx, func(notice store.Notice) {
		s.pending.touch(notice.Shard)
		heard(notice)
	}, func() {
		s.pending.checkAll.Store(true)
		missed()
	})
}
