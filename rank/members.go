package rank

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// TeamRules say which team a score counts for, and are told when what a player has scored for a team changes.
// The engine keeps those members' rows, in Slot.Members, through corrections, strikes, moderation and changes of rules.
type TeamRules = ledger.TeamRules

// The names by which the engine knows the feature that ranks teams.
const (
	TeamsSetting = board.TeamsSetting // its Setting and its State
	TeamsTask    = ledger.TeamsTask   // the task that empties a window's Outbox, which reads hurry
)

// An Aggregate is the Score, Tiebreak and At of a row, in the board's smallest units. Board.Key and Board.ParseKey convert it.
type Aggregate = board.Aggregate

// HiddenQuery asks a player's shard whether they are hidden, for a feature that reads other cells at the same instant.
func HiddenQuery(player string) store.Query {
	return store.Query{Op: store.Get, Table: board.States, ID: player}
}

// SaysHidden reads the answer to a HiddenQuery.
func SaysHidden(answer store.Answer) bool { return board.ParseState(answer.Value).Hidden }

// ErrNoTeams refuses a team on a board that has none.
var ErrNoTeams = board.ErrNoTeams

// SetTeamRules lets a feature rank teams. Call it before the engine is used.
func (h *Host) SetTeamRules(rules TeamRules) { h.ledger.Teams = rules }

// ScheduleDrop has the op's shard drop the tables that it has of a window's periods, once they are no longer kept.
// An op needs it only if it writes to a period in which the shard may have no score.
func (h *Host) ScheduleDrop(tx *Tx, w *Window) { ledger.ScheduleDrop(tx, w, h.now()) }

// team validates and returns the team that a score names.
func (s *Score) team(b *Board) (string, error) {
	switch {
	case s.Team != "" && !b.HasTeams():
		return "", ErrNoTeams
	case s.Team != "":
		return string(s.Team), input.CheckID("team", string(s.Team))
	case s.ClaimedTeam != "":
		return "", input.CheckID("team", s.ClaimedTeam)
	}
	return "", nil
}

// walkMembers visits what a player has scored for teams in some slots. That may be far too much for the ops that visit the
// slots themselves. A score that comes meanwhile is stored in the right table, and erasing its slot erases it too.
func (h *Host) walkMembers(ctx context.Context, b *Board, player string, slots []Slot, w walk) error {
	slots = slices.DeleteFunc(slices.Clone(slots), func(slot Slot) bool { return !slot.MayHaveMembers() })
	for some := range slices.Chunk(slots, tablesAtOnce) {
		queries := make([]store.Query, len(some))
		for i, slot := range some {
			queries[i] = store.Query{Op: store.Get, Table: slot.TeamLists(), ID: player}
		}
		lists, err := h.Shard(b, b.ShardOf(player)).Read(ctx, queries...)
		if err != nil {
			return err
		}
		var members []Slot
		for i, list := range lists {
			for _, team := range ledger.ParseTeams(list.Value) {
				members = append(members, some[i].Members(team))
			}
		}
		if _, err = h.visitEach(ctx, b, player, members, w); err != nil {
			return err
		}
	}
	return nil
}
