package rank

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// MaxBoards is the most boards that one call about a player covers.
const MaxBoards = 1000

// boardsAtOnce is how many boards one call works on at a time. Their commits then share the store's syncs.
const boardsAtOnce = 64

// eachAtOnce calls do with every number below count. At most atOnce calls run at a time.
func eachAtOnce(count, atOnce int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range count {
		work := func() error { do(i); return nil }
		if i < count-1 {
			group.Go(work)
		} else {
			_ = work() // so one board needs no goroutine
		}
	}
	_ = group.Wait() // work returns no error
}

// A Selection chooses the boards of a call about a player. Boards that the context's authorization refuses are passed over.
type Selection struct {
	Boards Patterns
	Public Patterns // chooses more boards, but only public ones
	After  string   // the Next of an earlier page

	// BeforeChange, if set, is called just before a call tries to change a board, and may be called for several at once.
	// Its error leaves that board alone. Otherwise the function that it returns is told the outcome.
	BeforeChange func(board string) (after func(changed bool, err error), _ error)
}

// change makes a change to one board, between the calls that BeforeChange asks for. Do returns nil if it had nothing to do.
func change[T interface{ changed() bool }](s Selection, name string, do func() (*T, error)) (*T, error) {
	if s.BeforeChange == nil {
		return do()
	}
	after, err := s.BeforeChange(name)
	if err != nil {
		return nil, err
	}
	item, err := do()
	after(item != nil && (*item).changed(), err)
	return item, err
}

// A BoardPage has an item for some of the selected boards, in order of name. It may be empty and still have a Next.
type BoardPage[T any] struct {
	Boards []T    `json:"boards"`
	Next   string `json:"next,omitzero"`

	// Failed is set only if the call also returns an error. Boards then has those that succeeded.
	Failed []BoardFailure `json:"failed,omitempty"`
}

// A BoardFailure is the error of one board. A change there may be partly made, and repeating the call completes it.
type BoardFailure struct {
	Board string `json:"board"`
	Error *Error `json:"error"`
}

// selectBoards returns the names of a page of boards, and the cursor of the next page.
func (h *Host) selectBoards(ctx context.Context, s Selection) (names []string, next string, _ error) {
	boards, badBoards := h.matchingBoards(ctx, s.Boards, s.After, MaxBoards+1, false)
	public, badPublic := h.matchingBoards(ctx, s.Public, s.After, MaxBoards+1, true)
	for _, b := range slices.Concat(boards, public) {
		names = append(names, b.Name)
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > MaxBoards {
		names, next = names[:MaxBoards], names[MaxBoards-1]
	}
	return names, next, cmp.Or(badBoards, badPublic)
}

// A boardVisit is what a call does on each board.
type boardVisit[T any] struct {
	do     func(name string) (*T, error) // returns nil to leave the board out
	atOnce int
	isFull func() bool // if set, it ends the page early
}

// across makes a visit to each selected board. One that fails does not stop the others.
func across[T any](ctx context.Context, h *Host, s Selection, player string, visit boardVisit[T]) (*BoardPage[T], error) {
	if err := CheckPlayer("player", player); err != nil {
		return nil, err
	}
	names, next, err := h.selectBoards(ctx, s)
	if err != nil {
		return nil, err
	}
	items, failures, skipped := make([]*T, len(names)), make([]error, len(names)), make([]bool, len(names))
	eachAtOnce(len(names), visit.atOnce, func(i int) {
		if skipped[i] = i > 0 && visit.isFull != nil && visit.isFull(); skipped[i] {
			return
		}
		if failures[i] = ctx.Err(); failures[i] == nil {
			items[i], failures[i] = visit.do(names[i])
		}
	})
	if end := slices.Index(skipped, true); end > 0 {
		names, next = names[:end], names[end-1]
	}
	page := &BoardPage[T]{Next: next}
	for i, name := range names {
		switch err := failures[i]; {
		case HasCode(err, CodeNoBoard, CodeUnauthorized, CodeForbidden):
		case err != nil:
			page.Failed = append(page.Failed, BoardFailure{name, ErrorOf(err)})
		case items[i] != nil:
			page.Boards = append(page.Boards, *items[i])
		}
	}
	if page.Failed == nil {
		return page, nil
	}
	first := page.Failed[0]
	page.Next = ""
	return page, first.Error.Code.New("the call failed on %d of %d boards, and is safe to send again. On board %q: %s",
		len(page.Failed), len(names), first.Board, first.Error.Message).After(first.Error.Wait).Because(first.Error.Unwrap())
}
