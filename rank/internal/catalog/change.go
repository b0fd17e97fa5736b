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

// A plan is what a board is to become.
type plan struct {
	next       *board.Board // nil for nothing
	conditions []board.Condition
	also       func(*batch.Tx) error
}

// deletes reports whether the plan removes a board, its standings, a draft or a window.
func (p plan) deletes(old *board.Board) bool {
	return old != nil && (len(onlyIn(old, p.next)) > 0 || len(p.next.Windows) < len(old.Windows))
}

// onlyIn returns those of a board and its drafts whose shards the other does not have. Either board may be nil.
func onlyIn(b, other *board.Board) []*board.Board {
	return slices.DeleteFunc(b.WithDrafts(), func(own *board.Board) bool { return other.FindGeneration(own.Generation) != nil })
}

// targetFor is the catalog's shard, for a commit that is part of a deletion if the board's writes are.
func targetFor(b *board.Board) batch.Target {
	target := Target
	target.Purpose = b.Target(0).Purpose
	return target
}

// change carries out the plan that decide makes for a board, which is nil if
// there is none. It starts again whenever another change gets in first.
func (c *Catalog) change(ctx context.Context, name string, decide func(old *board.Board) (plan, error)) (*board.Board, error) {
	ctx = context.WithoutCancel(ctx) // a change that stopped half-way would hold up the board's writes
	for began := time.Now(); time.Since(began) < 5*patience; time.Sleep(rand.N(10 * time.Millisecond)) {
		old, err := c.Load(ctx, name)
		if err != nil && !fault.Is(err, fault.NoBoard) {
			return nil, err
		}
		p, err := decide(old)
		if err == nil {
			err = authorize(ctx, cmp.Or(old, p.next))
		}
		if err != nil || p.next == old {
			return old, err
		}
		if err = c.carryOut(ctx, old, p); errors.Is(err, store.ErrStale) {
			continue
		}
		if err != nil || p.next == nil {
			c.known.Remove(name)
			return nil, err
		}
		return c.remember(name, encode(p.next.Record))
	}
	return nil, errBusy
}

// carryOut returns store.ErrStale if old is no longer the board.
func (c *Catalog) carryOut(ctx context.Context, old *board.Board, p plan) error {
	if p.deletes(old) {
		if old = old.For(store.Erasure); p.next != nil {
			p.next = p.next.For(store.Erasure)
		}
	}
	// Checked first so that a refusal disturbs nobody, and again once the
	// fence has stopped all writes under the old settings.
	if err := c.vet(ctx, old, p.conditions); err != nil {
		return err
	}
	for _, arriving := range onlyIn(p.next, old) { // before the fence, which holds up writes
		if err := c.open(ctx, arriving); err != nil {
			return err
		}
	}
	if old != nil {
		if err := c.fence(ctx, old); err != nil {
			return err
		}
	}
	err := c.vet(ctx, old, p.conditions)
	if err == nil {
		err = c.install(ctx, old, p)
	}
	if old == nil || err == nil || errors.Is(err, store.ErrStale) || fault.Is(err, fault.Unavailable, fault.Overloaded) {
		return err
	}
	// The shards are fenced, so the board needs its next revision all the same.
	_, unfinished := c.finish(ctx, old)
	return errors.Join(err, unfinished)
}

func (c *Catalog) vet(ctx context.Context, old *board.Board, conditions []board.Condition) error {
	for _, condition := range conditions {
		err := batch.Each(old.Shards, func(shard int) error {
			fencedOrNot := batch.Target{Shard: old.Target(shard).Shard, Rev: old.Rev + 1, Create: true}
			answers, _, err := c.batcher.Shard(fencedOrNot).ReadOrStale(ctx, condition.Queries()...)
			return cmp.Or(condition.Check(answers), err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fence stops all writes under a board's settings. It makes a missing shard
// again only if the store lost it: one that the board has left would take the
// scores of nodes that have not heard.
func (c *Catalog) fence(ctx context.Context, b *board.Board) error {
	refusal := c.raise(ctx, b, b.Rev+1, false)
	if !errors.Is(refusal, store.ErrStale) {
		return refusal
	}
	switch current, err := c.Load(ctx, b.Name); {
	case fault.Is(err, fault.NoBoard) || err == nil && (current.ID != b.ID || current.Rev != b.Rev):
		return refusal
	case err != nil:
		return err
	}
	return c.raise(ctx, b, b.Rev+1, true)
}

// raise sets the revision of a board's shards, and of its drafts' shards.
func (c *Catalog) raise(ctx context.Context, b *board.Board, rev uint64, create bool) error {
	all := b.WithDrafts()
	return batch.Each(len(all)*b.Shards, func(i int) error {
		target := all[i/b.Shards].Target(i % b.Shards)
		target.Rev, target.Create = rev, create
		return c.batcher.Shard(target).Update(ctx, func(*batch.Tx) error { return nil })
	})
}

// install replaces old in the catalog, and frees the shards that it leaves behind.
func (c *Catalog) install(ctx context.Context, old *board.Board, p plan) error {
	arriving, leaving := onlyIn(p.next, old), onlyIn(old, p.next)
	err := c.batcher.Shard(targetFor(cmp.Or(old, p.next))).Update(ctx, func(tx *batch.Tx) error {
		if err := swap(tx, old, p.next); err != nil {
			return err
		}
		for _, b := range arriving {
			if !tx.Unschedule(DestroyTask, destroyKey(b)) {
				return errAbandoned
			}
		}
		for _, b := range leaving {
			tx.Schedule(DestroyTask, destroyKey(b), c.now().Add(destroyDelay))
		}
		for _, hook := range c.OnChange {
			hook(tx, old, p.next)
		}
		if p.also != nil {
			return p.also(tx)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, b := range leaving {
		_ = c.Destroy(ctx, destroyKey(b)) // if this fails, the task does it
	}
	return nil
}

func swap(tx *batch.Tx, old, next *board.Board) error {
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
