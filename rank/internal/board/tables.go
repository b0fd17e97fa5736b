package board

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// Every table of a board's shard is named here. The names are a stored format:
//
//	b, c                                 the hashes of blocked players, and their version
//	e<time>/<random id>                  a feature's table that is dropped at that time
//	g                                    the set of idempotency keys that was started last
//	i<time>, i<time>/s                   a set of idempotency keys, dropped at that time
//	l<name>                              the chunks and indexes of players' logs: see package ledger
//	p, s                                 profiles and states
//	q, r                                 tasks, and their epoch: see package batch
//	t<window id>/<role><period>/<segment>  rows, hidden rows, parts, tallies and unranked rows
//	t<window id>/j, /k                   a window's progress and seal, and what is due
//	t<window id>/l                       the teams whose totals have yet to cross shards
//	t<window id>/m<period>/<segment>\0<role><team>  a team's members; with no team, the teams' rows
//	x<kind><key length><name>            a feature's table with a cell for each player
//	y<player>\0<name>                    a feature's table that belongs to one player
//	z<name>                              a feature's table of any other shape
const (
	ExpiringPrefix    = "e"
	IdempotencyPrefix = "i"
	LogPrefix         = "l"
	WindowPrefix      = "t"
	PerPlayerPrefix   = "x"
	ownedPrefix       = "y"
	FeaturePrefix     = "z"
)

// NewestIdempotencySet has one record, which changes whenever a set of idempotency keys is created.
var NewestIdempotencySet = store.Table{Name: "g"}

// The tables that describe players.
var (
	Profiles = store.Table{Name: "p"}
	States   = store.Table{Name: "s"}

	playerPrefixes = []string{Profiles.Name, States.Name, PerPlayerPrefix, ownedPrefix}
)

// Logs has the head of each player's log, on a board that KeepsAll. Its name starts no feature's.
var Logs = PerPlayer(store.Table{Name: "\x00log"})

// PerPlayer names a feature's table whose cells are keyed by player id. Erasing a player deletes their cell.
func PerPlayer(table store.Table) store.Table {
	table.Name = fmt.Sprintf("%s%d%02x%s", PerPlayerPrefix, table.Kind, table.KeyLen, table.Name)
	return table
}

// PerPlayerTable returns the table that PerPlayer gave a name to.
func PerPlayerTable(name string) store.Table {
	table := store.Table{Name: name}
	_, _ = fmt.Sscanf(name, PerPlayerPrefix+"%1d%2x", &table.Kind, &table.KeyLen) // the name is our own
	return table
}

// OwnedBy is the prefix of one player's own tables. A feature that has one empties it in its rank.Eraser.
func OwnedBy(player string) string { return ownedPrefix + player + "\x00" }

// Expiring names a new table that lasts until a time.
func Expiring(at time.Time) string { return fmt.Sprintf("%s%d/%s", ExpiringPrefix, at.Unix(), NewID()) }

// ExpiryOf returns when an Expiring table, or a set of idempotency keys, may be dropped.
func ExpiryOf(table string) time.Time {
	seconds, _, _ := strings.Cut(table[1:], "/")
	until, _ := strconv.ParseInt(seconds, 10, 64) // the name is our own
	return time.Unix(min(until, never), 0)
}

// never is a Unix second in the year 36812, which a time.Time and a task's key can both hold.
const never = 1 << 40

// The roles of a slot's tables, in the order in which the rollover task scans them. "Whole" is
// the whole board, as opposed to a segment.
const (
	wholeRows = iota + 'a'
	segmentRows
	hiddenWholeRows
	hiddenSegmentRows
	parts
	wholeTallies
	segmentTallies
	wholeUnranked
	segmentUnranked
)

// A Slot is a window, a period and a segment. A player has at most one row in each slot.
//
// A feature needs In, Next, Previous and Rows, and the methods that Window lists. The others are the engine's.
type Slot struct {
	*Window
	Period  int64  // its start, or 0 in a window without periods
	Segment string // empty for the whole board

	// Members and Totals set these.
	Team    string
	OfTeams bool
}

// In returns the slot of a segment in the same window and period.
func (s Slot) In(segment string) Slot {
	s.Segment = segment
	return s
}

// Next returns the slot of the following period.
func (s Slot) Next() Slot {
	s.Period = s.Calendar.At(s.Period).End
	return s
}

// Previous returns the slot of the period before.
func (s Slot) Previous() Slot {
	s.Period = s.Calendar.At(s.Period - 1).Start
	return s
}

// Rows returns the slot's table of visible rows, or its table of hidden players' rows.
func (s Slot) Rows(hidden bool) store.Table {
	role, table := s.role(wholeRows), s.rows
	if hidden {
		role += hiddenWholeRows - wholeRows
	}
	if role != wholeRows || s.HasPeriods() || s.isAboutTeams() {
		table.Name = s.name(role)
	}
	return table
}

// Parts returns the table of the inputs from which the slot's rows are computed: a sliding
// window's buckets, a carried window's scores before the carry, the times of `latest` scores,
// or the sum and the best scores on a board that CountsScores.
func (s Slot) Parts() store.Table { return store.Table{Name: s.name(parts)} }

// Tallies returns the table that has each player's Tally, whether they are hidden or not.
func (s Slot) Tallies() store.Table {
	if s.Segment == "" && !s.HasPeriods() && !s.isAboutTeams() {
		return s.tallies
	}
	return store.Table{Name: s.name(s.role(wholeTallies))}
}

// Unranked returns the table of the visible players who hold no rank. Its keys are like those of Rows.
func (s Slot) Unranked() store.Table {
	table := s.rows
	table.Name = s.name(s.role(wholeUnranked))
	return table
}

// role returns the role that the slot has in place of one of the whole board's.
func (s Slot) role(whole byte) byte {
	if s.Segment != "" {
		return whole + 1
	}
	return whole
}

// periodOffset gives every period from 1970 to 2286 the same number of digits, so that names sort by time.
const periodOffset = 20_000_000_000

func (s Slot) name(role byte) string {
	if s.isAboutTeams() {
		return s.TeamTable(role)
	}
	name := append(append(append(make([]byte, 0, 64), WindowPrefix...), s.ID...), '/', role)
	if s.HasPeriods() {
		name = strconv.AppendInt(name, s.Period+periodOffset, 10)
	}
	return string(append(append(name, '/'), s.Segment...))
}

// BeforePeriod returns the List cursor from which a period's tables start, given one of SlotPrefixes.
func BeforePeriod(prefix string, period int64) string {
	return prefix + strconv.FormatInt(period+periodOffset, 10)
}

// SlotOf returns the slot that a table of this window belongs to. Of a table about teams, only the Period is of use.
func (w *Window) SlotOf(table string) Slot {
	period, segment, _ := strings.Cut(table[len(w.Prefix())+1:], "/")
	slot := Slot{Window: w, Segment: segment}
	if start, err := strconv.ParseInt(period, 10, 64); err == nil {
		slot.Period = start - periodOffset
	}
	return slot
}

func (w *Window) rowTable() store.Table {
	b := w.Board
	table := store.Table{Name: Slot{Window: w}.name(wholeRows), Kind: store.Plain}
	table.Ties = map[Ties]store.Ties{Shared: store.Shared, Dense: store.Dense, First: store.Unique}[b.Ties]
	if length := w.keyLen(); length > store.IntKeyLen || w.Kind == Decaying {
		table.Kind, table.KeyLen = store.Keyed, uint8(length)
	}
	return table
}

func (w *Window) keyLen() int {
	length := len(w.Board.Key(Aggregate{}))
	if w.Kind == Decaying {
		length += window.EpochScoreKeyLen - store.IntKeyLen
	}
	return length
}

// Prefix starts the name of every table of the window.
func (w *Window) Prefix() string { return WindowPrefix + w.ID + "/" }

func (w *Window) prefixes(roles ...byte) (prefixes []string) {
	for _, role := range roles {
		prefixes = append(prefixes, w.Prefix()+string(role))
	}
	return prefixes
}

// WholePrefix starts the names of the whole board's visible tables, one for each period.
func (w *Window) WholePrefix() string { return w.prefixes(wholeRows)[0] }

// AfterSegments returns a List cursor that skips the tables that differ from the given one only by segment.
func (w *Window) AfterSegments(table string) string {
	return strings.TrimSuffix(table, w.SlotOf(table).Segment) + "\xfe"
}

// RowPrefixes start the names of all the window's tables of rows.
func (w *Window) RowPrefixes() []string {
	return w.prefixes(wholeRows, segmentRows, hiddenWholeRows, hiddenSegmentRows)
}

// SlotPrefixes start the names of all the window's tables that belong to a slot.
func (w *Window) SlotPrefixes() []string {
	prefixes := append(w.RowPrefixes(), w.prefixes(parts, wholeTallies, segmentTallies, wholeUnranked, segmentUnranked)...)
	if w.MayHaveMembers() {
		prefixes = append(prefixes, w.prefixes(teamsRole)...)
	}
	return prefixes
}

// TallyPrefixes start the names of the window's tables of tallies: first the whole board's, and then the segments'.
func (w *Window) TallyPrefixes() []string { return w.prefixes(wholeTallies, segmentTallies) }

// UnrankedPrefix is WholePrefix for the tables of unranked players.
func (w *Window) UnrankedPrefix() string { return w.prefixes(wholeUnranked)[0] }

// UnrankedSegmentPrefix is SegmentPrefix for the tables of unranked players.
func (s Slot) UnrankedSegmentPrefix() string { return s.In("").name(segmentUnranked) }

// SegmentPrefix starts the names of the period's visible segment tables, which end with the segment.
func (s Slot) SegmentPrefix() string { return s.In("").name(segmentRows) }

// PeriodPrefixes start the names of all the tables of rows in the slot's period. They are sorted.
func (s Slot) PeriodPrefixes() []string {
	s = s.In("")
	return []string{s.name(wholeRows), s.name(segmentRows), s.name(hiddenWholeRows), s.name(hiddenSegmentRows)}
}

// Progress returns the table that holds the window's Watermarks, its Seal and the rollover task's cursor.
func (w *Window) Progress() store.Table { return store.Table{Name: w.Prefix() + "j"} }

// Due returns the queue of rows that the rollover task must recompute, ordered by step or period.
func (w *Window) Due() store.Table { return store.Table{Name: w.Prefix() + "k", Kind: store.Plain} }
