package rank

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
)

// PutBoard makes a board, or updates it, and returns its settings. The function edit, if not nil, changes the
// board's settings, or the defaults, and may be called several times. The change binds every node before PutBoard returns.
func (e *Engine) PutBoard(ctx context.Context, name string, edit func(*Settings) error) (_ *Settings, created bool, _ error) {
	return e.PutBoardIf(ctx, name, nil, edit)
}

// PutBoardIf is PutBoard, unless check returns an error. It passes check a shallow copy of the current
// settings, or nil if there is no such board, and no other change comes between that check and this change.
func (e *Engine) PutBoardIf(ctx context.Context, name string, check, edit func(*Settings) error) (_ *Settings, created bool, _ error) {
	checkBoard := func(current *Board) error {
		switch {
		case check == nil:
			return nil
		case current == nil:
			return check(nil)
		}
		return check(new(current.Settings))
	}
	b, created, err := e.host.catalog.Put(ctx, name, checkBoard, func(s *Settings) error {
		if edit == nil {
			return nil
		}
		before := maps.Clone(s.Features)
		if err := edit(s); err != nil {
			return err
		}
		return e.host.checkFeatureSettings(s, before)
	})
	if err != nil {
		return nil, false, err
	}
	return &b.Settings, created, nil
}

// Settings returns a board's settings as they are now. The caller must not change them.
func (e *Engine) Settings(ctx context.Context, name string) (*Settings, error) {
	if _, err := e.host.LoadBoard(ctx, name); err != nil {
		return nil, err
	}
	return WithBoard(ctx, e.host, name, func(b *Board) (*Settings, error) { return &b.Newest().Settings, nil })
}

// DeleteBoard removes a board with all that it has.
func (e *Engine) DeleteBoard(ctx context.Context, name string) error {
	return e.host.catalog.Delete(ctx, name)
}

// DeleteWindow removes a window with its scores.
func (e *Engine) DeleteWindow(ctx context.Context, name, window string) error {
	return e.host.catalog.DeleteWindow(ctx, name, window, func(s *Settings) error { return e.host.checkFeatureSettings(s, s.Features) })
}

// Reset removes every player of a board, and keeps its settings and subscribers.
func (e *Engine) Reset(ctx context.Context, name string) error {
	_, err := e.host.Amend(ctx, name, func(record *BoardRecord) (func(*Tx) error, error) {
		record.Generation = board.NewID()
		return nil, nil
	})
	return err
}

// A BoardFilter says which boards to list.
type BoardFilter struct {
	After string // the Next of an earlier list
	Limit int

	// PublicOnly leaves out private boards, but for those that Also matches and the context's authorization allows.
	PublicOnly bool
	Also       Patterns
}

// A BoardList is a page of boards, by name. The last page has no Next.
type BoardList struct {
	Boards []*Settings `json:"boards"`
	Next   string      `json:"next,omitzero"`
}

// Boards lists boards.
func (e *Engine) Boards(ctx context.Context, filter BoardFilter) (*BoardList, error) {
	filter.Limit = pageLimit(filter.Limit)
	boards, err := e.host.catalog.List(ctx, filter.After, filter.Limit+1, filter.PublicOnly)
	if err != nil {
		return nil, err
	}
	list := &BoardList{}
	for _, b := range boards {
		list.Boards = append(list.Boards, &b.Newest().Settings)
	}
	if !filter.PublicOnly {
		filter.Also = nil
	}
	if boards, err = e.host.MatchingBoards(ctx, filter.Also, filter.After, filter.Limit+1); err != nil {
		return nil, err
	}
	for _, b := range boards {
		if catalog.Authorize(ctx, b) == nil {
			list.Boards = append(list.Boards, &b.Newest().Settings)
		}
	}
	slices.SortFunc(list.Boards, func(a, b *Settings) int { return strings.Compare(a.Name, b.Name) })
	list.Boards = slices.CompactFunc(list.Boards, func(a, b *Settings) bool { return a.Name == b.Name })
	if len(list.Boards) > filter.Limit {
		list.Boards, list.Next = list.Boards[:filter.Limit], list.Boards[filter.Limit-1].Name
	}
	return list, nil
}
