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
	// checkChunk is how many shards are compared at once.
	checkChunk = 500

	// checkTimeout is how long a check waits for each call to a frozen server.
	checkTimeout = 1500 * time.Millisecond

	// checkAllInterval is the least time between checks of all shards while a fault lasts.
	checkAllInterval = 3 * time.Second

	maxRepairs = 4
)

// pendingChecks says which shards the next check must cover.
type pendingChecks struct {
	checkAll atomic.Bool // there was a sign of lost data, so any shard may be wrong

	mu      sync.Mutex
	touched map[store.Shard]bool

	// Only the goroutine that checks uses these. A zero checkedAll makes the next check cover all shards.
	era        uint64
	checkedAll time.Time
	cursor     store.Shard // the last idle shard that was checked
}

func (w *pendingChecks) touch(shard store.Shard) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.touched[shard] {
		w.touched[store.Shard(strings.Clone(string(shard)))] = true
	}
}

func (w *pendingChecks) takeTouched() []store.Shard {
	w.mu.Lock()
	defer w.mu.Unlock()
	touched := slices.Collect(maps.Keys(w.touched))
	w.touched = map[store.Shard]bool{}
	return touched
}

// check compares the index with the journal, and repairs what differs. It covers the shards in use and
// a few idle ones, or all shards after any sign of lost data.
func (s *Store) check(ctx context.Context) error {
	w := &s.pending
	failure := errors.Join(s.checkOwner(ctx), s.repair(s.first).wait(ctx, checkTimeout))
	if s.ownerChanged.Load() || s.queue.isFailing() {
		return failure
	}
	if era := s.index.Era(); era != w.era {
		w.era, w.checkedAll = era, time.Time{}
	}

	// All shards are also checked once in each tombstoneTTL, because nothing else finds expired tombstones.
	if since := time.Since(w.checkedAll); since >= checkAllInterval && (w.checkAll.Swap(false) || since >= tombstoneTTL) {
		failure = errors.Join(failure, s.checkAll(ctx, s.limits.repairWait))
		w.checkedAll = time.Now()
	} else {
		failure = errors.Join(failure, s.checkNext(ctx))
	}
	if failure != nil {
		w.checkAll.Store(true)
	}
	return failure
}

// checkOwner fails if another database owns the index. It claims an index that has lost its data, and so has no owner.
func (s *Store) checkOwner(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	owner, err := s.index.Owner(ctx, s.databaseID)
	if err != nil {
		return err
	}
	if owner == "" {
		s.pending.checkedAll = time.Time{}
	}
	if s.ownerChanged.Store(owner != "" && owner != s.databaseID); s.ownerChanged.Load() {
		return errOtherOwner
	}
	return nil
}

// Repair returns once every shard of the index agrees with the journal.
func (s *Store) Repair(ctx context.Context) error { return s.checkAll(ctx, 0) }

// checkAll checks every shard that the index or the journal has.
func (s *Store) checkAll(ctx context.Context, maxWait time.Duration) error {
	shards, unlisted := s.index.Shards(ctx)
	live, err := s.db.reader(ctx).liveShards()
	return errors.Join(unlisted, err, s.checkShards(ctx, append(shards, namesOf(live)...), maxWait))
}

func (s *Store) checkNext(ctx context.Context) error {
	next, err := s.db.reader(ctx).shardsAfter(s.pending.cursor, s.limits.idleShards)
	shards := namesOf(next)
	if s.pending.cursor = ""; len(shards) == s.limits.idleShards {
		s.pending.cursor = shards[s.limits.idleShards-1]
	}
	return errors.Join(err, s.checkShards(ctx, shards, s.limits.repairWait))
}

// checkShards checks the given shards and those in use. It waits for each repair as [job.wait] does with maxWait.
func (s *Store) checkShards(ctx context.Context, shards []store.Shard, maxWait time.Duration) (failure error) {
	shards = slices.Concat(shards, s.pending.takeTouched())
	slices.Sort(shards)
	var repairs errgroup.Group
	repairs.SetLimit(maxRepairs)
	for chunk := range slices.Chunk(slices.Compact(shards), checkChunk) {
		outOfSync, err := s.findOutOfSync(ctx, chunk)
		failure = cmp.Or(failure, err)
		for _, shard := range outOfSync {
			repairs.Go(func() error {
				if err := s.repair(shard).wait(ctx, maxWait); maxWait == 0 || !errors.Is(err, errRepairRunning) {
					return err
				}
				return nil
			})
		}
	}
	return cmp.Or(failure, repairs.Wait())
}

// findOutOfSync returns the reachable shards whose state in the index is not exactly the journal's.
func (s *Store) findOutOfSync(ctx context.Context, shards []store.Shard) (outOfSync []store.Shard, err error) {
	era := s.index.Era()
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	seen, unreached := s.index.States(limited, shards)
	inJournal, err := s.db.reader(ctx).shardsNamed(shards...)
	if err != nil {
		return nil, err
	}
	for _, shard := range shards {
		state, reached := seen[shard]
		switch want := inJournal[shard]; {
		case !reached:
		case want.id == 0 && isGone(state), state == confirmedState(want.id, want.head):
			s.updateStatus(shard, saveResult{saved: true, incarnation: want.id, head: want.head}, era)
		default:
			outOfSync = append(outOfSync, shard)
		}
	}
	return outOfSync, unreached
}
