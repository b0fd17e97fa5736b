package board

import (
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A slot of an all-time or fixed window has two more kinds of rows. A member's row is what one player scored for one team,
// and follows the same rules as their own row. A team's row is its total, which a feature computes from its members' rows.

// TeamsSetting names the setting that turns teams on. The feature that has it also keeps a State of that name.
const TeamsSetting = "teams"

// HasTeams reports whether new scores count for teams.
func (s *Settings) HasTeams() bool { return s.Features[TeamsSetting] != nil }

// HasHadTeams reports whether some scores may have counted for teams.
func (b *Board) HasHadTeams() bool { return b.HasTeams() || b.FeatureState[TeamsSetting] != nil }

// MayHaveMembers reports whether the window may have members' rows. They stay when teams are turned off.
func (w *Window) MayHaveMembers() bool { return w.ListsUnranked() && w.Board.HasHadTeams() }

// CheckTeams refuses a read of teams or their members in a window that does not rank them.
func (w *Window) CheckTeams() error {
	if !w.Board.HasTeams() {
		return ErrNoTeams
	}
	return refuse(!w.ListsUnranked(), "teams are not ranked in window %q, as they do not go with carry, last, decay or sum", w.Name)
}

// ErrNoTeams refuses a team on a board that has none.
var ErrNoTeams = fault.Invalid.New(`this board has no teams; turn them on with the setting "teams":{"operator":"sum"}`)

// Members returns the slot of what players scored for a team, in the same window, period and segment.
func (s Slot) Members(team string) Slot {
	s.Team, s.OfTeams = team, false
	return s
}

// Totals returns the slot of the teams' rows, in the same window, period and segment. Each is in the shard that ShardOf gives for the team.
func (s Slot) Totals() Slot {
	s.Team, s.OfTeams = "", true
	return s
}

func (s Slot) isAboutTeams() bool { return s.Team != "" || s.OfTeams }

// The roles that follow a window's others: the outbox, and every table about teams.
const (
	outboxRole = 'l'
	teamsRole  = 'm'

	// Among the tables about teams, the roles up to this one are the engine's.
	teamListRole = 'j'
)

// TeamTable names a table about teams that is dropped with the slot. A feature may use the roles from 'k' to 'z'.
func (s Slot) TeamTable(role byte) string {
	return Slot{Window: s.Window, Period: s.Period, Segment: s.Segment}.name(teamsRole) + "\x00" + string(role) + s.Team
}

// TeamLists returns the table of the teams that each player has scored for in the slot.
func (s Slot) TeamLists() store.Table { return store.Table{Name: s.TeamTable(teamListRole)} }

// Outbox returns the queue of the teams whose members have changed in a shard, and whose rows do not show it yet.
// Only a board of several shards has one. Its keys are made by OutboxKey, and its IDs by OutboxID.
func (w *Window) Outbox() store.Table {
	return store.Table{Name: w.Prefix() + string(outboxRole), Kind: store.Keyed, KeyLen: 2 * store.IntKeyLen}
}

// OutboxKey orders the Outbox by period, and then by the time at which a team was queued.
func (s Slot) OutboxKey(queued time.Time) string {
	return store.IntKey(s.Period) + store.IntKey(queued.UnixMilli())
}

// OutboxID names a slot of members in the Outbox.
func (s Slot) OutboxID() string {
	return strconv.FormatInt(s.Period, 10) + "\x00" + s.Segment + "\x00" + s.Team
}

// ParseOutboxID is the inverse of OutboxID.
func (w *Window) ParseOutboxID(id string) Slot {
	fields := strings.SplitN(id, "\x00", 3)
	period, _ := strconv.ParseInt(fields[0], 10, 64) // the id is our own
	return Slot{Window: w, Period: period, Segment: fields[1], Team: fields[2]}
}

// HasOutbox reports whether the slot's rows may be behind their members' rows.
func (s Slot) HasOutbox() bool { return s.OfTeams && s.Board.Shards > 1 }

// ProgressQueries returns the queries whose answers Settled takes.
func (s Slot) ProgressQueries() []store.Query {
	if s.HasOutbox() {
		return []store.Query{{Op: store.Range, Table: s.Outbox(), Limit: 1}}
	}
	return s.Window.ProgressQueries()
}

// ExtrasOf returns a row's extras, given its record of Tallies. That of a team is its number of members, in decimal.
func (s Slot) ExtrasOf(record string) (e Extras) {
	if !s.OfTeams {
		return s.Board.ExtrasOf(record)
	}
	e.Members, _ = strconv.Atoi(record) // the record is our own
	return e
}
