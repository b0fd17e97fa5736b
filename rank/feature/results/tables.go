package results

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// The names of the tables are a stored format. After the prefix they are:
//
//	<window id>/<period>/<set>/blocks      a Block for each BlockID
//	<window id>/<period>/<set>/index       each player's BlockID
//	<window id>/<period>/<set>/sizes       how many blocks each section has
//	<window id>/<period>/<set>/claims      the id of each player's claim
//	<window id>/<period>/<kind>/timeline   the records of players' timelines that became full
//	<window id>/<period>//header           in the first shard, once the period is recorded
//	<window id>/timeline-<kind>            the head of each player's timeline
//	<window id>/progress                   how far the window is recorded
var prefix = rank.FeatureTable(store.Table{Name: "results/"}).Name

const (
	blocksRole   = "blocks"
	indexRole    = "index"
	sizesRole    = "sizes"
	claimsRole   = "claims"
	headerRole   = "header"
	timelineRole = "timeline"

	// playersSet is the set, in the first shard, of the players of a period that has no groups.
	playersSet = "players"

	// The cells of a header's table. The first repeats one field of the second, which may be large.
	setID, headerID = "set", "header"

	// The cells of a window's progress. The periods that start before the mark are recorded.
	markID, jobID = "mark", "job"

	sizesID = "sizes"

	// periodOffset gives every period the same number of digits, so that names sort by time.
	periodOffset = 20_000_000_000
)

func windowPrefix(id string) string { return prefix + id + "/" }

func periodPrefix(slot rank.Slot) string {
	return windowPrefix(slot.ID) + strconv.FormatInt(slot.Period+periodOffset, 10) + "/"
}

func progress(w *rank.Window) store.Table { return store.Table{Name: windowPrefix(w.ID) + "progress"} }

func headers(slot rank.Slot) store.Table { return Set{Slot: slot}.table(headerRole) }

func get(table store.Table, id string) store.Query {
	return store.Query{Op: store.Get, Table: table, ID: id}
}

func parseMark(record string) int64 {
	if record == "" {
		return 0
	}
	return store.KeyInt(record)
}

func windowByID(windows []*rank.Window, id string) *rank.Window {
	if i := slices.IndexFunc(windows, func(w *rank.Window) bool { return w.ID == id }); i >= 0 {
		return windows[i]
	}
	return nil
}

// parseTable returns the set and the role of one of this package's tables. The set's Window is nil if
// it has been deleted, and the role is empty for a table of the whole window.
func parseTable(b *rank.Board, name string) (set Set, role string) {
	parts := strings.Split(strings.TrimPrefix(name, prefix), "/")
	if set.Window = windowByID(b.AllWindows(), parts[0]); len(parts) < 4 {
		return set, ""
	}
	period, _ := strconv.ParseInt(parts[1], 10, 64) // written by periodPrefix
	set.Period, set.Name = period-periodOffset, parts[2]
	return set, parts[3]
}

// sibling returns the table that has another role in the same set.
func sibling(table, role string) store.Table {
	return store.Table{Name: table[:strings.LastIndexByte(table, '/')+1] + role}
}

// describe names a slot in a message.
func describe(slot rank.Slot) string {
	if !slot.HasPeriods() {
		return fmt.Sprintf("window %q", slot.Name)
	}
	return fmt.Sprintf("period %s of window %q", slot.Label(), slot.Name)
}
