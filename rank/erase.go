package rank

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// An Eraser deletes a feature's data about a player who is erased from a whole board. The engine
// itself deletes their cells in PerPlayer tables. Each function may be nil, and must be safe to
// repeat. If any reports found, the player counts as having existed.
type Eraser struct {
	// Before deletes, in several commits, whatever is too large for one op.
	Before func(ctx context.Context, b *board.Board, player string) (found bool, err error)

	// With runs inside the erase's last op, so it also sees what was written during the erase. If
	// that is too much for one op, it returns ErrPlayerChanged, and Before is called again.
	With func(*ledger.PlayerTx) (found bool, err error)

	// After is called once the player is gone.
	After func(ctx context.Context, b *board.Board, player string) error
}

// OnErase registers erasers. Call it before the engine is used.
func (h *Host) OnErase(erasers ...Eraser) { h.erasers = append(h.erasers, erasers...) }

// Erase removes all trace of a player from a board or, given a segment, takes
// them out of that one. If it fails, calling it again finishes the work.
// It also keeps the player out of any replace that is running, even if only the replace has them.
func (e *Engine) Erase(ctx context.Context, name, player, segment string) error {
	ctx = context.WithoutCancel(ctx)
	return e.host.WithBoard(ctx, name, func(b *Board) error { return e.host.erase(ctx, b, player, segment) })
}

func (h *Host) erase(ctx context.Context, b *board.Board, player, segment string) error {
	if err := cmp.Or(input.CheckPlayer("player", player), input.CheckID("segment", cmp.Or(segment, "-"))); err != nil {
		return err
	}
	edits, eraseFrom := draftEdits{Left: []string{segment}}, h.eraseFromSegment(segment)
	if segment == "" {
		edits, eraseFrom = draftEdits{Erased: true, Hidden: true, Name: valueEdited, Meta: valueEdited}, h.eraseFromBoard
	}
	w := walk{erases: func(s string) bool { return segment == "" || s == segment }}

	var found, hasTombstone bool
	erase := func(b *board.Board) error {
		return h.moderate(ctx, b.For(store.Erasure), player, edits, func(target *board.Board) error {
			if target.IsDraft() {
				if err := h.Do(ctx, target, &PlayerOp{Player: player, Run: edits.addTo}); err != nil {
					return err
				}
				hasTombstone = true
			}
			had, err := eraseFrom(ctx, target, player, w)
			found = found || had && !target.IsDraft()
			return err
		})
	}
	err := erase(b)
	if hasTombstone && errors.Is(err, store.ErrStale) {
		// The draft may have been swapped in. A caller who tried again would be told that there was no such player.
		return h.WithBoard(ctx, b.Name, erase)
	}
	if err == nil && !found {
		return fault.NoPlayer.New("there is no player %.64q there", player)
	}
	return err
}

// eraseFromSegment returns a walk that also keeps the removal among the player's scores, if they were in the segment.
func (h *Host) eraseFromSegment(segment string) func(context.Context, *board.Board, string, walk) (bool, error) {
	return func(ctx context.Context, b *board.Board, player string, w walk) (bool, error) {
		wasIn := false
		w.begin = func(p *ledger.PlayerTx) error {
			wasIn = wasIn || slices.Contains(p.State.Segments, segment)
			return nil
		}
		w.end = append(w.end, func(p *ledger.PlayerTx) (found bool, err error) {
			if wasIn {
				err = ledger.KeepRemoval(p, segment)
			}
			return false, err
		})
		return h.walk(ctx, b, player, w)
	}
}

func (h *Host) eraseFromBoard(ctx context.Context, b *board.Board, player string, w walk) (found bool, err error) {
	for _, eraser := range h.erasers {
		if eraser.Before != nil {
			w.before = append(w.before, eraser.Before)
		}
		if eraser.With != nil {
			w.end = append(w.end, eraser.With)
		}
	}
	w.end = append(w.end, h.forget)
	found, err = h.walk(ctx, b, player, w)
	for _, eraser := range h.erasers {
		if err == nil && eraser.After != nil {
			err = eraser.After(ctx, b, player)
		}
	}
	return found, err
}

// forget deletes a player's profile, state and cells in every board.PerPlayer table.
func (h *Host) forget(p *ledger.PlayerTx) (found bool, _ error) {
	for _, hook := range h.onForget {
		found = hook(p) || found
	}
	found = p.Put(board.Profiles, p.ID, "") || p.State.Record() != "" || found
	p.State = board.PlayerState{}
	list := store.Query{Op: store.List, Table: store.Table{Name: board.PerPlayerPrefix}, Limit: 10 * tablesAtOnce}
	for tables := range batch.Pages(list, func(queries ...store.Query) ([]store.Answer, error) { return p.AskAll(queries), nil }) {
		for _, table := range tables {
			found = p.Put(board.PerPlayerTable(table.ID), p.ID, "") || found
		}
	}
	return found, nil
}
