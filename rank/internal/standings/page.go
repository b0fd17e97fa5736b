package standings

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// A Summary describes the table that a reply was read from.
type Summary struct {
	Total    int       `json:"total"`
	Period   string    `json:"period,omitzero"` // of a sum, the last one summed
	StartsAt time.Time `json:"starts_at,omitzero"`
	EndsAt   time.Time `json:"ends_at,omitzero"` // of a sum, when it next moves on
	Final    bool      `json:"final,omitzero"`
	AsOf     time.Time `json:"as_of,omitzero"`
	Settling bool      `json:"settling,omitzero"`
	Stale    bool      `json:"stale,omitzero"`
}

// An Entry is a row as clients get it.
type Entry struct {
	Rank     int           `json:"rank,omitzero"` // 0 for an unranked player
	Player   string        `json:"player"`
	Score    input.Number  `json:"score"`
	Tiebreak input.Numbers `json:"tiebreak,omitzero"`
	board.Extras
	board.Profile

	// NullRank writes an unranked player's rank as null. It is of no other use.
	NullRank jsontext.Value `json:",embed"`
}

// A Page is the answer to a View.
type Page struct {
	Summary
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitzero"`

	// Features has the fields that a feature adds to its own kind of page.
	Features map[string]any `json:",embed"`

	ReadSet *ReadSet `json:"-"`
}

// Differs reports whether two pages of a view differ in more than the decay of their scores.
func (p *Page) Differs(other *Page) bool {
	return !p.ReadSet.SameRows(other.ReadSet) || p.Total != other.Total || p.Period != other.Period ||
		p.Final != other.Final || p.Settling != other.Settling || p.Stale != other.Stale
}

// A ReadSet says what a page was made from, and so for how long it stays true.
type ReadSet struct {
	Slot      board.Slot       // its Window is never nil
	Positions []store.Position // one for each shard
	Sizes     []int            // of the table in each shard
	Until     time.Time        // when time alone may change the page; zero for never

	names   []string // from DependOn
	table   string
	rows    []ranked
	nextKey string // of the row after the page; no row past it matters, and if it is empty all do
}

// Survives reports whether a batch left the page's rows as they were, judging by its notice and note. It
// takes the table's size in the batch's shard, and returns the size after the batch.
func (b *ReadSet) Survives(notice *store.Notice, note *batch.Note, size int) (newSize int, survives bool) {
	if b.namedIn(note) {
		return 0, false
	}
	if b.Slot.Kind == board.Carried {
		if _, deferred := notice.Sizes[b.Slot.Due().Name]; deferred {
			return 0, false
		}
	}
	if b.Slot.HasOutbox() {
		if _, queued := notice.Sizes[b.Slot.Outbox().Name]; queued {
			return 0, false
		}
	}
	for _, player := range note.Invalidated {
		if slices.ContainsFunc(b.rows, func(row ranked) bool { return row.ID == player }) {
			return 0, false
		}
	}
	newSize, changed := notice.Sizes[b.table]
	if !changed {
		return size, true
	}
	return newSize, b.nextKey != "" && !note.Reaches(b.table, b.nextKey)
}

// SameState reports whether two pages were read from one table, with no write in between.
func (b *ReadSet) SameState(other *ReadSet) bool {
	return b == other || other != nil && b.Slot == other.Slot && slices.Equal(b.Positions, other.Positions)
}

// SameRows reports whether two pages differ in no more than their Summary and
// the decay of their scores.
func (b *ReadSet) SameRows(other *ReadSet) bool { return slices.Equal(b.rows, other.rows) }

const (
	// A page of decayed scores is valid for decayTTL, and one that is settling or stale for unsettledTTL.
	decayTTL     = time.Second
	unsettledTTL = 100 * time.Millisecond
)

// summarise describes a slot, and returns until when that holds.
func summarise(slot board.Slot, now time.Time) (s Summary, until time.Time) {
	if slot.Kind == board.AllTime {
		return s, until
	}
	if slot.Kind == board.Decaying {
		return Summary{AsOf: now.UTC()}, now.Add(decayTTL)
	}
	local := func(unix int64) time.Time { return time.Unix(unix, 0).In(slot.Board.Zone) }
	current := slot.Calendar.At(now.Unix())
	until = local(current.End)
	switch slot.Kind {
	case board.Sliding:
		s.StartsAt = local(slot.Oldest(now))
	case board.Summed:
		s.StartsAt, s.EndsAt = local(slot.PeriodStarts(current.Start, len(slot.Factors))[0]), until
		s.Period = slot.Calendar.Label(slot.Calendar.At(current.Start - 1))
	default:
		period := slot.Calendar.At(slot.Period)
		s.Period, s.StartsAt, s.EndsAt = slot.Calendar.Label(period), local(period.Start), local(period.End)
		if slot.Grace != nil {
			until = sooner(until, slot.FinalAt(slot.Period), now)
		}
	}
	return s, until
}

// sooner returns event if that is still to come and is before until, which may be zero for never.
func sooner(until, event, now time.Time) time.Time {
	if event.After(now) {
		return window.Earliest(until, event)
	}
	return until
}

// page makes a page of the first rows that are within bounds. The row after them, if there is one, shows
// whether there is a next page, and how far down the table a change can affect this one.
func (t *reading) page(rows []ranked, b *bounds, limit int) *Page {
	n := 0
	for n < min(limit, len(rows)) && !b.ends(rows[n]) {
		n++
	}
	page := &Page{Entries: t.entries(rows[:n]), ReadSet: &t.ReadSet}
	page.Summary, t.Until = t.summary()
	if t.rows = rows[:n]; n < len(rows) {
		if t.nextKey = rows[n].Key; n > 0 && !b.ends(rows[n]) {
			page.Next = cursorAt(rows[n-1].Row).encode()
		}
	}
	return page
}

func (t *reading) summary() (Summary, time.Time) {
	s, until := summarise(t.Slot, t.now)
	if s.Total, s.Final = t.size(), t.isFinal(t.Slot); t.board.ClosesAt != nil {
		until = sooner(until, t.board.ClosesAt.Time, t.now)
	}
	if s.Settling, s.Stale = t.settling(), t.stale.Load(); s.Settling || s.Stale {
		until = t.now.Add(unsettledTTL)
	}
	return s, until
}

func (t *reading) entries(rows []ranked) []Entry {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		if t.unranked {
			row.rank = 0
		}
		entries[i] = row.entry(t.Slot, t.now)
	}
	return entries
}
