package teams_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

var teamNames = []string{"blue", "green", "red"}

type modelScore struct {
	id, player, team, segment string
	points                    int
	at                        time.Time
}

// A model works every table out from the list of scores.
type model struct {
	operator, teamOperator, ties string
	best                         int

	scores []modelScore
	teamOf map[string]string
	hidden map[string]bool
}

type modelRow struct {
	id             string
	score, members int
	at             int64
}

func (m *model) settings() string {
	best := ""
	if m.best > 0 {
		best = fmt.Sprintf(`,"best":%d`, m.best)
	}
	return fmt.Sprintf(`"operator":%q,"ties":%q,"teams":{"operator":%q%s}`, m.operator, m.ties, m.teamOperator, best)
}

func (m *model) chooseRules(random *rand.Rand, keepsAll bool) {
	operators := []string{"add", "best", "latest"}
	if keepsAll {
		operators = append(operators, "average")
	}
	m.operator, m.teamOperator = pick(random, operators...), pick(random, "sum", "average")
	m.best, m.ties = pick(random, 0, 0, 1, 2, 3), pick(random, "shared", "first")
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func mean(total, n int) int { return int(math.Round(float64(total) / float64(n))) }

func (m *model) sort(rows []modelRow) []modelRow {
	slices.SortFunc(rows, func(a, b modelRow) int {
		if m.ties != "first" {
			a.at, b.at = 0, 0
		}
		return cmp.Or(b.score-a.score, cmp.Compare(a.at, b.at), strings.Compare(a.id, b.id))
	})
	return rows
}

func (m *model) members(team, segment string, since time.Time) (rows []modelRow) {
	byPlayer := map[string][]modelScore{}
	for _, s := range m.scores {
		if s.team == team && !m.hidden[s.player] && !s.at.Before(since) && (segment == "" || s.segment == segment) {
			byPlayer[s.player] = append(byPlayer[s.player], s)
		}
	}
	for player, scores := range byPlayer {
		stands, total := scores[len(scores)-1], 0
		for _, s := range scores {
			total += s.points
		}
		if m.operator == "best" {
			stands = slices.MaxFunc(scores, func(a, b modelScore) int { return a.points - b.points })
		}
		score := map[string]int{"add": total, "average": mean(total, len(scores)), "best": stands.points, "latest": stands.points}[m.operator]
		rows = append(rows, modelRow{id: player, score: score, at: stands.at.UnixNano()})
	}
	return m.sort(rows)
}

func (m *model) teams(segment string, since time.Time) (rows []modelRow) {
	for _, team := range teamNames {
		members := m.members(team, segment, since)
		row, counted := modelRow{id: team, members: len(members)}, members[:min(len(members), cmp.Or(m.best, len(members)))]
		for _, member := range counted {
			row.score, row.at = row.score+member.score, max(row.at, member.at)
		}
		if len(members) == 0 {
			continue
		}
		if m.teamOperator == "average" {
			row.score = mean(row.score, len(counted))
		}
		rows = append(rows, row)
	}
	return m.sort(rows)
}

func format(rows []modelRow) string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = strings.TrimSuffix(fmt.Sprint(row.id, " ", row.score, "/", row.members), "/0")
	}
	return strings.Join(texts, ", ")
}

// A run makes the same random changes to a board and to its model.
type run struct {
	node
	model
	random   *rand.Rand
	keepsAll bool
	posted   int
}

func (r *run) player() string { return fmt.Sprint("p", r.random.IntN(9)) }

func (r *run) points() int { return pick(r.random, -4, -1, 1, 2, 3, 5) }

func (s modelScore) posted(team string) rank.Score {
	score := rank.Score{Player: rank.ID(s.player), ID: rank.ID(s.id), Score: rank.Number(fmt.Sprint(s.points)), Team: rank.ID(team), At: &rank.Time{Time: s.at}}
	if s.segment != "" {
		score.Segments = []rank.ID{rank.ID(s.segment)}
	}
	return score
}

// postBatch changes several members of a team in one commit.
func (r *run) postBatch() {
	var batch []rank.Score
	for range 1 + r.random.IntN(8) {
		r.clock.Advance(time.Second)
		r.posted++
		player, named := r.player(), pick(r.random, "", "", "", "", "red", "red", "blue", "green")
		r.teamOf[player] = cmp.Or(named, r.teamOf[player])
		s := modelScore{fmt.Sprint("s", r.posted), player, r.teamOf[player], pick(r.random, "", "fr"), r.points(), r.clock.Now()}
		r.scores, batch = append(r.scores, s), append(batch, s.posted(named))
	}
	r.submit(batch...)
}

func (r *run) step() {
	ctx, player := r.t.Context(), r.player()
	switch kind := r.random.IntN(16); {
	case kind == 0:
		r.teamOf[player] = pick(r.random, "", "red", "blue")
		r.patch(player, strings.Replace(fmt.Sprintf(`{"team":%q}`, r.teamOf[player]), `""`, "null", 1))
	case kind <= 2:
		r.hidden[player] = !r.hidden[player]
		r.patch(player, fmt.Sprintf(`{"hidden":%t}`, r.hidden[player]))
	case kind == 3:
		r.patch(player, `{"name":"About to go"}`)
		require.NoError(r.t, r.Erase(ctx, "game", player, ""))
		r.scores = slices.DeleteFunc(r.scores, func(s modelScore) bool { return s.player == player })
		r.teamOf[player], r.hidden[player] = "", false
	case kind == 4:
		r.wait(day)
	case kind > 9 || !r.keepsAll || len(r.scores) == 0:
		r.postBatch()
	case kind <= 6:
		i := r.random.IntN(len(r.scores))
		_, err := r.Strike(ctx, "game", rank.ScoreRef{Player: r.scores[i].player, ID: r.scores[i].id})
		require.NoError(r.t, err)
		r.scores = slices.Delete(r.scores, i, i+1)
	case kind <= 8:
		s, named := &r.scores[r.random.IntN(len(r.scores))], pick(r.random, "", "green")
		s.points, s.team = r.points(), cmp.Or(named, s.team)
		_, err := r.PutScore(ctx, "game", s.posted(named), false)
		require.NoError(r.t, err)
	default:
		r.chooseRules(r.random, true)
		require.NoError(r.t, r.set("{"+r.settings()+"}"))
	}
}

func (r *run) check() {
	r.t.Helper()
	for window, since := range map[string]time.Time{"all": {}, "day": r.clock.Now().Truncate(day)} {
		for _, segment := range []string{"", "fr"} {
			table, team := rank.Table{Window: window, Segment: segment, OfTeams: true}, teamNames[r.posted%len(teamNames)]
			require.Equal(r.t, format(r.model.teams(segment, since)), r.rows(table), "%+v under %s", table, r.settings())
			table.OfTeams, table.Team = false, team
			require.Equal(r.t, format(r.members(team, segment, since)), r.rows(table), "%+v under %s", table, r.settings())
		}
	}
}

func TestTeamsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := &run{model: model{teamOf: map[string]string{}, hidden: map[string]bool{}}, random: rand.New(rand.NewPCG(seed, 7)), keepsAll: seed%2 == 0}
			r.chooseRules(r.random, r.keepsAll)
			history := map[bool]string{true: `"all"`, false: "0"}[r.keepsAll]
			r.node = newNode(t, memstore.New(), fmt.Sprintf(`{"shards":%d,"history":%s,"windows":[{"name":"all"},{"name":"day","every":"day","keep":2}],%s}`,
				1+seed/2%2*2, history, r.settings()))
			for range 40 {
				r.step()
				r.check()
			}
		})
	}
}
