package matches_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// A model has ratings in the board's smallest unit. It works out each player's games from their own side.
type model struct {
	start, k, point float64
	ratings         map[string]float64
}

func (m *model) play(places map[string]int) {
	for player := range places {
		if _, known := m.ratings[player]; !known {
			m.ratings[player] = m.start * m.point
		}
	}
	before := maps.Clone(m.ratings)
	for player, place := range places {
		for other, otherPlace := range places { // a player draws with themselves, which moves nothing
			outcome := 0.5
			if place < otherPlace {
				outcome = 1
			} else if place > otherPlace {
				outcome = 0
			}
			expected := 1 / (1 + math.Pow(10, (before[other]-before[player])/m.point/400))
			m.ratings[player] += math.Round(m.k * m.point * (outcome - expected) / float64(len(places)-1))
		}
	}
}

func TestEloAgreesWithANaiveModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, decimals := rand.New(rand.NewPCG(seed, 0)), int(seed%4)
			m := model{float64(random.IntN(2000)), float64(1 + random.IntN(80)), math.Pow10(decimals), map[string]float64{}}
			n := start(t, fmt.Sprintf(`{"elo":{"start":%v,"k":%v},"decimals":%d,"windows":[{"name":"all"},{"name":"gained"}]}`, m.start, m.k, decimals))
			var sent []string
			for i := range 60 {
				places, text := map[string]int{}, ""
				for _, p := range random.Perm(10)[:2+random.IntN(6)] {
					player := fmt.Sprint("p", p)
					places[player] = 1 + random.IntN(4)
					text += fmt.Sprintf("%s:%d ", player, places[player])
				}
				sent = append(sent, match(fmt.Sprint("m", i), text))
				n.OK("POST", "b/matches", sent[i])
				m.play(places)
				require.Contains(t, n.OK("POST", "b/matches", sent[random.IntN(len(sent))]).Body, `"duplicate":true`)

				for window, offset := range map[string]float64{"all": 0, "gained": m.start} {
					got := map[string]float64{}
					for _, entry := range n.Page("b/entries?fresh=true&window=" + window).Entries {
						score, err := strconv.ParseFloat(string(entry.Score), 64)
						require.NoError(t, err)
						got[entry.Player] = math.Round((score + offset) * m.point)
					}
					require.Equal(t, m.ratings, got, "window %s after match %d", window, i)
				}
			}
		})
	}
}
