package web

import (
	"cmp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/teams"
)

// teamParameters make a table that of the teams, or of one team's members.
const teamParameters = " of team"

// of reads whose rows a call is about: "players" or teams.Of.
func (q *query) of() string {
	of := cmp.Or(q.text("of"), "players")
	q.note(rank.CheckChoice("of", of, "players", teams.Of))
	return of
}

// withTeams adds teamParameters to a table, and refuses the parameters that are only for players' own rows.
func (q *query) withTeams(table rank.Table) rank.Table {
	table.Team, table.OfTeams = q.text("team"), q.of() == teams.Of
	if table.Team == "" && !table.OfTeams {
		return table
	}
	if q.text("group_of") != "" {
		q.note(rank.CodeInvalid.New("group_of does not go with team or of=teams"))
	}
	for _, name := range []string{"me", "near", "near_player", "box"} {
		if table.OfTeams && q.text(name) != "" {
			q.note(rank.CodeInvalid.New("%s is about players, and does not go with of=teams", name))
		}
	}
	return table
}
