// Package board defines a board: its settings, its windows, the names of the tables that hold its rows, and the keys that
// order those rows. Table names, keys and records are a stored format. The package calls no store and reads no clock.
package board

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// A Record is a board as the catalog stores it.
type Record struct {
	Settings `json:"settings"`

	ID         string `json:"id"`   // the same until the board is deleted
	Generation string `json:"data"` // names the shards; a new one starts with empty standings
	Rev        uint64 `json:"rev"`

	// WindowIDs has, by window name, the id that starts the names of the window's tables. A window
	// whose rule changes gets a new id.
	WindowIDs map[string]string `json:"window_ids"`

	// FinalBefore has a Unix second for each window, by id, whose grace was raised or removed, or that an admin
	// made final. Periods that start before that second are final, whatever the grace.
	FinalBefore map[string]int64 `json:"final_before,omitempty"`

	// FeatureState has what features keep in the record, each as JSON under its name.
	FeatureState map[string]jsontext.Value `json:"state,omitempty"`

	// Announcement is a message that every viewer of the board must receive, such as a quiz's open question.
	Announcement jsontext.Value `json:"news,omitzero"`

	// Indexes has, for each index that a feature keeps only once it is needed, the Generation that has it.
	Indexes map[string]string `json:"indexes,omitempty"`

	// HasBlocks is set for good by the first block of a player. Until then, no write looks for one.
	HasBlocks bool `json:"blocks,omitzero"`

	// Pending is set while the board is being ranked again. Its Settings then still have the old rules.
	Pending *Pending `json:"pending,omitzero"`

	// Drafts are the replaces that are running, oldest first.
	Drafts []DraftRecord `json:"drafts,omitempty"`
}

// NewID returns an id that no board has had.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// A Board is a Record that has been checked and compiled. It never changes, so goroutines may share it.
//
// A feature needs its settings, Windows, Window, ShardOf, Event and For. The other methods are
// the engine's: they encode keys, name shards and make revisions.
type Board struct {
	Record
	Zone    *time.Location
	Windows []*Window // the first is the default

	// Only a draft has these. Replaces is the Generation that the draft will replace. Edits is the
	// table of the changes that moderators have made since the draft was opened.
	Replaces string
	Edits    store.Table

	cache   *sync.Map // what features derive from the record
	drafts  []*Board
	events  map[string]int64
	shards  []store.Shard
	purpose store.Purpose

	next       *Board // with the Pending settings
	allWindows []*Window

	minUnits, maxUnits int64 // of a single score
}

// New checks a record's settings and compiles them.
func New(record Record) (*Board, error) {
	b := &Board{Record: record, cache: new(sync.Map), events: map[string]int64{}}
	err := b.check()
	if err != nil {
		return nil, err
	}
	if b.Zone, err = window.Zone(b.Timezone); err != nil {
		return nil, within(err, "%s", "timezone")
	}
	if err = b.compileBounds(); err != nil {
		return nil, err
	}
	for name, value := range b.Events {
		if err = input.CheckID("an event's name", name); err != nil {
			return nil, err
		}
		if b.events[name], err = b.Decimals.Parse(fmt.Sprintf("event %q", name), value, b.Round); err != nil {
			return nil, err
		}
	}
	for i := range b.Shards {
		b.shards = append(b.shards, ShardName(b.Generation, i))
	}
	if err = b.compileWindows(); err != nil {
		return b, err
	}
	return b, cmp.Or(b.compilePending(), b.compileDrafts())
}

// ShardName names one shard of a board's Generation.
func ShardName(generation string, shard int) store.Shard {
	return store.Shard(fmt.Sprintf("%s.%d", generation, shard))
}

// GenerationOf returns the Generation of the board that a shard belongs to.
func GenerationOf(shard store.Shard) string {
	generation, _, _ := strings.Cut(string(shard), ".")
	return generation
}

// Target identifies one of the board's shards, and the revision that calls to it must match.
func (b *Board) Target(shard int) batch.Target {
	return batch.Target{Shard: b.shards[shard], Board: b.Name, Rev: b.Rev, Purpose: b.purpose}
}

// For returns a copy of the board whose writes are marked with a purpose.
func (b *Board) For(purpose store.Purpose) *Board {
	marked := *b
	marked.purpose = purpose
	return &marked
}

// ShardOf returns the shard that holds all of a player's data.
func (b *Board) ShardOf(player string) int {
	return int(xxhash.Sum64String(player) % uint64(b.Shards))
}

// Window returns the window with the given name, or the default window if the name is empty.
func (b *Board) Window(name string) (*Window, error) {
	i := slices.IndexFunc(b.Windows, func(w *Window) bool { return name == "" || w.Name == name })
	if i >= 0 {
		return b.Windows[i], nil
	}
	var names []string
	for _, w := range b.Windows {
		names = append(names, w.Name)
	}
	return nil, fault.NoWindow.New("there is no window %.70q; this board has %s", name, strings.Join(names, ", "))
}

// Event returns the points of an event, in the board's smallest unit.
func (b *Board) Event(name string) (int64, error) {
	units, ok := b.events[name]
	return units, refuse(!ok, "event %.70q is not among the board's events", name)
}
