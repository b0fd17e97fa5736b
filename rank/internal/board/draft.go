package board

import (
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A DraftRecord describes a set of shards that a replace fills, and that then becomes the board's
// standings. A draft shares the board's settings and revision, so a change of settings makes both stale.
type DraftRecord struct {
	Generation string `json:"data"`
	Deadline   int64  `json:"deadline"` // in Unix seconds; an unfinished draft is then discarded
	Edits      string `json:"edits"`    // names a table that expires at the deadline
}

// NewDraft returns a draft with a new Generation.
func NewDraft(deadline time.Time) DraftRecord {
	return DraftRecord{Generation: NewID(), Deadline: deadline.Unix(), Edits: Expiring(deadline)}
}

func (b *Board) compileDrafts() error {
	for _, d := range b.Drafts {
		record := b.Record
		// Final periods start empty too, so the file must be able to fill them.
		record.Generation, record.Drafts, record.FinalBefore, record.Windows = d.Generation, nil, nil, withoutGrace(record.Windows)
		if b.Pending != nil {
			record.Pending = new(*b.Pending)
			record.Pending.Settings.Windows = withoutGrace(b.Pending.Settings.Windows)
		}
		draft, err := New(record)
		if err != nil {
			return err
		}
		draft.Replaces, draft.Edits = b.Generation, store.Table{Name: d.Edits}
		b.drafts = append(b.drafts, draft)
	}
	return nil
}

func withoutGrace(specs []WindowSpec) []WindowSpec {
	specs = slices.Clone(specs)
	for i := range specs {
		specs[i].Grace = nil
	}
	return specs
}

// IsDraft reports whether b is a draft of a board rather than the board itself.
func (b *Board) IsDraft() bool { return b.Replaces != "" }

// WithDrafts returns each of the board's drafts as a board, and last the board itself.
// A nil board has none.
func (b *Board) WithDrafts() []*Board {
	if b == nil {
		return nil
	}
	all := make([]*Board, 0, len(b.drafts)+1)
	for _, draft := range b.drafts {
		all = append(all, draft.For(b.purpose))
	}
	return append(all, b)
}

// FindGeneration returns the board or the draft that has the given Generation, or nil.
func (b *Board) FindGeneration(generation string) *Board {
	for _, candidate := range b.WithDrafts() {
		if candidate.Generation == generation {
			return candidate
		}
	}
	return nil
}
