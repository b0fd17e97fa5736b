package rank

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxBoards is the most boards that one call about a player covers.
const MaxBoards = 1000

// An export reads few boards at once, and ends its page once it has this many bytes, as each board may have 100,000 scores.
const (
	exportsAtOnce  = 8
	maxExportBytes = 16 << 20
)

// A Selection chooses the boards of a call about a player. Boards that the context's authorization refuses are passed over.
type Selection struct {
	Boards Patterns
	Public Patterns // chooses more boards, but only public ones
	After  string   // the Next of an earlier page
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

// A BoardStanding is where a player stands on one board.
type BoardStanding struct {
	Board string `json:"board"`
	Standing
}

// PlayerAcross reads where a player stands on each selected board that has the table, and a visible row for them in it.
func (e *Engine) PlayerAcross(ctx context.Context, s Selection, table Table, player string) (*BoardPage[BoardStanding], error) {
	return across(ctx, e.host, s, player, boardVisit[BoardStanding]{atOnce: boardsAtOnce, do: func(name string) (*BoardStanding, error) {
		standing, err := e.Player(ctx, name, table, player, NoNeighbours)
		if err != nil {
			return nil, unless(err, CodeNoPlayer, CodeNoWindow)
		}
		return &BoardStanding{name, *standing}, nil
	}})
}

// unless returns nil for an error that has one of the codes.
func unless(err error, codes ...Code) error {
	if HasCode(err, codes...) {
		return nil
	}
	return err
}

// A BoardPlayer is a player as a patch left them on one board.
type BoardPlayer struct {
	Board string `json:"board"`
	PlayerInfo
}

// PatchAcross is Patch on each selected board that knows the player. The patch can have no Features, which some boards might refuse.
func (e *Engine) PatchAcross(ctx context.Context, s Selection, player string, patch Patch) (*BoardPage[BoardPlayer], error) {
	for field := range patch.Features {
		return nil, CodeInvalid.New("across boards the fields are name, meta and hidden, and not %.100q", field)
	}
	if err := patch.check(); err != nil {
		return nil, err
	}
	return across(ctx, e.host, s, player, boardVisit[BoardPlayer]{atOnce: boardsAtOnce, do: func(name string) (*BoardPlayer, error) {
		known, err := WithBoard(ctx, e.host, name, func(b *Board) (bool, error) { return e.host.knows(ctx, b, player) })
		if err != nil || !known {
			return nil, err
		}
		info, err := e.Patch(ctx, name, player, patch)
		if err != nil {
			return nil, unless(err, CodeBlocked)
		}
		return &BoardPlayer{name, *info}, nil
	}})
}

// A BoardChange says what an erase or an unblock did on one board.
type BoardChange struct {
	Board     string `json:"board"`
	Erased    bool   `json:"erased,omitzero"`
	Blocked   bool   `json:"blocked,omitzero"`
	Unblocked bool   `json:"unblocked,omitzero"`
}

// EraseAcross is Erase on each selected board. With block it first calls Block on each, whether or not the board knows the player.
func (e *Engine) EraseAcross(ctx context.Context, s Selection, player string, block bool) (*BoardPage[BoardChange], error) {
	return across(ctx, e.host, s, player, boardVisit[BoardChange]{atOnce: boardsAtOnce, do: func(name string) (*BoardChange, error) {
		if block {
			if err := e.Block(ctx, name, player); err != nil {
				return nil, err
			}
		}
		err := e.Erase(ctx, name, player, "")
		if failure := unless(err, CodeNoPlayer); failure != nil || err != nil && !block {
			return nil, failure
		}
		return &BoardChange{Board: name, Erased: err == nil, Blocked: block}, nil
	}})
}

// UnblockAcross is Unblock on each selected board. It lists those that had a block.
func (e *Engine) UnblockAcross(ctx context.Context, s Selection, player string) (*BoardPage[BoardChange], error) {
	return across(ctx, e.host, s, player, boardVisit[BoardChange]{atOnce: boardsAtOnce, do: func(name string) (*BoardChange, error) {
		if wasBlocked, err := e.Unblock(ctx, name, player); !wasBlocked || err != nil {
			return nil, err
		}
		return &BoardChange{Board: name, Unblocked: true}, nil
	}})
}

// ExportAcross returns, as JSON, the PlayerExport of each selected board that has one. A large page covers fewer than MaxBoards.
func (e *Engine) ExportAcross(ctx context.Context, s Selection, player string) (*BoardPage[jsontext.Value], error) {
	var size atomic.Int64
	isFull := func() bool { return size.Load() >= maxExportBytes }
	return across(ctx, e.host, s, player, boardVisit[jsontext.Value]{atOnce: exportsAtOnce, isFull: isFull, do: func(name string) (*jsontext.Value, error) {
		export, err := e.ExportPlayer(ctx, name, player)
		if export == nil || err != nil {
			return nil, err
		}
		text, err := json.Marshal(export, json.Deterministic(true))
		size.Add(int64(len(text)))
		return new(jsontext.Value(text)), err
	}})
}
