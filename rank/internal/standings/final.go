package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A progress is how far the tasks of a window had got in one shard, when its rows were first read.
type progress struct {
	answers []store.Answer // to the window's ProgressQueries
	seal    board.Seal
}

// progressOf takes the answers to a window's ProgressQueries and then, if it has seals, to a Get of the seal.
func progressOf(slot board.Slot, answers []store.Answer) progress {
	if !slot.HasSeal() {
		return progress{answers: answers}
	}
	last := len(answers) - 1
	return progress{answers[:last], board.ParseSeal(answers[last].Value)}
}

// isFinal reports whether every shard had sealed a period of the window, and had no work left in it.
func (t *reading) isFinal(slot board.Slot) bool {
	return slot.CanBeFinal() && t.progress != nil && !slices.ContainsFunc(t.progress, func(p progress) bool {
		return p.seal.Before <= slot.Period || !slot.Settled(p.answers, t.now)
	})
}

// awaitSeals makes the reply say "settling" if any period of the window should have been sealed by now.
func (t *reading) awaitSeals() {
	for shard, p := range t.progress {
		t.unsettled[shard] = t.unsettled[shard] || p.seal.Before < t.Slot.SealAt(t.now).Before
	}
}
