// Package feed keeps each board's log of events, which backends poll and webhooks deliver.
//
// The log is in the board's lasting shard, so cursors stay valid through a reset or a replace, and a busy
// feed writes neither to the catalog nor to the shards that take scores. Events are numbered from 1 without
// gaps, and that tells a reader how many were dropped before they were read.
//
// An event names each player by an alias, and one record maps the alias to the player. An erase
// deletes that record, so it takes one commit however many events mention the player.
package feed

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
)

// A Type says what an event is about.
type Type string

// The types of event.
const (
	PeriodFinal Type = "period.final"
	RankChanged Type = "rank.changed"
)

// Types lists every type of event.
func Types() []Type { return []Type{PeriodFinal, RankChanged} }

// An Event is an entry of a board's log, as readers get it.
type Event struct {
	ID        string         `json:"id"`
	Type      Type           `json:"type"`
	Timestamp time.Time      `json:"timestamp"`
	Data      jsontext.Value `json:"data"`

	mark Mark
}

// Options have safe defaults.
type Options struct {
	// Retention is how long an event is kept: 7 days by default.
	Retention time.Duration

	// MaxRankChanges is how many RankChanged events a board keeps: 100,000 by default.
	MaxRankChanges int64
}

// Feature is the feed of every board.
type Feature struct {
	host     *rank.Host
	options  Options
	groups   Groups
	onAppend []func(*rank.Tx, Type, time.Time) error
}

// New returns the feature, for Engine.Use.
func New(options Options) *Feature {
	options.Retention = cmp.Or(options.Retention, 7*24*time.Hour)
	options.MaxRankChanges = cmp.Or(options.MaxRankChanges, 100_000)
	return &Feature{options: options}
}

// Register is called by Engine.Use.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.HandleTask(trimTask, f.trim)
	h.OnErase(rank.Eraser{Before: f.mentions, After: f.erase})

	announceSetting.Register(h)
	h.OnRowChange(f.onRowChange)
	h.OnBoardChange(onBoardChange)
	h.HandleTask(watchTask, f.watch)
	h.HandleTask(groupsTask, f.announceChangedGroups)
	h.HandleTask(announceTask, f.announce)
	h.OnExport(rank.Exporter{Name: "events", Read: f.exportPlayer})
}

// OnAppend has hook called inside each op on the lasting shard that appends events of a type. Call it before the engine is used.
func (f *Feature) OnAppend(hook func(tx *rank.Tx, appended Type, now time.Time) error) {
	f.onAppend = append(f.onAppend, hook)
}
