package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// maxDrafts bounds the extra writes that a moderator's change costs. A further
// draft evicts the oldest, so drafts whose nodes have died block nobody.
const maxDrafts = 8

var (
	errStandingsChanged = fault.Closed.New("the board's standings were reset or replaced during this replace, which changed nothing; send the file again to replace the new ones")
	errRulesChanged     = fault.Overloaded.New("the board's rules changed while its new standings were filled; try again")
	errDraftEvicted     = fault.Closed.New("%d later replaces of the board began during this one, which changed nothing", maxDrafts)
	errDraftExpired     = fault.Overloaded.New("the draft has expired")
)

// Replace gives a board new standings at one instant. It adds a draft to the board's record, where every
// node sees it. Then fill has the given time to write to the draft, through WithDraft, before it is swapped in.
// Replace changes nothing if fill fails, if the board no longer has the standings and rules of b, or if
// at the instant of the swap it fails a precondition that fill returns.
func (c *Catalog) Replace(ctx context.Context, b *board.Board, limit time.Duration, fill func(draft *board.Board) ([]board.Precondition, error)) error {
	var conditions []board.Precondition
	d := board.NewDraft(c.now().Add(limit))
	draft, err := c.addDraft(ctx, b, d)
	if err == nil {
		conditions, err = fill(draft)
	}
	if err == nil {
		err = c.swapIn(ctx, draft, conditions)
	}
	if err != nil {
		_ = c.DiscardDraft(ctx, b.Name+"/"+d.Generation) // if this fails, the draft expires
	}
	if errors.Is(err, errDraftExpired) {
		return fault.Overloaded.New("the file took more than %s to arrive and be applied, so nothing was replaced", limit)
	}
	return err
}

func (c *Catalog) addDraft(ctx context.Context, b *board.Board, d board.DraftRecord) (*board.Board, error) {
	next, err := c.Amend(ctx, b.Name, func(record *board.Record) (func(*batch.Tx) error, error) {
		if record.Generation != b.Generation {
			return nil, errStandingsChanged
		}
		drafts := append(slices.Clone(record.Drafts), d)
		record.Drafts = drafts[max(0, len(drafts)-maxDrafts):]
		return func(tx *batch.Tx) error {
			tx.Schedule(DraftTask, b.Name+"/"+d.Generation, time.Unix(d.Deadline, 0))
			return nil
		}, nil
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
		return nil, errStandingsChanged
	case live.Rev < draft.Rev:
		return nil, store.ErrStale
	case !maps.Equal(live.WindowIDs, draft.WindowIDs):
		return nil, errRulesChanged
	case !c.now().Before(board.ExpiryOf(draft.Edits.Name)):
		return nil, errDraftExpired
	case current == nil:
		return nil, errDraftEvicted
	}
	return current, nil
}

// swapIn makes a draft the board's standings, and then drops its edits, which hold the ids of erased players.
func (c *Catalog) swapIn(ctx context.Context, draft *board.Board, conditions []board.Precondition) error {
	_, err := c.changeExisting(ctx, draft.Name, func(old *board.Board) (boardUpdate, error) {
		if _, err := c.findDraft(old, draft); err != nil {
			return boardUpdate{}, err
		}
		record := old.Record
		record.Generation = draft.Generation
		u, err := c.revision(old, record)
		u.conditions = append(u.conditions, conditions...)
		return u, err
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

// DraftTask is the kind of task that discards a draft whose node has died. Its key is the board's name and the draft's generation.
const DraftTask = "draft"

// DiscardDraft does the work of a DraftTask.
func (c *Catalog) DiscardDraft(ctx context.Context, key string) error {
	name, generation, _ := strings.Cut(key, "/")
	_, err := c.changeExisting(ctx, name, func(old *board.Board) (boardUpdate, error) {
		record := old.Record
		record.Drafts = slices.DeleteFunc(slices.Clone(record.Drafts), func(d board.DraftRecord) bool { return d.Generation == generation })
		if len(record.Drafts) == len(old.Drafts) {
			return boardUpdate{next: old}, nil
		}
		return c.revision(old, record)
	})
	if fault.Is(err, fault.NoBoard) {
		return nil
	}
	return err
}
