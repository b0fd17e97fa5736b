// Package board says what a board is: its settings, the windows that they make,
// the tables in which its rows are kept, and the keys that order them. It is
// pure: it calls no store and reads no clock.
package board

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// A Record is a board as the catalog keeps it.
type Record struct {
	Settings `json:"settings"`

	ID         string `json:"id"`   // the same until the board is deleted
	Generation string `json:"data"` // names the shards; a new one starts the standings afresh
	Rev        uint64 `json:"rev"`

	// WindowIDs name each window's tables. A window whose rule changes gets a new one.
	WindowIDs map[string]string `json:"window_ids"`

	// FinalBefore has, by id, the windows whose grace was raised or removed. The periods that start
	// before that Unix second were final by then, and stay so.
	FinalBefore map[string]int64 `json:"final_before,omitempty"`

	// Announcement is a frame that every viewer of the board must have, such as the open question.
	Announcement jsontext.Value `json:"news,omitzero"`

	// Drafts are the replaces that are running, oldest first.
	Drafts []Draft `json:"drafts,omitempty"`
}

// NewID returns an id that no board has had.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// A Board is a Record made ready for use. It never changes.
type Board struct {
	Record
	Zone    *time.Location
	Windows []*Window // the first is the default

	// Only a draft has these. Replaces is the Generation of the standings that it will replace.
	// Edits is the table of what moderators have done since the draft was opened.
	Replaces string
	Edits    store.Table

	drafts  []*Board
	events  map[string]int64
	shards  []store.Shard
	purpose store.Purpose
}

// New checks a record's settings and compiles them.
func New(record Record) (*Board, error) {
	b := &Board{Record: record, events: map[string]int64{}}
	err := b.check()
	if err != nil {
		return nil, err
	}
	if b.Zone, err = window.Zone(b.Timezone); err != nil {
		return nil, within(err, "%s", "timezone")
	}
	for name, worth := range b.Events {
		if err = input.CheckID("an event's name", name); err != nil {
			return nil, err
		}
		if b.events[name], err = b.Decimals.Parse(fmt.Sprintf("event %q", name), worth, b.Round); err != nil {
			return nil, err
		}
	}
	for i := range b.Shards {
		b.shards = append(b.shards, ShardName(b.Generation, i))
	}
	if err = b.compileWindows(); err != nil {
		return b, err
	}
	return b, b.compileDrafts()
}

// ShardName names one shard of a board's Generation.
func ShardName(data string, shard int) store.Shard {
	return store.Shard(fmt.Sprintf("%s.%d", data, shard))
}

// GenerationOf returns the Generation of the board that a shard belongs to.
func GenerationOf(shard store.Shard) string {
	data, _, _ := strings.Cut(string(shard), ".")
	return data
}

// Target is one of the board's shards, under these settings.
func (b *Board) Target(shard int) batch.Target {
	return batch.Target{Shard: b.shards[shard], Board: b.Name, Rev: b.Rev, Purpose: b.purpose}
}

// For returns a copy of the board whose writes have a purpose.
func (b *Board) For(purpose store.Purpose) *Board {
	marked := *b
	marked.purpose = purpose
	return &marked
}

// ShardOf returns the shard that has everything about a player.
func (b *Board) ShardOf(player string) int {
	return int(xxhash.Sum64String(player) % uint64(b.Shards))
}

// Window finds a window by name, or the default one by none.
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

// Event returns what an event is worth, in units.
func (b *Board) Event(name string) (int64, error) {
	units, ok := b.events[name]
	return units, refuse(!ok, "event %.70q is not among the board's events", name)
}
