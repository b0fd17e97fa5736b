package rank

import (
	"context"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An export reads few boards at once, and ends its page once it has this many bytes, as each board may have 100,000 scores.
const (
	exportsAtOnce  = 8
	maxExportBytes = 16 << 20
)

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

func (p BoardPlayer) changed() bool { return !p.Unchanged }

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
		return change(s, name, func() (*BoardPlayer, error) {
			info, err := e.Patch(ctx, name, player, patch)
			if err != nil {
				return nil, unless(err, CodeBlocked)
			}
			return &BoardPlayer{name, *info}, nil
		})
	}})
}

// A BoardChange says what an erase or an unblock did on one board.
type BoardChange struct {
	Board     string `json:"board"`
	Erased    bool   `json:"erased,omitzero"`
	Blocked   bool   `json:"blocked,omitzero"`
	Unblocked bool   `json:"unblocked,omitzero"`
}

func (c BoardChange) changed() bool { return c.Erased || c.Blocked || c.Unblocked }

// EraseAcross is Erase on each selected board. With block it first calls Block on each, whether or not the board knows the player.
func (e *Engine) EraseAcross(ctx context.Context, s Selection, player string, block bool) (*BoardPage[BoardChange], error) {
	return across(ctx, e.host, s, player, boardVisit[BoardChange]{atOnce: boardsAtOnce, do: func(name string) (*BoardChange, error) {
		return change(s, name, func() (*BoardChange, error) { return e.blockAndErase(ctx, name, player, block) })
	}})
}

func (e *Engine) blockAndErase(ctx context.Context, name, player string, block bool) (*BoardChange, error) {
	if block {
		if err := e.Block(ctx, name, player); err != nil {
			return nil, err
		}
	}
	switch err := e.Erase(ctx, name, player, ""); {
	case err == nil:
		return &BoardChange{Board: name, Erased: true, Blocked: block}, nil
	case block && HasCode(err, CodeNoPlayer):
		return &BoardChange{Board: name, Blocked: true}, nil
	default:
		return nil, unless(err, CodeNoPlayer)
	}
}

// UnblockAcross is Unblock on each selected board. It lists those that had a block.
func (e *Engine) UnblockAcross(ctx context.Context, s Selection, player string) (*BoardPage[BoardChange], error) {
	return across(ctx, e.host, s, player, boardVisit[BoardChange]{atOnce: boardsAtOnce, do: func(name string) (*BoardChange, error) {
		return change(s, name, func() (*BoardChange, error) {
			if wasBlocked, err := e.Unblock(ctx, name, player); !wasBlocked || err != nil {
				return nil, err
			}
			return &BoardChange{Board: name, Unblocked: true}, nil
		})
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
