package board

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/store"
)

// A Profile is a player's display name and metadata.
type Profile struct {
	Name string         `json:"name,omitzero"`
	Meta jsontext.Value `json:"meta,omitzero"`
}

// ParseProfile reads a record of Profiles.
func ParseProfile(record string) Profile {
	name, meta, hasMeta := strings.Cut(record, "\x00")
	if !hasMeta {
		return Profile{Name: name}
	}
	return Profile{name, jsontext.Value(meta)}
}

// Record is the inverse of ParseProfile.
func (p Profile) Record() string {
	if len(p.Meta) <= len("{}") {
		return p.Name
	}
	return p.Name + "\x00" + string(p.Meta)
}

// A PlayerState says in which tables a player's rows are, and what moderators have decided about the player.
type PlayerState struct {
	Hidden   bool
	Segments []string // sorted

	// A moderator has set the name or the meta, so no other write may change it.
	NameLocked, MetaLocked bool

	// HasTallies says that the player may have a Tally. A board that keeps all its scores does not set it.
	HasTallies bool

	// WalkToken is not zero while the player is being hidden, shown or erased. Each row may then be in the visible
	// table or the hidden one. A write that the walk could miss changes the token, which restarts the walk.
	WalkToken int64
}

// A PlayerState's record starts with one word that holds its flags and its WalkToken. This is a stored format.
const (
	hiddenBit     = 1 << 0
	nameLockedBit = 1 << 1
	walkShift     = 2
	talliesBit    = 1 << 61 // above every WalkToken, which starts at no more than 1<<48
	metaLockedBit = 1 << 62
)

// ParseState reads a record of States.
func ParseState(record string) (s PlayerState) {
	if record == "" {
		return s
	}
	head := store.KeyInt(record)
	s.Hidden, s.NameLocked, s.MetaLocked = head&hiddenBit != 0, head&nameLockedBit != 0, head&metaLockedBit != 0
	s.HasTallies, s.WalkToken = head&talliesBit != 0, head&^(talliesBit|metaLockedBit)>>walkShift
	if segments := record[store.IntKeyLen:]; segments != "" {
		s.Segments = strings.Split(segments, "\x00")
	}
	return s
}

// Record is the inverse of ParseState.
func (s PlayerState) Record() string {
	head := s.WalkToken << walkShift
	if s.Hidden {
		head |= hiddenBit
	}
	if s.NameLocked {
		head |= nameLockedBit
	}
	if s.MetaLocked {
		head |= metaLockedBit
	}
	if s.HasTallies {
		head |= talliesBit
	}
	if head == 0 && len(s.Segments) == 0 {
		return ""
	}
	return store.IntKey(head) + strings.Join(s.Segments, "\x00")
}

// Watermarks record how far the rows of a carried or summed window have been computed in one
// shard. Each field is the start of a period.
type Watermarks struct {
	Done   int64 // every row up to this period is correct, or is listed in Due
	Goal   int64 // a write must recompute the rows that depend on it, up to this period
	Frozen int64 // this period is never recomputed, because the periods before it are dropped
}

// WatermarksID is the id of the Watermarks in a window's Progress table.
const WatermarksID = "frontier"

// ParseWatermarks decodes a record, and reports false if it is empty.
func ParseWatermarks(record string) (Watermarks, bool) {
	if record == "" {
		return Watermarks{}, false
	}
	return Watermarks{store.KeyInt(record), store.KeyInt(record[store.IntKeyLen:]), store.KeyInt(record[2*store.IntKeyLen:])}, true
}

// Record is the inverse of ParseWatermarks.
func (f Watermarks) Record() string {
	return store.IntKey(f.Done) + store.IntKey(f.Goal) + store.IntKey(f.Frozen)
}

// ProgressQueries returns the queries whose answers Settled takes.
func (w *Window) ProgressQueries() []store.Query {
	if !w.IsDerived() {
		return nil
	}
	queries := make([]store.Query, 0, 2)
	if w.Kind != Sliding {
		queries = append(queries, store.Query{Op: store.Get, Table: w.Progress(), ID: WatermarksID})
	}
	if w.Kind != Summed {
		queries = append(queries, store.Query{Op: store.Range, Table: w.Due(), Limit: 1})
	}
	return queries
}

// Settled reports whether the rollover task has nothing left to change in one shard of the slot.
// It takes the answers to ProgressQueries.
func (s Slot) Settled(answers []store.Answer, now time.Time) bool {
	if s.HasOutbox() {
		return len(answers[0].Rows) == 0 || store.KeyInt(answers[0].Rows[0].Key) > s.Period
	}
	if !s.IsDerived() {
		return true
	}
	watermarks, started := ParseWatermarks(answers[0].Value)
	dueBefore := func(start int64) bool {
		due := answers[len(answers)-1].Rows
		return len(due) > 0 && store.KeyInt(due[0].Key) < start
	}
	switch current := s.Calendar.At(now.Unix()).Start; s.Kind {
	case Sliding:
		return !dueBefore(s.Oldest(now))
	case Carried:
		return !started || watermarks.Done >= min(s.Period, current) && !dueBefore(s.Period+1)
	default:
		return watermarks.Done >= current
	}
}
