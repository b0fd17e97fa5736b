package catalog

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A boardUpdate describes a change to a board.
type boardUpdate struct {
	next       *board.Board          // nil deletes the board
	conditions []board.Precondition  // what must be true of the shards
	inCommit   func(*batch.Tx) error // runs in the commit that saves next
}

// deletes reports whether the update removes a board, its standings, a draft or a window.
func (u boardUpdate) deletes(old *board.Board) bool {
	return old != nil && (len(onlyIn(old, u.next)) > 0 || len(u.next.Windows) < len(old.Windows))
}

// onlyIn returns the generations (the board and its drafts) that b has and other lacks. Either may be nil.
func onlyIn(b, other *board.Board) []*board.Board {
	return slices.DeleteFunc(b.WithDrafts(), func(own *board.Board) bool { return other.FindGeneration(own.Generation) != nil })
}

// targetFor returns the catalog's shard, with the same purpose as the board's writes.
func targetFor(b *board.Board) batch.Target {
	target := Target
	target.Purpose = b.Target(0).Purpose
	return target
}

// change passes decide the current board, or nil if there is none, and applies the
// update that it returns. It starts again if another change commits first.
func (c *Catalog) change(ctx context.Context, name string, decide func(old *board.Board) (boardUpdate, error)) (*board.Board, error) {
	ctx = context.WithoutCancel(ctx) // a change that stopped half-way would block the board's writes
	for began := time.Now(); time.Since(began) < 5*changeTimeout; time.Sleep(rand.N(10 * time.Millisecond)) {
		old, err := c.Load(ctx, name)
		if err != nil && !fault.Is(err, fault.NoBoard) {
			return nil, err
		}
		u, err := decide(old)
		if err == nil {
			err = Authorize(ctx, cmp.Or(old, u.next))
		}
		if err != nil || u.next == old {
			return old, err
		}
		for i := 0; u.next != nil && i < len(c.OnRevise); i++ {
			if err = c.OnRevise[i](old, u.next); err != nil {
				return old, err
			}
		}
		if err = c.apply(ctx, old, u); errors.Is(err, store.ErrStale) {
			continue
		}
		if err != nil || u.next == nil {
			c.cache.Remove(name)
			return nil, err
		}
		return c.decode(name, encode(u.next.Record))
	}
	return nil, errBusy
}

// apply applies an update. It returns store.ErrStale if the board has changed since old was loaded.
func (c *Catalog) apply(ctx context.Context, old *board.Board, u boardUpdate) error {
	if u.deletes(old) {
		if old = old.For(store.Erasure); u.next != nil {
			u.next = u.next.For(store.Erasure)
		}
	}
	// The conditions are checked first so that a refused change blocks no writes, and
	// again once the fence has stopped all writes under the old settings.
	if err := c.checkConditions(ctx, old, u.conditions); err != nil {
		return err
	}
	added := onlyIn(u.next, old)
	for _, b := range added { // before the fence, which blocks writes
		if err := c.createShards(ctx, b); err != nil {
			return err
		}
	}
	checkBlocks, err := c.copyBlocks(ctx, old, added)
	if err != nil {
		return err
	}
	if old != nil {
		if err := c.fence(ctx, old); err != nil {
			return err
		}
	}
	if err = cmp.Or(c.checkConditions(ctx, old, u.conditions), checkBlocks()); err == nil {
		err = c.install(ctx, old, u)
	}
	if old == nil || err == nil || errors.Is(err, store.ErrStale) || fault.Is(err, fault.Unavailable, fault.Overloaded) {
		return err
	}
	// The shards are fenced, so the board needs its next revision even though the change failed.
	_, unblockErr := c.unblock(ctx, old)
	return errors.Join(err, unblockErr)
}

func (c *Catalog) checkConditions(ctx context.Context, old *board.Board, conditions []board.Precondition) error {
	for _, condition := range conditions {
		err := batch.Each(old.Shards, func(shard int) error {
			answers, _, err := c.fencedOrNot(old, shard).ReadOrStale(ctx, condition.Queries()...)
			return cmp.Or(condition.Check(answers), err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fencedOrNot returns a board's shard for reads that must work before and after the fence.
func (c *Catalog) fencedOrNot(b *board.Board, shard int) batch.Shard {
	return c.batcher.Shard(batch.Target{Shard: b.Target(shard).Shard, Rev: b.Rev + 1, Create: true})
}

// fence stops all writes under a board's settings. It recreates a missing shard only if
// the board still has it, which means that the store lost it. A shard that was removed on
// purpose must stay missing, or it would take scores from nodes with older settings.
func (c *Catalog) fence(ctx context.Context, b *board.Board) error {
	refusal := c.setRevision(ctx, b, b.Rev+1, false)
	if !errors.Is(refusal, store.ErrStale) {
		return refusal
	}
	switch current, err := c.Load(ctx, b.Name); {
	case fault.Is(err, fault.NoBoard) || err == nil && (current.ID != b.ID || current.Rev != b.Rev):
		return refusal
	case err != nil:
		return err
	}
	return c.setRevision(ctx, b, b.Rev+1, true)
}

// setRevision sets the revision of a board's shards, and of its drafts' shards.
func (c *Catalog) setRevision(ctx context.Context, b *board.Board, rev uint64, create bool) error {
	all := b.WithDrafts()
	return batch.Each(len(all)*b.Shards, func(i int) error {
		target := all[i/b.Shards].Target(i % b.Shards)
		target.Rev, target.Create = rev, create
		return c.batcher.Shard(target).Update(ctx, func(*batch.Tx) error { return nil })
	})
}

// install saves the board's new record, and destroys the shards that only the old one had.
func (c *Catalog) install(ctx context.Context, old *board.Board, u boardUpdate) error {
	added, removed := onlyIn(u.next, old), removedKeys(old, u.next)
	err := c.batcher.Shard(targetFor(cmp.Or(old, u.next))).Update(ctx, func(tx *batch.Tx) error {
		if err := replaceRecord(tx, old, u.next); err != nil {
			return err
		}
		for _, b := range added {
			if !tx.Unschedule(DestroyTask, destroyKey(b)) {
				return errOrphaned
			}
		}
		for _, key := range removed {
			tx.Schedule(DestroyTask, key, c.now().Add(destroyDelay))
		}
		for _, hook := range c.OnChange {
			hook(tx, old, u.next)
		}
		if u.inCommit != nil {
			return u.inCommit(tx)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range removed {
		_ = c.Destroy(ctx, key) // if this fails, the task does it
	}
	return nil
}

// removedKeys returns the key of a DestroyTask for each set of shards that old has and next lacks.
func removedKeys(old, next *board.Board) (keys []string) {
	for _, b := range onlyIn(old, next) {
		keys = append(keys, destroyKey(b))
	}
	if next == nil {
		keys = append(keys, lastingKey(old))
	}
	return keys
}

func replaceRecord(tx *batch.Tx, old, next *board.Board) error {
	var name, after, listed, public string
	if old != nil {
		name = old.Name
	}
	if next != nil {
		name, after, listed = next.Name, encode(next.Record), nameKey
		if next.Public {
			public = nameKey
		}
	} else {
		for _, table := range tx.Ask(store.Query{Op: store.List, Table: store.Table{Name: OwnedBy(old)}, Limit: 64}).Rows {
			tx.Drop(table.ID)
		}
	}
	if !isRecordOf(old, tx.Get(records, name)) {
		return store.ErrStale
	}
	tx.Put(records, name, after)
	tx.Put(allNames, name, listed)
	tx.Put(publicNames, name, public)
	return nil
}

func isRecordOf(b *board.Board, record string) bool {
	if b == nil || record == "" {
		return b == nil && record == ""
	}
	var stored board.Record
	return json.Unmarshal([]byte(record), &stored) == nil && stored.ID == b.ID && stored.Rev == b.Rev
}
