package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// maxAttempts bounds the calls to the index for one read or write.
	maxAttempts = 6

	// probeTimeout is how long a write waits to learn whether a failing journal has recovered.
	probeTimeout = 250 * time.Millisecond
)

// Commit implements [store.Store]. It applies the batch to the index, and then saves it. Every answer,
// even a refusal, waits until the journal has the position that the answer depends on.
func (s *Store) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if err := s.checkWritable(ctx); err != nil {
		return store.Receipt{}, err
	}
	s.pending.touch(shard)
	if s.status(shard).journalBehind { // the shard must not change while it is recovered
		if err := s.repair(shard).wait(ctx, 0); err != nil {
			return store.Receipt{}, err
		}
	}
	intent, durable := newIntent(batch), s.status(shard).durable

	var current int64 // set once durable is the head that the journal had during this call, in this incarnation
	for range maxAttempts {
		era := s.index.Era()
		receipt, tail, outcome := s.index.Apply(ctx, shard, batch, intent, durable)
		if errors.Is(outcome, store.ErrUnready) {
			if err := s.prepareShard(ctx, shard, batch.Create); err != nil {
				return store.Receipt{}, err
			}
			durable, current = s.status(shard).durable, 0
			continue
		}
		if outcome != nil && !errors.Is(outcome, store.ErrStale) {
			return store.Receipt{}, outcome
		}

		v, err := s.confirm(ctx, shard, tail, era)
		switch moved := receipt.Notice.Moved(); {
		case err != nil:
			return store.Receipt{}, err
		case v.saved && (moved || v.head == tail.Head || current == v.incarnation):
			return receipt, outcome
		case v.saved:
			// The batch changed nothing, but the index may have been rolled back, and then that answer may be
			// wrong. Ask again with the journal's head, so that an index that is behind refuses.
			durable, current = v.head.Position, v.incarnation
		default:
			if err := s.repair(shard).wait(ctx, 0); err != nil || moved {
				return store.Receipt{}, errors.Join(errDiverged, err)
			}
			durable, current = s.status(shard).durable, 0
		}
	}
	return store.Receipt{}, fmt.Errorf("shard %s: %w", shard, store.ErrUnready)
}

// checkWritable refuses a write before it reaches the index, if the journal could not save it.
func (s *Store) checkWritable(ctx context.Context) error {
	if s.ownerChanged.Load() {
		return errOtherOwner
	}
	if !s.queue.isFailing() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := s.db.probe(ctx); err != nil {
		return fmt.Errorf("reach the journal: %w", err)
	}
	return nil
}

// prepareShard repairs a shard, or returns ErrStale if it does not exist. Shards are created in the
// journal first, so an index that has lost one can never start it again empty.
func (s *Store) prepareShard(ctx context.Context, shard store.Shard, create bool) error {
	v, err := s.queue.save(ctx, &saveRequest{shard: shard, create: create})
	if err != nil {
		return err
	}
	if v.incarnation == 0 {
		return store.ErrStale
	}
	return s.repair(shard).wait(ctx, 0)
}

// confirm saves a shard's unconfirmed batches, whichever node wrote them.
func (s *Store) confirm(ctx context.Context, shard store.Shard, tail store.Tail, era uint64) (saveResult, error) {
	r, err := newSaveRequest(shard, tail)
	if err != nil {
		return saveResult{}, err
	}
	v, err := s.queue.save(ctx, r)
	if err != nil {
		return saveResult{}, err
	}
	v.saved = v.saved && v.incarnation == tail.Incarnation
	s.updateStatus(shard, v, era)
	return v, nil
}

// Destroy implements [store.Store]. It destroys the shard in the journal first, so that no old state
// of the index can bring it back.
func (s *Store) Destroy(ctx context.Context, shard store.Shard) error {
	if err := s.checkWritable(ctx); err != nil {
		return err
	}
	s.pending.touch(shard)
	if _, err := s.queue.save(ctx, &saveRequest{shard: shard, destroy: true, recordDestroy: true}); err != nil {
		return err
	}
	_ = s.repair(shard).wait(ctx, 0) // this may join a repair that began before the destruction
	return s.repair(shard).wait(ctx, 0)
}
