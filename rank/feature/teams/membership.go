package teams

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// field is the name of a player's team in a patch and in replies.
const field = "team"

// playersAtOnce bounds one read of memberships.
const playersAtOnce = 200

// memberships has the team that each player's next score counts for.
var memberships = rank.PerPlayer(store.Table{Name: "team"})

// join puts the player in a team, or in none.
func join(p *rank.PlayerTx, team string) {
	if p.Put(memberships, p.ID, team) {
		p.ReportMove(p.ID)
	}
}

func assign(p *rank.PlayerTx, named string) string {
	if named != "" {
		join(p, named)
	}
	return p.Get(memberships, p.ID)
}

// joinRestored leaves a player who is restored from a backup in the last team that they scored for.
func joinRestored(p *rank.PlayerTx, before, after *rank.LogEntry) {
	if before == nil && after.Team != "" {
		join(p, after.Team)
	}
}

func patchTeam(value jsontext.Value) (func(*rank.PlayerTx) error, error) {
	var team rank.ID
	if value.Kind() != 'n' {
		if json.Unmarshal(value, &team) != nil {
			return nil, rank.CodeInvalid.New("team must be a team's id, or null for none")
		}
		if err := rank.CheckID(field, string(team)); err != nil {
			return nil, err
		}
	}
	return func(p *rank.PlayerTx) error {
		if team != "" && !p.Board.HasTeams() {
			return rank.ErrNoTeams
		}
		join(p, string(team))
		return nil
	}, nil
}

func fieldWindow(b *rank.Board) *rank.Window {
	if !b.HasTeams() {
		return nil
	}
	return b.Windows[0]
}

// fieldValue leaves the field out for a player who has no team.
func fieldValue(team string) any {
	if team == "" {
		return nil
	}
	return team
}

func teamInOp(p *rank.PlayerTx, _ rank.Slot) any { return fieldValue(p.Get(memberships, p.ID)) }

// readTeams leaves out the team of a hidden player, because any reader can follow any player.
func (f *Feature) readTeams(ctx context.Context, slot rank.Slot, players []string) ([]any, error) {
	b, teams := slot.Board, make([]any, len(players))
	return teams, rank.EachShard(b, func(shard int) error {
		var queries []store.Query
		var into []*any
		for i, player := range players {
			if b.ShardOf(player) == shard {
				into = append(into, &teams[i])
				queries = append(queries, store.Query{Op: store.Get, Table: memberships, ID: player}, rank.HiddenQuery(player))
			}
		}
		for some := range slices.Chunk(queries, 2*playersAtOnce) {
			answers, _, err := f.host.Shard(b, shard).ReadOrStale(ctx, some...)
			if err != nil {
				return err
			}
			for ; len(answers) > 0; answers, into = answers[2:], into[1:] {
				if !rank.SaysHidden(answers[1]) {
					*into[0] = fieldValue(answers[0].Value)
				}
			}
		}
		return nil
	})
}
