package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A step rewrites this many entries, and stores slots of about this many cells.
	rewritesAtOnce = 48
	cellsAtOnce    = 64 * cellsInSlot

	// cellsOfOneScore is the most that an edit touches: a slot and a team in it, before and after,
	// in every window and segment, under old and new rules.
	cellsOfOneScore = (cellsInSlot + CellsOfMember) * 2 * 8 * 9 * 2

	cellsInSlot = 3 // a row, a tally and parts
)

// ErrLogChanged says that a replay is out of date, and must begin again.
var ErrLogChanged = fault.Overloaded.New("the player's scores keep changing; try again")

// A Step is an op that stores part of a Replay. Each slot that it stores is correct from then on.
type Step struct {
	replay   *Replay
	rewrites []rewrite
	slots    []board.Slot
	from, to int64 // the log's version before and after

	first, last bool
}

// Steps returns the ops that store the replay, to be run in order. There is at least
// one, and only one for a change to a single score unless it has many corrections after it.
func (r *Replay) Steps() (steps []*Step) {
	slots, version := r.changedSlots(), r.Log.version
	for positions := range slices.Chunk(slices.Sorted(maps.Keys(r.rewrites)), rewritesAtOnce) {
		step := &Step{replay: r, from: version, to: newVersion()}
		for _, position := range positions {
			step.rewrites = append(step.rewrites, r.rewrites[position])
		}
		steps, version = append(steps, step), step.to
	}
	if cells := r.cellsOf(slots...); len(steps) > 0 && (cells <= cellsAtOnce || len(r.rewrites) == 1 && cells <= cellsOfOneScore) {
		steps[len(steps)-1].slots, slots = slots, nil
	}
	for len(slots) > 0 {
		n := r.slotsInStep(slots)
		steps, slots = append(steps, &Step{replay: r, slots: slots[:n], from: version, to: version}), slots[n:]
	}
	if len(steps) == 0 {
		steps = append(steps, &Step{replay: r, from: version, to: version})
	}
	steps[0].first, steps[len(steps)-1].last = true, true
	return steps
}

// slotsInStep returns how many of the first slots one step stores, which is at least one.
func (r *Replay) slotsInStep(slots []board.Slot) int {
	cells := 0
	for i, slot := range slots {
		if cells += r.cellsOf(slot); cells > cellsAtOnce {
			return max(i, 1)
		}
	}
	return len(slots)
}

// Cells is about how many cells the step puts.
func (s *Step) Cells() int {
	head := min(len(s.rewrites), 1)
	return head + 2*len(s.rewrites) + s.replay.cellsOf(s.slots...)
}

// Run stores the step's part, together with the scores that were posted after the log was read.
// It returns ErrLogChanged if anything else has happened to the log.
func (s *Step) Run(p *PlayerTx) (err error) {
	l := p.log()
	if l.version != s.from && !p.IsBlank() { // on blanks it goes on, so that one read loads every cell
		return ErrLogChanged
	}
	for i := range s.rewrites {
		err = cmp.Or(err, p.rewrite(&l, &s.rewrites[i]))
	}
	if l.version = s.to; len(s.rewrites) > 0 {
		p.saveLog(&l)
	}
	var newer []Entry
	for chunk := ChunkOf(s.replay.Log.end); chunk <= ChunkOf(l.end); chunk++ {
		for e := range l.Entries(chunk, p.chunk(&l, chunk)) {
			if e.position >= s.replay.Log.end {
				newer = append(newer, *e)
			}
		}
	}
	if s.first {
		err = cmp.Or(err, s.replay.checkEditedTeam(p, newer))
	}
	for _, slot := range s.slots {
		err = cmp.Or(err, s.replay.store(p, slot, newer))
	}
	if s.last {
		err = cmp.Or(err, s.replay.finish(p, newer))
	}
	for i := range s.rewrites {
		p.callRewriteHooks(&s.rewrites[i].before, &s.rewrites[i].after)
	}
	if s.first && s.replay.With != nil {
		err = cmp.Or(err, s.replay.With(p))
	}
	return err
}

func (p *PlayerTx) rewrite(l *Log, change *rewrite) error {
	switch {
	case change.after.forgotten:
		p.forget(&change.before)
	case !change.after.Struck:
		p.noteEdit(&change.after)
	}
	p.overwrite(l, &change.after)
	return cmp.Or(l.count(&change.before, -1), l.count(&change.after, +1))
}

// fold returns a slot's fold, with the newer scores added. It is a copy, as the op may run again.
func (r *Replay) fold(p *PlayerTx, slot board.Slot, newer []Entry) *Fold {
	defer p.under(slot.Window)()
	f := NewFold(p, slot)
	if f.changedTeams = r.teams[slot]; r.folds[slot] != nil {
		f.foldState = r.folds[slot].clone()
	}
	for i := range newer {
		f.Add(new(newer[i].Points(slot.Board)), newer[i].At)
	}
	return f
}

// store stores a slot's fold.
func (r *Replay) store(p *PlayerTx, slot board.Slot, newer []Entry) error {
	if p.isFinal(slot) {
		if whole := slot.In(""); !slices.Contains(r.Final, whole) {
			r.Final = append(r.Final, whole)
		}
		return nil
	}
	defer p.under(slot.Window)()
	if r.folds[slot] != nil && slot.Segment != "" && p.addSegment(slot.Segment) {
		SaveState(p)
	}
	f := r.fold(p, slot, newer)
	if slot.Kind == board.Carried && slot.Period < slot.Oldest(p.Now) {
		r.storeDropped(f)
		return nil
	}
	if r.edits {
		return f.Store()
	}
	// Only an edit can be refused. A strike or a change of rules holds a total at the end of the range, as a carry does.
	if f.clamp(); f.Store() != nil {
		f.Clear()
		return f.Store()
	}
	return nil
}

// storeDropped stores a period of a carried window that is no longer kept, but whose points are still carried.
func (r *Replay) storeDropped(f *Fold) {
	p, slot := f.p, f.slot
	p.scheduleFor(slot.Window, p.Now)
	watermarks, started := p.watermarks(slot.Window)
	if !started || slot.Period > watermarks.Frozen {
		p.touchPeriod(slot)
		_ = f.store() // it holds the rows within range
	} else if slot.Period = watermarks.Frozen; !p.isFinal(slot) { // the oldest period that has a table
		p.touchPeriod(slot)
		p.setRow(slot, p.derivedKey(r.carriedRow(slot)))
		p.carryForward(slot)
	}
}

// finish updates the player's segments, and takes them out of an import that was struck.
func (r *Replay) finish(p *PlayerTx, newer []Entry) (err error) {
	if r.importID != "" {
		if last := p.Get(ImportIndex(r.importID), p.ID); last != "" && store.KeyInt(last) < int64(r.plannedEnd) {
			p.Put(ImportIndex(r.importID), p.ID, "")
		}
	}
	// A final period keeps its rows, so the player must stay in their segments for an erase to find them.
	hasFinal := slices.ContainsFunc(r.board.Windows, func(w *board.Window) bool { return w.Grace != nil || r.board.FinalBefore[w.ID] > 0 })
	for _, change := range r.rewrites {
		for _, segment := range change.before.Segments {
			if !hasFinal && !r.inSegment[segment] && !slices.ContainsFunc(newer, func(e Entry) bool { return slices.Contains(e.Segments, segment) }) {
				p.State.Segments = slices.DeleteFunc(p.State.Segments, func(s string) bool { return s == segment })
				SaveState(p)
			}
		}
		if !change.after.Struck {
			err = cmp.Or(err, p.joinSegments(change.after.Segments, change.after.At))
		}
	}
	return err
}
