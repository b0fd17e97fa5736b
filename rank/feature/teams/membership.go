package teams

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// field is the name of a player's team in a patch and in replies.
const field = "team"

// playersAtOnce bounds one read of memberships.
const playersAtOnce = 200

// maxFormerTeams is how many of the teams that a player has left are remembered.
const maxFormerTeams = 16

// memberships has each player's membership.
var memberships = rank.PerPlayer(store.Table{Name: "team"})

// A membership has the team that a player's next score counts for, and what it takes to tell that a token is out of date.
type membership struct {
	team   string
	since  int64    // when the team was chosen, in Unix milliseconds: a key's call, or the issue of a token
	former []string // the latest is last
}

// teamOf reads only the team from a membership's record.
func teamOf(record string) string {
	team, _, _ := strings.Cut(record, "\x00")
	return team
}

func membershipOf(p *rank.PlayerTx) membership { return parseMembership(p.Get(memberships, p.ID)) }

func parseMembership(record string) (m membership) {
	if fields := strings.Split(record, "\x00"); len(fields) > 1 {
		m.team, m.former = fields[0], fields[2:]
		m.since, _ = strconv.ParseInt(fields[1], 36, 64) // written by move
	}
	return m
}

// move puts the player in a team, or in none.
func (m *membership) move(p *rank.PlayerTx, team string, since int64) {
	if m.team != team {
		p.ReportMove(p.ID)
		m.former = slices.DeleteFunc(append(m.former, m.team), func(former string) bool { return former == team || former == "" })
	}
	fields := append([]string{team, strconv.FormatInt(since, 36)}, m.former[max(0, len(m.former)-maxFormerTeams):]...)
	p.Put(memberships, p.ID, strings.Join(fields, "\x00"))
}

// join puts a player in the team that a key chose. No token that they have already used can
// move them again, even one that was dated by a clock that is ahead.
func join(p *rank.PlayerTx, team string) {
	m := membershipOf(p)
	m.move(p, team, max(p.Now.UnixMilli(), m.since+1))
}

// claim follows a token that was issued after the player's team was chosen. If it cannot tell, because the token has no
// date or only the same whole second, it follows one that names a team which the player has not left.
func claim(p *rank.PlayerTx, team string, issued time.Time) {
	m, at := membershipOf(p), issued.UnixMilli()
	isNewer := at > m.since
	if issued.IsZero() || at == m.since || at == m.since-m.since%1000 {
		isNewer = team != m.team && !slices.Contains(m.former, team)
	}
	if isNewer {
		m.move(p, team, max(at, m.since))
	}
}

func assign(p *rank.PlayerTx, named string) string {
	team := teamOf(p.Get(memberships, p.ID))
	if named == "" || named == team {
		return team
	}
	join(p, named)
	return named
}

// joinRestored leaves a player who is restored from a backup in the last team that they scored for.
func joinRestored(p *rank.PlayerTx, before, after *rank.LogEntry) {
	if before == nil && after.Team != "" {
		assign(p, after.Team)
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
		if p.Board.HasHadTeams() {
			join(p, string(team))
		}
		return nil
	}, nil
}

func fieldWindow(b *rank.Board) *rank.Window {
	if !b.HasTeams() {
		return nil
	}
	return b.Windows[0]
}

// fieldValue takes a membership's record. It leaves the field out for a player who has no team.
func fieldValue(record string) any {
	if team := teamOf(record); team != "" {
		return team
	}
	return nil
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
