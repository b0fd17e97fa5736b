package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// doubtfulRead is how long the index has to answer for a shard that has a copy.
const doubtfulRead = 100 * time.Millisecond

// Read implements [store.Store]. It believes the index only about a shard that
// was checked since the index last restarted, and never that there is no shard.
func (a *Archive) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	for attempt := 1; ; attempt++ {
		known := a.recall(shard)
		answers, head, err := a.readIndex(ctx, shard, queries)
		if errors.Is(err, store.ErrAway) && ctx.Err() == nil {
			return a.readCopy(ctx, shard, queries, err)
		}
		plausible := head.Rev != 0 && !known.refutes(head.Position)
		if err != nil || plausible && known.era == a.index.Era() {
			return answers, head, err
		}

		if head.Rev == 0 {
			state, err := a.db.shard(ctx, shard)
			if err != nil {
				return nil, store.Head{}, fmt.Errorf("read the journal: %w", err)
			}
			if state.head.Rev == 0 {
				return answers, head, nil
			}
		}
		if err = store.ErrUnready; attempt < attempts && !a.queue.isFailing() {
			err = a.repair(shard).wait(ctx, a.limits.hurry)
		}
		if err == nil {
			continue
		}
		if plausible && !a.recall(shard).refutes(head.Position) {
			head.Stale = known != knowledge{}
			return answers, head, nil
		}
		return a.readCopy(ctx, shard, queries, err)
	}
}

// readIndex leaves time to read a copy.
func (a *Archive) readIndex(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	timeout := timeLeft(ctx) / 2
	if a.copies.find(shard) != nil {
		timeout = min(timeout, doubtfulRead)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return a.index.Read(ctx, shard, queries)
}

// Heads implements [store.Store]. It tells what the index has, so that whoever
// polls it sees a loss, and then its repair, as changes.
func (a *Archive) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	return a.index.Heads(ctx, shards)
}

// States is [store.Index.States], for a caller who can use the shards that were reached when others were not.
func (a *Archive) States(ctx context.Context, shards []store.Shard) (map[store.Shard]store.ShardState, error) {
	return a.index.States(ctx, shards)
}

// JournalHeads is Heads as the journal has them, for a caller who cannot reach the index.
func (a *Archive) JournalHeads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	heads := make([]store.Head, len(shards))
	err := a.db.read(ctx, func(t *Tx) error {
		states, err := t.shardsNamed(shards)
		for _, state := range states {
			heads[slices.Index(shards, state.name)] = state.head
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	return heads, nil
}

// Listen implements [store.Store]. The next check covers whatever it hears of,
// since the node that wrote may have died before it reached the journal.
func (a *Archive) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	a.index.Listen(ctx, func(notice store.Notice) {
		a.watch.touch(notice.Shard)
		heard(notice)
	}, func() {
		a.watch.doubt.Store(true)
		missed()
	})
}
