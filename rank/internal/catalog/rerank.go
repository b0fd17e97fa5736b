package catalog

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// withSettings returns the update that gives a board new settings. They may lack the window called deleted, whatever it has.
func (c *Catalog) withSettings(old *board.Board, settings board.Settings, deleted string) (boardUpdate, error) {
	if old.KeepsAll() && old.Shards == settings.Shards {
		changesRule := func(before, after *board.Board) bool { return len(c.featureConditions(before, after)) > 0 }
		next, conditions, err := old.Rerank(settings, deleted, changesRule, c.now())
		return boardUpdate{next: next, conditions: conditions}, err
	}
	record := old.Record
	record.Settings, record.Pending = settings, nil
	u, err := c.revision(old, record)
	if err == nil && deleted != "" {
		u.conditions = c.featureConditions(old, u.next)
	}
	return u, err
}

// ChangeOver makes a board's pending settings its own, if it is still filling the same tables as filled was.
func (c *Catalog) ChangeOver(ctx context.Context, filled *board.Board) (*board.Board, error) {
	return c.changeExisting(ctx, filled.Name, func(old *board.Board) (boardUpdate, error) {
		if old.Generation != filled.Generation || old.FillingKey() != filled.FillingKey() {
			return boardUpdate{next: old}, nil
		}
		next, err := old.ChangeOver(c.now())
		return boardUpdate{next: next}, err
	})
}
