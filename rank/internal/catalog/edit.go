package catalog

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// Put makes a board, or updates it, unless check refuses the current board, which may be nil.
// It may call check and edit several times, edit each time with a copy of the settings to change.
// The boards that it passes to check and returns are the Newest.
func (c *Catalog) Put(
	ctx context.Context, name string, check func(*board.Board) error, edit func(*board.Settings) error,
) (b *board.Board, created bool, err error) {
	b, err = c.change(ctx, name, func(old *board.Board) (boardUpdate, error) {
		if err := check(old.Newest()); err != nil {
			return boardUpdate{}, err
		}
		settings := board.Defaults(name)
		if created = old == nil; !created {
			settings = old.Newest().Settings
		}
		settings.Settling = false
		before := encode(settings)
		settings, err := settings.Edited(edit)
		if err != nil {
			return boardUpdate{}, err
		}
		if created {
			next, err := board.Create(settings)
			return boardUpdate{next: next}, err
		}
		if encode(settings) == before {
			return boardUpdate{next: old}, nil
		}
		return c.withSettings(old, settings, "")
	})
	if err == nil && b.Pending != nil {
		b = c.HurryRerank(ctx, b)
	}
	return b.Newest(), created, err
}

// Amend makes a new revision of a board from an edited copy of its record,
// whose maps and slices must be replaced rather than changed. If edit returns
// a function, that changes the catalog's tables in the same commit, or cancels
// the revision by returning an error. Both may be called several times.
func (c *Catalog) Amend(ctx context.Context, name string, edit func(*board.Record) (func(*batch.Tx) error, error)) (*board.Board, error) {
	return c.changeExisting(ctx, name, func(old *board.Board) (boardUpdate, error) {
		record := old.Record
		inCommit, err := edit(&record)
		if err != nil {
			return boardUpdate{}, err
		}
		u, err := c.revision(old, record)
		u.inCommit = inCommit
		return u, err
	})
}

// DeleteWindow removes a window with its scores, unless check refuses the settings that are left.
func (c *Catalog) DeleteWindow(ctx context.Context, name, window string, check func(*board.Settings) error) error {
	_, err := c.changeExisting(ctx, name, func(old *board.Board) (boardUpdate, error) {
		if _, err := old.Newest().Window(window); err != nil {
			return boardUpdate{}, err
		}
		settings := old.Newest().Settings
		settings.Windows = slices.DeleteFunc(slices.Clone(settings.Windows), func(spec board.WindowSpec) bool { return spec.Name == window })
		settings.Settling = false
		u, err := c.withSettings(old, settings, window)
		if err != nil {
			return u, err
		}
		return u, check(&settings)
	})
	return err
}

// Delete removes a board with all that it has.
func (c *Catalog) Delete(ctx context.Context, name string) error {
	_, err := c.changeExisting(ctx, name, func(*board.Board) (boardUpdate, error) { return boardUpdate{}, nil })
	return err
}

// unblock unblocks a board whose shards were fenced by a change that never completed.
// It saves the next revision with the same settings.
func (c *Catalog) unblock(ctx context.Context, stuck *board.Board) (*board.Board, error) {
	return c.changeExisting(ctx, stuck.Name, func(old *board.Board) (boardUpdate, error) {
		if old.Rev != stuck.Rev || old.ID != stuck.ID {
			return boardUpdate{next: old}, nil
		}
		return c.revision(old, old.Record)
	})
}

func (c *Catalog) changeExisting(ctx context.Context, name string, decide func(*board.Board) (boardUpdate, error)) (*board.Board, error) {
	return c.change(ctx, name, func(old *board.Board) (boardUpdate, error) {
		if old == nil {
			_, err := c.decode(name, "")
			return boardUpdate{}, err
		}
		return decide(old)
	})
}

func (c *Catalog) revision(old *board.Board, record board.Record) (boardUpdate, error) {
	next, conditions, err := old.Revise(record, c.now())
	if err != nil {
		return boardUpdate{}, err
	}
	return boardUpdate{next: next, conditions: append(conditions, c.featureConditions(old, next)...)}, nil
}

// featureConditions returns a precondition for each feature's rule that a revision changes.
func (c *Catalog) featureConditions(old, next *board.Board) (conditions []board.Precondition) {
	for _, changed := range c.ChangedRules {
		if rule := changed(old, next); rule != "" {
			conditions = append(conditions, old.RefuseRuleChange(rule))
		}
	}
	return conditions
}

func encode(value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(fault.Internal.New("settings that were decoded cannot be encoded").Because(err))
	}
	return string(text)
}
