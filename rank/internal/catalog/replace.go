package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// maxDrafts bounds the extra writes that a moderator's change costs. A further
// draft pushes out the oldest, so drafts whose nodes have died block nobody.
const maxDrafts = 8

// deadlines has a row for each board that has drafts. Its key is their earliest deadline.
var deadlines = store.Table{Name: "drafts", Kind: store.Plain}

var (
	errOutrun       = fault.Closed.New("the board's standings were reset or replaced during this replace, which changed nothing; send the file again to replace the new ones")
	errRulesChanged = fault.Overloaded.New("the board's rules changed while its new standings were filled; try again")
	errPushedOut    = fault.Closed.New("%d later replaces of the board began during this one, which changed nothing", maxDrafts)
	errExpired      = fault.Overloaded.New("the draft has expired")
)

// Replace gives a board new standings at one instant. It adds a draft to the board's record, where every
// node sees it. Then fill has the given time to write to the draft, through WithDraft, before it is swapped in.
// Replace changes nothing if fill fails, or if the board no longer has the standings and rules of b.
func (c *Catalog) Replace(ctx context.Context, b *board.Board, limit time.Duration, fill func(draft *board.Board) error) error {
	d := board.NewDraft(c.now().Add(limit))
	draft, err := c.addDraft(ctx, b, d)
	if err == nil {
		err = fill(draft)
	}
	if err == nil {
		err = c.swapIn(ctx, draft)
	}
	if err != nil {
		_ = c.discard(ctx, b.Name, func(other board.Draft) bool { return other == d }) // if this fails, the draft expires
	}
	if errors.Is(err, errExpired) {
		return fault.Overloaded.New("the file took more than %s to arrive and be applied, so nothing was replaced", limit)
	}
	return err
}

func (c *Catalog) addDraft(ctx context.Context, b *board.Board, d board.Draft) (*board.Board, error) {
	next, err := c.Amend(ctx, b.Name, func(record *board.Record) (func(*batch.Tx) error, error) {
		if record.Generation != b.Generation {
			return nil, errOutrun
		}
		drafts := append(slices.Clone(record.Drafts), d)
		record.Drafts = drafts[max(0, len(drafts)-maxDrafts):]
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	return next.FindGeneration(d.Generation), nil
}

// WithDraft is With for a draft: it calls do with the board and the draft, under their newest settings.
func (c *Catalog) WithDraft(ctx context.Context, draft *board.Board, do func(live, draft *board.Board) error) error {
	return c.With(ctx, draft.Name, func(live *board.Board) error {
		current, err := c.findDraft(live, draft)
		if err != nil {
			return err
		}
		return do(live, current)
	})
}

// findDraft returns a draft under the settings of live, or says why it can no longer be swapped in.
func (c *Catalog) findDraft(live, draft *board.Board) (*board.Board, error) {
	current := live.FindGeneration(draft.Generation)
	switch {
	case live.Generation != draft.Replaces:
		return nil, errOutrun
	case live.Rev < draft.Rev:
		return nil, store.ErrStale
	case !maps.Equal(live.WindowIDs, draft.WindowIDs):
		return nil, errRulesChanged
	case board.Expired(draft.Edits.Name, c.now()):
		return nil, errExpired
	case current == nil:
		return nil, errPushedOut
	}
	return current, nil
}

// swapIn makes a draft the board's standings, and then drops its edits, which hold the ids of erased players.
func (c *Catalog) swapIn(ctx context.Context, draft *board.Board) error {
	_, err := c.changeExisting(ctx, draft.Name, func(old *board.Board) (plan, error) {
		if _, err := c.findDraft(old, draft); err != nil {
			return plan{}, err
		}
		record := old.Record
		record.Generation = draft.Generation
		return revision(old, record)
	})
	if err != nil {
		return err
	}
	_ = c.With(ctx, draft.Name, func(b *board.Board) error { // if this fails, the table expires
		return batch.Each(b.Shards, func(shard int) error {
			return c.batcher.Shard(b.For(store.Erasure).Target(shard)).Update(ctx, func(tx *batch.Tx) error {
				tx.Drop(draft.Edits.Name)
				return nil
			})
		})
	})
	return nil
}

// discard removes some of a board's drafts, with their shards.
func (c *Catalog) discard(ctx context.Context, name string, unwanted func(board.Draft) bool) error {
	_, err := c.changeExisting(ctx, name, func(old *board.Board) (plan, error) {
		if !slices.ContainsFunc(old.Drafts, unwanted) {
			return plan{next: old}, nil
		}
		record := old.Record
		record.Drafts = slices.DeleteFunc(slices.Clone(record.Drafts), unwanted)
		return revision(old, record)
	})
	return err
}

// discardExpired removes the drafts whose deadline had passed by a time.
func (c *Catalog) discardExpired(ctx context.Context, by time.Time) error {
	answers, _, err := c.batcher.Shard(Target).ReadOrStale(ctx, store.Query{Op: store.Range, Table: deadlines, Limit: 1000})
	if err != nil {
		return err
	}
	for _, row := range answers[0].Rows {
		if store.KeyInt(row.Key) <= by.Unix() {
			err = errors.Join(err, c.discard(ctx, row.ID, func(d board.Draft) bool { return d.Deadline <= by.Unix() }))
		}
	}
	return err
}

// deadlineKey returns a board's key in deadlines, which is empty if it has no draft.
func deadlineKey(b *board.Board) (key string) {
	for _, d := range b.Drafts {
		if deadline := store.IntKey(d.Deadline); key == "" || deadline < key {
			key = deadline
		}
	}
	return key
}
