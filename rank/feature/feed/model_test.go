package feed_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A model is a daily board, ranked by counting.
type model struct {
	scores map[string]int
	hidden map[string]bool
	places int
}

func (m model) ranks() map[string]int {
	ranks := map[string]int{}
	for player, score := range m.scores {
		place := 1
		for other, better := range m.scores {
			if better > score && !m.hidden[other] {
				place++
			}
		}
		if place <= m.places && !m.hidden[player] {
			ranks[player] = place
		}
	}
	return ranks
}

// step makes one random change to the board and to the model. It returns a player whom it erased.
func (m *model) step(n node, random *rand.Rand) (erased string) {
	player, ctx := fmt.Sprint("p", random.IntN(20)), n.t.Context()
	switch choice := random.IntN(100); {
	case choice < 78:
		points := random.IntN(16) - 6
		n.score(player, points)
		m.scores[player] += points
	case choice < 90:
		m.hidden[player] = !m.hidden[player]
		n.hide(player, m.hidden[player])
	case choice < 94:
		n.score(player, 0)
		require.NoError(n.t, n.Erase(ctx, "game", player, ""))
		delete(m.scores, player)
		delete(m.hidden, player)
		return player
	case choice < 97:
		m.places = 1 + random.IntN(5)
		n.NewBoard(n.t, "game", fmt.Sprintf(`{"announce":%d}`, m.places))
	case choice < 99:
		n.clock.Advance(day)
		clear(m.scores)
	default:
		require.NoError(n.t, n.Reset(ctx, "game"))
		clear(m.scores)
		clear(m.hidden)
	}
	return ""
}

func TestAnnouncementsFollowANaiveModel(t *testing.T) {
	t.Parallel()
	for seed, open := range []func(testing.TB) ranktest.Site{ranktest.Redis, inMemory, inMemory} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			site, random := open(t), rand.New(rand.NewPCG(uint64(seed), 18))
			settings := fmt.Sprintf(`{"announce":3,"shards":%d,"windows":[{"name":"daily","every":"day"},{"name":"all"}]}`, []int{2, 1, 3}[seed])
			f := follower{node: newNode(t, site(), feed.Options{}, settings)}
			nodes := []node{f.node, join(t, site(), f.clock, feed.Options{})}
			m, told := model{map[string]int{}, map[string]bool{}, 3}, map[string]int{}
			for round := range 80 {
				var erasedRanks []int
				for range 1 + random.IntN(5) {
					if erased := m.step(nodes[random.IntN(2)], random); told[erased] != 0 {
						erasedRanks = append(erasedRanks, told[erased])
						delete(told, erased)
					}
				}
				before := maps.Clone(told)
				for _, c := range f.changes(time.Second) {
					if c.Player == "" {
						require.Zero(t, c.Rank)
						require.Contains(t, erasedRanks, c.Previous, "round %d", round)
						i := slices.Index(erasedRanks, c.Previous)
						erasedRanks = slices.Delete(erasedRanks, i, i+1)
						continue
					}
					require.Equal(t, told[c.Player], c.Previous, "round %d: %v", round, c)
					require.Equal(t, before[c.Player], c.Previous, "round %d: a second event for %v", round, c)
					require.NotEqual(t, c.Previous, c.Rank)
					told[c.Player] = c.Rank
				}
				maps.DeleteFunc(told, func(_ string, place int) bool { return place == 0 })
				require.Equal(t, m.ranks(), told, "round %d", round)
				require.Empty(t, erasedRanks, "round %d", round)
			}
		})
	}
}

func inMemory(testing.TB) ranktest.Site {
	s := memstore.New()
	return func() store.Store { return s }
}

// The clock runs so fast here that leases expire, so runs of one task overlap.
func TestRanksChainWhileTwoNodesWriteAndAnnounce(t *testing.T) {
	t.Parallel()
	site := ranktest.RedisWithSQL(t)
	f := follower{node: newNode(t, site(), feed.Options{}, `{"announce":3,"shards":2}`)}
	var writers, runners sync.WaitGroup
	var written atomic.Bool
	for seed, n := range []node{f.node, join(t, site(), f.clock, feed.Options{})} {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), 18))
			for range 100 {
				score := rank.Score{Player: rank.ID(fmt.Sprint("p", random.IntN(12))), Score: rank.Number(fmt.Sprint(random.IntN(41) - 20))}
				_, err := n.Submit(t.Context(), "game", score)
				assert.NoError(t, err)
			}
		})
		runners.Go(func() {
			for ; !written.Load(); time.Sleep(time.Millisecond) {
				n.clock.Advance(time.Second)
				_ = n.RunDueTasks(t.Context()) // a run may lose its lease
			}
		})
	}
	writers.Wait()
	written.Store(true)
	runners.Wait()

	told, want := map[string]int{}, map[string]int{}
	for _, c := range append(f.changes(time.Hour), f.changes(time.Hour)...) {
		require.Equal(t, told[c.Player], c.Previous, c)
		told[c.Player] = c.Rank
	}
	page, err := f.Page(t.Context(), "game", rank.View{Limit: 12, MaxRank: 3})
	require.NoError(t, err)
	for _, e := range page.Entries {
		want[e.Player] = e.Rank
	}
	maps.DeleteFunc(told, func(_ string, place int) bool { return place == 0 })
	assert.Equal(t, want, told)
}
