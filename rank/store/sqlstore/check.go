package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// patrol is how many quiet shards a check covers, so that it costs the same however many there are.
	patrol = 128

	// checkChunk is how many shards are compared at once.
	checkChunk = 500

	// checkTimeout is how long a frozen server may hold a check up at each call.
	checkTimeout = 1500 * time.Millisecond

	// While something stays wrong, every shard is checked only this often.
	sweepEvery = 3 * time.Second

	repairsAtOnce = 4
)

// A watch is what the next check must cover.
type watch struct {
	doubt atomic.Bool // any shard may be wrong

	mu      sync.Mutex
	touched map[store.Shard]bool

	// These belong to whoever checks.
	era    uint64
	swept  time.Time
	cursor store.Shard // of the patrol
}

func (w *watch) touch(shard store.Shard) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.touched == nil {
		w.touched = map[store.Shard]bool{}
	}
	if !w.touched[shard] {
		w.touched[store.Shard(strings.Clone(string(shard)))] = true
	}
}

func (w *watch) takeTouched() []store.Shard {
	w.mu.Lock()
	defer w.mu.Unlock()
	touched := slices.Collect(maps.Keys(w.touched))
	w.touched = nil
	return touched
}

// check compares the index with the journal, and repairs what differs. It covers
// the shards in use and a few others, or all after any sign of a loss.
func (a *Archive) check(ctx context.Context) error {
	w := &a.watch
	failure := errors.Join(a.checkOwner(ctx), a.repair(a.first).wait(ctx, checkTimeout))
	if a.usurped.Load() || a.queue.isFailing() {
		return failure
	}
	if era := a.index.Era(); era != w.era {
		w.era, w.swept = era, time.Time{}
		w.doubt.Store(true)
	}

	// Only a sweep finds the tombstones that have expired.
	if since := time.Since(w.swept); since >= sweepEvery && (w.doubt.Swap(false) || since >= tombstoneLife) {
		failure = errors.Join(failure, a.sweep(ctx, a.limits.hurry))
		w.swept = time.Now()
	} else {
		failure = errors.Join(failure, a.patrol(ctx))
	}
	if failure != nil {
		w.doubt.Store(true)
	}
	return failure
}

// checkOwner also claims an index that has lost its data.
func (a *Archive) checkOwner(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	owner, err := a.index.Owner(ctx, a.site)
	if err != nil {
		return err
	}
	if owner == "" {
		a.watch.swept = time.Time{}
		a.watch.doubt.Store(true)
	}
	if a.usurped.Store(owner != "" && owner != a.site); a.usurped.Load() {
		return errOtherOwner
	}
	return nil
}

// Repair returns once every shard of the index is in step with the journal.
func (a *Archive) Repair(ctx context.Context) error { return a.sweep(ctx, 0) }

// sweep covers every shard that either side has.
func (a *Archive) sweep(ctx context.Context, patience time.Duration) error {
	shards, unlisted := a.index.Shards(ctx)
	err := a.db.read(ctx, func(t *Tx) error {
		live, err := t.liveShards()
		shards = append(shards, namesOf(live)...)
		return err
	})
	return errors.Join(unlisted, err, a.compare(ctx, shards, patience))
}

func (a *Archive) patrol(ctx context.Context) error {
	var shards []store.Shard
	err := a.db.read(ctx, func(t *Tx) error {
		next, err := t.shardsAfter(a.watch.cursor, patrol)
		shards = namesOf(next)
		return err
	})
	if a.watch.cursor = ""; len(shards) == patrol {
		a.watch.cursor = shards[patrol-1]
	}
	return errors.Join(err, a.compare(ctx, shards, a.limits.hurry))
}

// compare adds the shards that are in use. It leaves a repair to go on alone after patience, unless that is 0.
func (a *Archive) compare(ctx context.Context, shards []store.Shard, patience time.Duration) (failure error) {
	shards = slices.Concat(shards, a.watch.takeTouched(), a.copies.names())
	for _, shard := range shards {
		if isDraft(shard) {
			failure = cmp.Or(failure, a.dropIfAbandoned(ctx, shard))
		}
	}
	shards = slices.DeleteFunc(shards, isDraft)
	slices.Sort(shards)
	var repairs errgroup.Group
	repairs.SetLimit(repairsAtOnce)
	for chunk := range slices.Chunk(slices.Compact(shards), checkChunk) {
		astray, err := a.astray(ctx, chunk)
		failure = cmp.Or(failure, err)
		for _, shard := range astray {
			repairs.Go(func() error {
				if err := a.repair(shard).wait(ctx, patience); patience == 0 || !errors.Is(err, errUnderWay) {
					return err
				}
				return nil
			})
		}
	}
	return cmp.Or(failure, repairs.Wait())
}

func (a *Archive) dropIfAbandoned(ctx context.Context, draft store.Shard) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return a.db.Write(ctx, func(t *Tx) error { return t.endAbandonedDraft(draft) })
}

// astray returns the shards that can be reached and are not plainly in step.
func (a *Archive) astray(ctx context.Context, shards []store.Shard) (astray []store.Shard, err error) {
	era := a.index.Era()
	quick, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	seen, unreached := a.index.States(quick, shards)

	truth := map[store.Shard]shardState{}
	err = a.db.read(ctx, func(t *Tx) error {
		states, err := t.shardsNamed(shards)
		for _, state := range states {
			truth[state.name] = state
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, shard := range shards {
		state, reached := seen[shard]
		switch want := truth[shard]; {
		case !reached:
		case want.id == 0 && isGone(state), state == store.ShardState{Incarnation: want.id, Head: want.head, Confirmed: want.head.Position.Version}:
			a.learn(shard, verdict{held: true, life: want.id, head: want.head}, era)
			a.copies.drop(shard)
		default:
			astray = append(astray, shard)
		}
	}
	return astray, unreached
}
