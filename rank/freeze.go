package rank

import (
	"errors"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// A Freeze keeps the whole board's rows in final periods as they are, until a feature's task has read them.
// A hide, an erase or a correction that would change one hurries the task, and is refused if that takes too long.
type Freeze struct {
	// From returns the Unix second from which a window's final periods are frozen in the op's shard.
	From func(*PlayerTx, *Window) int64

	Task    string // the kind of task that raises From; its key is the window's ID
	Refusal func(Slot) *Error
}

// Freeze registers a freeze. Call it before the engine is used.
func (h *Host) Freeze(f Freeze) { h.freezes = append(h.freezes, f) }

// recentPeriods is how many final periods are checked before a walk changes anything.
// If an older one is frozen, the walk stops there, and a later call finishes it.
const recentPeriods = 32

// A frozenError is a Freeze's refusal, with the task that ends it.
type frozenError struct {
	error
	window *Window
	task   string
}

func (e *frozenError) Unwrap() error { return e.error }

// A rowTest reports whether an op is about to change the player's row in a slot.
type rowTest func(*PlayerTx, Slot) bool

// changes is the rowTest of a walk, which erases a row or moves one that is in the wrong table.
func (w *walk) changes(p *PlayerTx, slot Slot) bool {
	return w.erasesSegment("") && hasRow(p, slot) || p.Get(slot.Rows(!p.State.Hidden), p.ID) != ""
}

func hasRow(p *PlayerTx, slot Slot) bool { return p.Row(slot) != "" }

// checkFrozen refuses a change to a frozen slot. A carry passes a change on, so there it also refuses one to an earlier slot.
func (h *Host) checkFrozen(p *PlayerTx, slot Slot, changes rowTest) error {
	final := p.FinalBefore(slot.Window)
	if slot.Segment != "" || slot.IsFilling || slot.Period >= final {
		return nil
	}
	for _, f := range h.freezes {
		frozen := slot
		if from := f.From(p, slot.Window); slot.Period < from {
			if slot.Kind != Carried || from >= final {
				continue
			}
			frozen = Slot{Window: slot.Window, Period: final}.Previous()
		}
		if changes(p, slot) || slot.Kind == Carried && slot.Next().Period < final && changes(p, slot.Next()) {
			return &frozenError{f.Refusal(frozen), slot.Window, f.Task}
		}
	}
	return nil
}

// checkRecent is checkFrozen for the newest final periods of every window.
func (h *Host) checkRecent(p *PlayerTx, changes rowTest) (err error) {
	for _, w := range p.Board.Windows {
		switch final := p.FinalBefore(w); {
		case err != nil || final == 0:
		case final == board.Forever:
			err = h.checkFrozen(p, Slot{Window: w}, changes)
		default:
			slot := Slot{Window: w, Period: final}
			for i := 0; err == nil && i < recentPeriods && !p.IsBlank(); i++ {
				slot = slot.Previous()
				err = h.checkFrozen(p, slot, changes)
			}
		}
	}
	return err
}

// whenThawed calls do, and again each time that it has waited for the task of a freeze that refused it.
func (h *Host) whenThawed(do func() error) error {
	err := do()
	for range walkTries {
		frozen, ok := errors.AsType[*frozenError](err)
		if !ok || !h.Hurry(frozen.window.Board, frozen.task, frozen.window.ID)() {
			break
		}
		err = do()
	}
	return err
}
