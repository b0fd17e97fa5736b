// Package leagues ranks a window's players in small groups, and moves them between tiers when a period ends.
//
// A group is one record in its members' shard, which has each member's key in order. The op that changes a player's row
// changes the record too, so a place needs no query. Once the period is final the record stays as it is, and is the group's
// results. Nothing moves players when a period ends: the op that seats a player works out the outcome of their last group.
package leagues

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/results"
)

// A Zone says what happens to a place when its period ends.
type Zone string

// The zones.
const (
	Promote Zone = "promote"
	Stay    Zone = "stay"
	Demote  Zone = "demote"
)

// Field is the name of the setting, and of the field that replies gain: a Standing for a player, or a GroupInfo on a page.
const Field = "league"

// A Feature runs the leagues of every board. Once it is registered, all its methods may be called at once.
type Feature struct {
	host    *rank.Host
	results *results.Feature
	feed    *feed.Feature
}

// New returns the feature, for Engine.Use. The engine must use the other two as well.
func New(recorder *results.Feature, events *feed.Feature) *Feature {
	return &Feature{results: recorder, feed: events}
}

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	setting.Register(h)
	rank.State[uint64]{Name: epochState.Name, Next: nextEpoch}.Register(h)
	h.OnRowChange(onRowChange)
	h.OnRowFill(onRowChange)
	h.AddPlayerField(rank.PlayerField{Name: Field, Window: windowOf, InOp: standingInOp, Read: f.readStandings})
	f.results.SetGrouping(grouping{})
	f.feed.AnnounceGroups(feed.Groups{Enabled: func(b *rank.Board) bool { return leagueOf(b) != nil }, Places: f.places})
	h.OnExport(rank.Exporter{Name: Field, Read: f.exportPlayer})
}
