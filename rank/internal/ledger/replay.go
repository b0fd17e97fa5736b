package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// A Replay computes some of a player's rows again from their log, with a Fold for each slot.
// It works in memory and outside any op, so a long log holds up no other write.
//
// First say what to compute, with Strike, Edit, Reprice or Refill. Then pass every entry to Take, oldest first.
// Then run the Steps, which store the result.
type Replay struct {
	Log Log

	// Final has the slots that a strike or an edit would have changed, had their periods not been final.
	Final []board.Slot

	// With, unless nil, runs at the end of the first step, and may refuse the replay.
	With func(*PlayerTx) error

	board *board.Board
	now   time.Time

	plannedEnd int // the end of the log when the replay began
	next       int // the position after the last entry taken

	rewrites map[int]rewrite // by position
	refill   []*board.Window // every slot of these is computed
	segments []string        // and every slot of these
	wanted   map[board.Slot]bool
	changed  map[board.Slot]bool // the slots to store

	// teams has, for a slot in changed, the only teams whose members' rows can change. It is nil if any can.
	teams map[board.Slot]map[string]bool

	edited *Entry // as Edit leaves it

	folds     map[board.Slot]*Fold
	inSegment map[string]bool
	importID  string
	edits     bool
}

// A rewrite is a change to one entry.
type rewrite struct{ before, after Entry }

// NewReplay begins a replay of a log that has just been read.
func NewReplay(b *board.Board, log Log, now time.Time) *Replay {
	return &Replay{
		Log: log, board: b, now: now, plannedEnd: log.end, rewrites: map[int]rewrite{},
		wanted: map[board.Slot]bool{}, changed: map[board.Slot]bool{}, folds: map[board.Slot]*Fold{}, inSegment: map[string]bool{},
	}
}

// Refill has the replay compute every slot of some windows.
func (r *Replay) Refill(windows []*board.Window) { r.refill = windows }

// Strike has the replay strike an entry. It computes the entry's slots even if it is already struck, which finishes a strike that failed.
func (r *Replay) Strike(e *Entry) {
	after := *e
	after.Struck = true
	r.rewrite(e, after)
}

// StrikeImported is Strike if the entry came with an import, and reports whether it did and still counted.
// It also frees the score's id, and keeps only the date and segments, which tell its slots.
func (r *Replay) StrikeImported(e *Entry, importID string) bool {
	if r.importID = importID; e.Import != importID {
		return false
	}
	r.rewrite(e, Entry{Received: e.Received, At: e.At, By: e.By, Segments: e.Segments, Import: e.Import, Struck: true, forgotten: true})
	return !e.Struck
}

// Edit has the replay put a score in place of an entry. The entry keeps its id, its origin, and its At and Team unless the score has them.
func (r *Replay) Edit(e *Entry, score *Points) {
	after := EntryOf(score, r.board)
	after.ID, after.Received, after.By, after.Key, after.Import, after.Fields = e.ID, e.Received, e.By, e.Key, e.Import, e.Fields
	after.Team = cmp.Or(after.Team, e.Team)
	if after.Start, after.Edited = e.Start, true; !after.Dated {
		after.At, after.Dated = e.At, e.Dated
	}
	r.edits, r.edited = true, &after
	r.rewrite(e, after)
	r.want(&after)
}

// Reprice has the replay give an entry the amounts of a score. Unlike Edit, it leaves the rest, and does not mark the entry as edited.
func (r *Replay) Reprice(e *Entry, score *Points) {
	after, priced := *e, EntryOf(score, r.board)
	after.Score, after.Tiebreak, r.edits = priced.Score, priced.Tiebreak, true
	r.rewrite(e, after)
}

// CatchUp takes a newer head of the log, and returns the part that has entries still to be passed to Take.
// That is empty after any change but new scores, which makes the steps fail.
func (r *Replay) CatchUp(newer Log) (rest Log) {
	if newer.version != r.Log.version {
		return rest
	}
	rest = newer
	rest.first, r.Log = ChunkOf(r.Log.end), newer
	return rest
}

func (r *Replay) rewrite(before *Entry, after Entry) {
	after.Player, after.position = before.Player, before.position
	r.rewrites[before.position] = rewrite{*before, after}
	r.want(before)
}

// want has the replay compute the slots that an entry affects.
func (r *Replay) want(e *Entry) {
	if e.Leaves != "" {
		r.segments = append(r.segments, e.Leaves)
	}
	for _, w := range r.board.AllWindows() {
		for _, slot := range e.slotsIn(w, nil) {
			r.wantTeam(slot, e)
			r.wanted[chainOf(slot)], r.changed[slot] = true, true
		}
	}
}

// slotsIn appends the slots of a window that a score counts in, or that a correction sets.
func (e *Entry) slotsIn(w *board.Window, slots []board.Slot) []board.Slot {
	switch {
	case w.Kind == board.Summed || e.Leaves != "": // a sum is updated with its source
	case e.Corrects == nil:
		slots = append(slots, w.Current(e.At))
		for _, segment := range e.Segments {
			slots = append(slots, slots[len(slots)-1].In(segment))
		}
	default:
		// After a change of time zone, the label may be that of a period that had not begun, or was no longer kept.
		slot, ok := e.Corrects.in(w)
		if ok && (w.Kind != board.Carried || w.Oldest(e.At) <= slot.Period && slot.Period <= e.At.Add(maxClockSkew).Unix()) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// chainOf stands for all the slots that must be replayed together: in a carried window, every period of a segment.
func chainOf(slot board.Slot) board.Slot {
	if slot.Kind == board.Carried {
		slot.Period = 0
	}
	return slot
}

// Take takes the log's next entry, and passes over one that it already has.
func (r *Replay) Take(e *Entry) {
	if e.position < r.next {
		return
	}
	r.next = e.position + 1
	if change, ok := r.rewrites[e.position]; ok {
		e = new(change.after)
	}
	if e.Struck {
		return
	}
	if e.Leaves != "" {
		delete(r.inSegment, e.Leaves)
		maps.DeleteFunc(r.folds, func(slot board.Slot, _ *Fold) bool { return slot.Segment == e.Leaves })
		return
	}
	for _, segment := range e.Segments {
		r.inSegment[segment] = true
	}
	windows := r.refill
	if windows == nil {
		windows = r.board.AllWindows()
	}
	var buffer [4]board.Slot
	for _, w := range windows {
		for _, slot := range e.slotsIn(w, buffer[:0]) {
			r.takeIn(slot, e)
		}
	}
}

func (r *Replay) takeIn(slot board.Slot, e *Entry) {
	whole := r.refill != nil || slices.Contains(r.segments, slot.Segment)
	if !whole && !r.wanted[chainOf(slot)] || r.hasExpired(slot, e) {
		return
	}
	f := r.folds[slot]
	if f == nil {
		f = NewFold(&PlayerTx{Board: slot.Board}, slot) // its steps need only the rules
		if r.folds[slot] = f; whole {
			r.changed[slot] = true
			delete(r.teams, slot)
		}
	}
	if e.IsScore() {
		f.Add(new(e.Points(slot.Board)), e.At)
		return
	}
	delete(r.teams, slot) // a correction is shared among teams by what each has
	c := e.correction(slot.Board)
	if slot.Kind == board.Carried { // what it corrects includes the carry, which may be what is changing
		before, _ := r.carriedRow(slot.Previous())
		c.Carry, r.changed[slot] = slot.CarryFactor.Of(before.Score), true
	}
	f.Correct(&c)
}

// hasExpired reports whether an entry is too old to have any effect on a slot's window.
func (r *Replay) hasExpired(slot board.Slot, e *Entry) bool {
	switch slot.Kind {
	case board.Fixed:
		return slot.Period < slot.Oldest(r.now)
	case board.Carried: // a dropped period still carries, unless the score came after it was dropped
		return e.Dated && slot.Period < slot.Oldest(r.now) && slot.Period < slot.Oldest(e.Received)
	case board.Sliding: // a correction keeps something of the scores that it replaces
		return r.Log.corrected == 0 && e.At.Unix() < slot.Oldest(r.now)
	}
	return false
}

// carriedRow returns the row that the entries so far give in a slot of a carried window.
func (r *Replay) carriedRow(slot board.Slot) (t board.Aggregate, has bool) {
	var periods []int64
	for other := range r.folds {
		if chainOf(other) == chainOf(slot) && other.Period <= slot.Period {
			periods = append(periods, other.Period)
		}
	}
	slices.Sort(periods)
	for at := slot; has || len(periods) > 0; at = at.Next() {
		if !has { // nothing is carried through the periods before the next score
			at.Period = periods[0]
		}
		var own string
		if f := r.folds[at]; f != nil {
			if periods = periods[1:]; f.has {
				own = slot.Board.Key(f.total)
			}
		}
		if t, has = withCarry(at, t, own); at.Period == slot.Period {
			return t, has
		}
	}
	return board.Aggregate{}, false
}

// changedSlots returns the slots to store, with each window's periods in order.
func (r *Replay) changedSlots() []board.Slot {
	return slices.SortedFunc(maps.Keys(r.changed), func(s, t board.Slot) int {
		return cmp.Or(cmp.Compare(s.Name, t.Name), cmp.Compare(s.Period, t.Period), cmp.Compare(s.Segment, t.Segment), cmp.Compare(s.ID, t.ID))
	})
}
