package board

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A Precondition refuses a change of settings if the board has any table that starts with one of the prefixes.
type Precondition struct {
	Prefixes []string
	Refusal  error

	// If applies is set, it must also be true of the first table of each prefix, followed by the answers to more.
	applies func([]store.Answer) bool
	more    []store.Query
}

// Queries returns the queries, for one shard, whose answers Check takes.
func (c Precondition) Queries() (queries []store.Query) {
	for _, prefix := range c.Prefixes {
		queries = append(queries, store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: 1})
	}
	return append(queries, c.more...)
}

// Check returns the refusal if it applies, from the answers to Queries.
func (c Precondition) Check(answers []store.Answer) error {
	if slices.ContainsFunc(answers, func(a store.Answer) bool { return len(a.Rows) > 0 }) && (c.applies == nil || c.applies(answers)) {
		return c.Refusal
	}
	return nil
}

// RefusePlayers returns the precondition that a board stores nothing about any player, other than rows. A kept score counts.
func RefusePlayers(refusal error) Precondition {
	return Precondition{Prefixes: playerPrefixes, Refusal: refusal}
}

// Create returns the first revision of a board.
func Create(settings Settings) (*Board, error) {
	return New(Record{Settings: settings, ID: NewID(), Generation: NewID(), Rev: 1, WindowIDs: windowIDs(1, settings.Windows)})
}

// windowIDs gives each window a new id, made of the revision and the window's index.
func windowIDs(rev uint64, specs []WindowSpec) map[string]string {
	ids := map[string]string{}
	for i, spec := range specs {
		ids[spec.Name] = fmt.Sprintf("%x.%d", rev, i)
	}
	return ids
}

// AsOf returns the board without the windows that were added after a revision. Those windows
// never counted a score that was posted under that revision, unless the board keeps every score.
func (b *Board) AsOf(rev uint64) *Board {
	then := *b
	then.Windows = slices.DeleteFunc(slices.Clone(b.Windows), func(w *Window) bool {
		first, _, _ := strings.Cut(w.ID, ".")
		added, _ := strconv.ParseUint(first, 16, 64) // written by windowIDs
		return added > rev
	})
	return &then
}

// Revise returns the board's next revision, made from an edited copy of its record. The caller
// must check the preconditions, which keep the change from corrupting or losing scores.
func (b *Board) Revise(record Record, now time.Time) (*Board, []Precondition, error) {
	record.Rev, record.WindowIDs = b.Rev+1, windowIDs(b.Rev+1, record.Windows)
	draft, err := New(record)
	if err = cmp.Or(err, b.checkStillOpen(&record)); err != nil {
		return nil, nil, err
	}

	var conditions []Precondition
	rule := b.changedRule(&record.Settings)
	if rule != "" {
		conditions = append(conditions, b.RefuseRuleChange(rule))
	}
	if record.KeepsAll() && !b.KeepsAll() {
		conditions = append(conditions, Precondition{
			Prefixes: []string{LogPrefix, Logs.Name},
			Refusal:  fault.Overloaded.New("the scores that the board used to keep are still being deleted; try again"),
		})
	}
	if b.Shards != record.Shards {
		record.Generation = NewID()
		conditions = append(conditions, RefusePlayers(fault.HasScores.New("shards cannot change on a board with players")))
	}
	for _, old := range b.Windows {
		switch next, _ := draft.Window(old.Name); {
		case next == nil:
			conditions = append(conditions, b.refuseIfScored([]*Window{old},
				"windows leaves out %q, which has scores; list it, or DELETE …/windows/%[1]s first", old.Name))
		case !old.sameRule(next):
			conditions = append(conditions, b.refuseIfScored(b.Windows,
				"the rule of window %q cannot change on a board with scores; add a window of another name", old.Name))
		case rule == "":
			record.WindowIDs[old.Name] = old.ID
		}
	}
	if record.Generation != b.Generation {
		record.Announcement, record.Drafts = nil, nil // both belong to the old standings
	}
	next, err := b.followedBy(record, now)
	return next, conditions, err
}

// followedBy compiles the record of the board's next revision, in which final periods stay final.
func (b *Board) followedBy(record Record, now time.Time) (*Board, error) {
	draft, err := New(record)
	if err != nil {
		return nil, err
	}
	record.FinalBefore = b.keepFinal(draft, now)
	return New(record)
}

// RefuseRuleChange returns the precondition for changing a rule that stored rows depend on.
func (b *Board) RefuseRuleChange(rule string) Precondition {
	return b.refuseIfScored(b.Windows, `%s cannot change on a board with scores, unless it has kept them all with "history":"all"; reset the board first, or make another`, rule)
}

func (b *Board) refuseIfScored(windows []*Window, format, name string) Precondition {
	condition := Precondition{Refusal: fault.HasScores.New(format, name)}
	for _, w := range windows {
		condition.Prefixes = slices.Concat(condition.Prefixes, w.RowPrefixes(), w.TallyPrefixes())
	}
	return condition
}

// sameRule reports whether two windows count scores alike, even if their specs are spelled differently.
func (w *Window) sameRule(other *Window) bool {
	if w.Kind != other.Kind || w.Kind == Summed && !w.Source.sameRule(other.Source) {
		return false
	}
	return w.every == other.every && w.CarryFactor == other.CarryFactor && w.Steps == other.Steps &&
		w.DecayRate == other.DecayRate && w.Sum == other.Sum && slices.Equal(w.Factors, other.Factors)
}
