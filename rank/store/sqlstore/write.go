package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// attempts bounds the calls to the index for one read or write.
	attempts = 6

	// probeTimeout is how long a journal that has failed may keep a write waiting.
	probeTimeout = 250 * time.Millisecond
)

// Commit implements [store.Store]. Every outcome, a refusal too, waits until the
// journal holds the position that it rests on.
func (a *Archive) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if err := a.admit(ctx); err != nil {
		return store.Receipt{}, err
	}
	a.watch.touch(shard)
	if a.recall(shard).lost { // the shard must stay still while it is copied
		if err := a.repair(shard).wait(ctx, 0); err != nil {
			return store.Receipt{}, err
		}
	}
	intent, held := intentOf(batch), a.recall(shard).held

	var current int64 // the life in which held was the journal's head during this call, if it was
	for range attempts {
		era := a.index.Era()
		receipt, tail, outcome := a.index.Apply(ctx, shard, batch, intent, held)
		if errors.Is(outcome, store.ErrUnready) {
			if err := a.ready(ctx, shard, batch.Create); err != nil {
				return store.Receipt{}, err
			}
			held, current = a.recall(shard).held, 0
			continue
		}
		if outcome != nil && !errors.Is(outcome, store.ErrStale) {
			return store.Receipt{}, outcome
		}

		v, err := a.confirm(ctx, shard, tail, era)
		switch moved := receipt.Notice.Previous != receipt.Notice.Head.Position; {
		case err != nil:
			return store.Receipt{}, err
		case v.held && (moved || v.head == tail.Head || current == v.life):
			return receipt, outcome
		case v.held:
			// An index that has gone back is on the chain too, and its "nothing to
			// do" may be wrong. So it is asked again, and refuses if it is behind.
			held, current = v.head.Position, v.life
		default:
			if err := a.repair(shard).wait(ctx, 0); err != nil || moved {
				return store.Receipt{}, errors.Join(errOffChain, err)
			}
			held, current = a.recall(shard).held, 0
		}
	}
	return store.Receipt{}, fmt.Errorf("shard %s: %w", shard, store.ErrUnready)
}

// admit keeps writes that the journal could not take out of the index.
func (a *Archive) admit(ctx context.Context) error {
	if a.usurped.Load() {
		return errOtherOwner
	}
	if !a.queue.isFailing() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := a.db.probe(ctx); err != nil {
		return fmt.Errorf("reach the journal: %w", err)
	}
	return nil
}

// ready brings a shard into step, or returns ErrStale if there is none. A shard
// begins in the journal, so an index that has lost one can never start it afresh.
func (a *Archive) ready(ctx context.Context, shard store.Shard, create bool) error {
	v, err := a.queue.save(ctx, &run{shard: shard, begins: create})
	if err != nil {
		return err
	}
	if v.life == 0 {
		return store.ErrStale
	}
	return a.repair(shard).wait(ctx, 0)
}

// confirm saves what is unconfirmed in a shard, whichever node wrote it.
func (a *Archive) confirm(ctx context.Context, shard store.Shard, tail store.Tail, era uint64) (verdict, error) {
	r, err := newRun(shard, tail)
	if err != nil {
		return verdict{}, err
	}
	v, err := a.queue.save(ctx, r)
	if err != nil {
		return verdict{}, err
	}
	v.held = v.held && v.life == tail.Incarnation
	a.learn(shard, v, era)
	return v, nil
}

// Destroy implements [store.Store]. The shard ends in the journal first, so no
// old state of the index can bring it back.
func (a *Archive) Destroy(ctx context.Context, shard store.Shard) error {
	if err := a.admit(ctx); err != nil {
		return err
	}
	a.watch.touch(shard)
	if _, err := a.queue.save(ctx, &run{shard: shard, ends: true, remembers: true}); err != nil {
		return err
	}
	_ = a.repair(shard).wait(ctx, 0) // this one may have begun too early to see the end
	return a.repair(shard).wait(ctx, 0)
}
