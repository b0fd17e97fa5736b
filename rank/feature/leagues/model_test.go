package leagues_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/leagues"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

var tiers = []string{"bronze", "silver", "gold"}

// A model is a league written as plainly as its rules, with every player moved when a period ends.
type model struct {
	size, promote, demote int
	dense                 bool
	shardOf               func(string) int

	tier    map[string]int
	hidden  map[string]bool
	points  map[string]int
	groups  map[string]*[]string // by player; "" is an erased player's seat
	filling map[[2]int]*[]string // by shard and tier
}

func (m *model) seat(player string) {
	if _, scored := m.points[player]; !scored || m.hidden[player] || m.groups[player] != nil {
		return
	}
	key := [2]int{m.shardOf(player), m.tier[player]}
	if m.filling[key] == nil || len(*m.filling[key]) == m.size {
		m.filling[key] = new([]string)
	}
	m.groups[player] = m.filling[key]
	*m.groups[player] = append(*m.groups[player], player)
}

func (m *model) erase(player string) {
	if g := m.groups[player]; g != nil {
		(*g)[slices.Index(*g, player)] = ""
	}
	delete(m.groups, player)
	delete(m.points, player)
	delete(m.tier, player)
	delete(m.hidden, player)
}

func (m *model) members(player string) []string {
	if m.groups[player] == nil || m.hidden[player] {
		return nil
	}
	members := slices.DeleteFunc(slices.Clone(*m.groups[player]), func(p string) bool { return p == "" || m.hidden[p] })
	slices.SortFunc(members, func(a, b string) int { return cmp.Or(m.points[b]-m.points[a], strings.Compare(a, b)) })
	return members
}

func (m *model) standing(player string) (s leagues.Standing) {
	members, place, better := m.members(player), 1, map[int]bool{}
	if members == nil {
		return s
	}
	for _, other := range members {
		if m.points[other] > m.points[player] {
			place, better[m.points[other]] = place+1, true
		}
	}
	if s = (leagues.Standing{Tier: tiers[m.tier[player]], Rank: place, Zone: leagues.Stay}); m.dense {
		s.Rank = len(better) + 1
	}
	if place <= m.promote {
		if m.tier[player] < len(tiers)-1 {
			s.Zone = leagues.Promote
		}
	} else if place > len(members)-m.demote && m.tier[player] > 0 {
		s.Zone = leagues.Demote
	}
	return s
}

// endPeriod returns each member's result.
func (m *model) endPeriod() map[string]leagues.Standing {
	all := map[string]leagues.Standing{}
	for player := range m.groups {
		if !m.hidden[player] {
			all[player] = m.standing(player)
		}
	}
	for player, s := range all {
		m.tier[player] += map[leagues.Zone]int{leagues.Promote: 1, leagues.Demote: -1}[s.Zone]
	}
	m.points, m.groups, m.filling = map[string]int{}, map[string]*[]string{}, map[[2]int]*[]string{}
	return all
}

func TestALeagueAgreesWithANaiveModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 7))
		m := &model{size: 2 + random.IntN(6), promote: 1 + random.IntN(2), demote: random.IntN(3), dense: seed%4 == 0, tier: map[string]int{}, hidden: map[string]bool{}}
		more := fmt.Sprintf(`,"shards":%d`, 1+random.IntN(3))
		if m.dense {
			more = `,"ties":"dense"`
		}
		n := newNode(t, memstore.New(), league(m.size, m.promote, m.demote)+more+`,"windows":[{`+daily+`,"keep":2}]`)
		b, err := n.LoadBoard(t.Context(), "game")
		require.NoError(t, err)
		m.shardOf = b.ShardOf
		for range 7 {
			want := m.endPeriod()
			n.wait(day)
			got := map[string]leagues.Standing{}
			for _, r := range n.all() {
				got[*r.Player] = leagues.Standing{Tier: r.Tier, Rank: r.Rank, Zone: leagues.Zone(r.Outcome)}
			}
			require.Equal(t, want, got, "seed %d", seed)
			for range 40 {
				step(t, n, m, random)
			}
		}
	}
}

// step makes one random change to the league and to its model, and compares one player's group.
func step(t *testing.T, n node, m *model, random *rand.Rand) {
	t.Helper()
	player := fmt.Sprint("p", random.IntN(25))
	switch _, scored := m.points[player]; {
	case random.IntN(12) == 0 || m.hidden[player] && random.IntN(2) == 0:
		m.hidden[player] = !m.hidden[player]
		n.hide(player, m.hidden[player])
		m.seat(player)
	case scored && random.IntN(15) == 0:
		m.erase(player)
		require.NoError(t, n.Erase(t.Context(), "game", player, ""))
	case scored && random.IntN(8) == 0:
		m.points[player] = random.IntN(5)
		require.NoError(t, n.Correct(t.Context(), "game", rank.Table{}, player, rank.Correction{Score: rank.Number(fmt.Sprint(m.points[player]))}))
	default:
		points := random.IntN(4)
		m.points[player] += points
		m.seat(player)
		got := n.post(player, points)
		got.Group = ""
		require.Equal(t, m.standing(player), got)
	}

	player = fmt.Sprint("p", random.IntN(25))
	var rows []string
	for _, member := range m.members(player) {
		rows = append(rows, fmt.Sprint(m.standing(member).Rank, " ", member, " ", m.points[member]))
	}
	require.Equal(t, strings.Join(rows, ", "), n.group(player, ""))
	if standing, err := n.Player(t.Context(), "game", rank.Table{}, player, rank.NoNeighbours); rows != nil {
		require.NoError(t, err)
		got := standingIn(standing.Features)
		got.Group = ""
		require.Equal(t, m.standing(player), got)
	}
}
