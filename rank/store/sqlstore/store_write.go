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

	// probeTimeout is how long a journal that has failed may keep a write waiting.
	probeTimeout = 250 * time.Millisecond
)

// Commit implements [store.Store]. Every outcome, a refusal too, waits until the
// journal holds the position that it rests on.
func (s *Store) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if err := s.checkWritable(ctx); err != nil {
		return store.Receipt{}, err
	}
	s.pending.touch(shard)
	if s.status(shard).journalBehind { // the shard must stay still while it is copied
		if err := s.repair(shard).wait(ctx, 0); err != nil {
			return store.Receipt{}, err
		}
	}
	intent, durable := intentOf(batch), s.status(shard).durable

	var current int64 // the life in which held was the journal's head during this call, if it was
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
		switch moved := receipt.Notice.Previous != receipt.Notice.Head.Position; {
		case err != nil:
			return store.Receipt{}, err
		case v.saved && (moved || v.head == tail.Head || current == v.incarnation):
			return receipt, outcome
		case v.saved:
			// An index that has gone back is on the chain too, and its "nothing to
			// do" may be wrong. So it is asked again, and refuses if it is behind.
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

// checkWritable keeps writes that the journal could not take out of the index.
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

// prepareShard brings a shard into step, or returns ErrStale if there is none. A shard
// begins in the journal, so an index that has lost one can never start it afresh.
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

// confirm saves what is unconfirmed in a shard, whichever node wrote it.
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

// Destroy implements [store.Store]. The shard ends in the journal first, so no
// old state of the index can bring it back.
func (s *Store) Destroy(ctx context.Context, shard store.Shard) error {
	if err := s.checkWritable(ctx); err != nil {
		return err
	}
	s.pending.touch(shard)
	if _, err := s.queue.save(ctx, &saveRequest{shard: shard, destroy: true, recordDestroy: true}); err != nil {
		return err
	}
	_ = s.repair(shard).wait(ctx, 0) // this one may have begun too early to see the end
	return s.repair(shard).wait(ctx, 0)
}
