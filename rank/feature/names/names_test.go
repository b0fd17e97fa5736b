package names_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A game is a node with a board called game. Its tasks run only when a search is settling.
type game struct {
	ranktest.Node
	*names.Feature
	t     *testing.T
	clock *ranktest.Clock
}

func newGame(t *testing.T, s store.Store, f *names.Feature, settings string) game {
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	g := game{ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet}, f), f, t, clock}
	g.NewBoard(t, "game", settings)
	return g
}

func scoreOf(player, name string, points int, segments ...rank.ID) rank.Score {
	score := rank.Score{Player: rank.ID(player), Score: rank.Number(fmt.Sprint(points)), Segments: segments}
	if name != "" {
		score.Name = &name
	}
	return score
}

func (g game) post(scores ...rank.Score) {
	outcomes, err := g.SubmitAll(g.t.Context(), "game", scores)
	require.NoError(g.t, err)
	for _, outcome := range outcomes {
		require.NoError(g.t, outcome.Err)
	}
}

func (g game) patch(player string, patch rank.Patch) {
	_, err := g.Patch(g.t.Context(), "game", player, patch)
	require.NoError(g.t, err)
}

func (g game) search(query names.Search) *names.Results {
	results, err := g.Search(g.t.Context(), "game", query)
	if require.NoError(g.t, err); results.Settling {
		require.NoError(g.t, g.RunDueTasks(g.t.Context()))
		results, err = g.Search(g.t.Context(), "game", query)
		require.NoError(g.t, err)
	}
	require.False(g.t, results.Settling)
	return results
}

// found formats a search's results as "ann 1, bo -".
func (g game) found(query names.Search) string {
	var rows []string
	for _, e := range g.search(query).Entries {
		if e.Rank == nil {
			rows = append(rows, e.Player+" -")
		} else {
			rows = append(rows, fmt.Sprint(e.Player, " ", *e.Rank))
		}
	}
	return strings.Join(rows, ", ")
}

func (g game) board() *rank.Board {
	b, err := g.LoadBoard(g.t.Context(), "game")
	require.NoError(g.t, err)
	return b
}

func (g game) indexSize() (rows int) {
	for n := range g.board().Shards {
		answers, err := g.Shard(g.board(), n).Read(g.t.Context(), store.Query{Op: store.Size, Table: names.Words()})
		require.NoError(g.t, err)
		rows += answers[0].Count
	}
	return rows
}

func TestAnyReaderFindsUnrankedPlayers(t *testing.T) {
	t.Parallel()
	for _, f := range []*names.Feature{names.New(), names.NewIndexed(2000)} {
		g := newGame(t, memstore.New(), f, `{"history":"all","min_scores":2,"shards":2}`)
		g.post(scoreOf("a", "Lee A", 7), scoreOf("b", "Lee B", 1), scoreOf("b", "", 2), scoreOf("hidden", "Lee C", 5), rank.Score{Player: "lee", Status: "DNF"})
		g.patch("hidden", rank.Patch{Hidden: new(true)})
		require.Equal(t, "lee -, a -, b 1", g.found(names.Search{Name: "lee"}))
		require.Equal(t, "lee -, a -, b 1, hidden -", g.found(names.Search{Name: "lee", Everyone: true}))
		for _, everyone := range []bool{false, true} {
			found := g.search(names.Search{Name: "lee", Everyone: everyone}).Entries
			require.EqualValues(t, "DNF", found[0].Status)
			require.EqualValues(t, "7", found[1].Score)
		}
	}
}

func TestANameIsFoundHoweverItIsTyped(t *testing.T) {
	t.Parallel()
	for _, f := range []*names.Feature{names.New(), names.NewIndexed(2000)} {
		g := newGame(t, memstore.New(), f, `{}`)
		for name, queries := range map[string][]string{
			"Zoë  Chen":        {"zoe", "ZOE\u0308", "che", " zoë   c", "ｃｈ"},
			"Jean-Luc O’Brien": {"luc", "jean-l", "o'b", "brien"},
			"Łukasz Sørensen":  {"lukasz", "soren"},
			"Straße":           {"STRASS"},
			"İpek Işık":        {"ipek", "isik"},
			"ΟΔΥΣΣΈΑΣ":         {"οδυσσεας"},
			"Фёдор":            {"фед"},
			"김민준":              {"김"},
			"🔥Blaze":           {"🔥", "bla"},
		} {
			g.post(scoreOf("p", name, 1))
			for _, query := range queries {
				require.Equal(t, "p 1", g.found(names.Search{Name: query}), "%q in %q", query, name)
			}
			require.Empty(t, g.found(names.Search{Name: "p"}), "a named player is not found by id")
			require.Empty(t, g.found(names.Search{Name: "hen"}), "nor by the middle of a word")
		}
		for _, query := range []string{" ", "\u0301", "a\x00"} {
			_, err := g.Search(t.Context(), "game", names.Search{Name: query})
			require.True(t, rank.HasCode(err, rank.CodeInvalid), "%q", query)
		}
	}
}

// spellings gives the plain form of each word that the model's names are made of.
var spellings = map[string]string{"Ann": "ann", "ANNA": "anna", "Åsa": "asa", "A\u030asa": "asa", "bo": "bo", "Böll": "boll", "p1": "p1"}

type modelPlayer struct {
	name, plain string
	score       int
	hidden, red bool
}

type model map[string]*modelPlayer

func (m model) found(query names.Search) string {
	shown := func(p *modelPlayer) bool { return p.score > 0 && !p.hidden && (query.Segment == "" || p.red) }
	text := func(id string) string { return cmp.Or(m[id].plain, id) }
	var rows []string
	for _, id := range slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(text(a), text(b)), cmp.Compare(a, b)) }) {
		place := 1
		for _, other := range m {
			if shown(other) && other.score > m[id].score {
				place++
			}
		}
		switch {
		case !strings.Contains(" "+text(id), " "+query.Name):
		case shown(m[id]):
			rows = append(rows, fmt.Sprint(id, " ", place))
		case query.Everyone:
			rows = append(rows, id+" -")
		}
	}
	return strings.Join(rows[:min(len(rows), query.Limit)], ", ")
}

// change makes one random change to the game and the model. Even players score in the segment red.
func (m model) change(g game, random *rand.Rand) {
	n, all := random.IntN(30), slices.Sorted(maps.Keys(spellings))
	id, first, last := fmt.Sprint("p", n), all[random.IntN(len(all))], all[random.IntN(len(all))]
	name, plain := first+" "+last, spellings[first]+" "+spellings[last]
	p := cmp.Or(m[id], &modelPlayer{red: n%2 == 0})
	switch action := random.IntN(100); {
	case action < 55:
		score := scoreOf(id, "", 1+random.IntN(5))
		if p.red {
			score.Segments = []rank.ID{"red"}
		}
		g.post(score)
		m[id], p.score = p, p.score+int(score.Score[0]-'0')
	case action < 75:
		g.patch(id, rank.Patch{Description: rank.Description{Name: &name}})
		m[id], p.name, p.plain = p, name, plain
	case action == 75:
		require.NoError(g.t, g.Reset(g.t.Context(), "game"))
		clear(m)
	case m[id] == nil:
	case action < 80:
		g.patch(id, rank.Patch{Description: rank.Description{Name: new("")}})
		p.name, p.plain = "", ""
	case action < 92:
		p.hidden = !p.hidden
		g.patch(id, rank.Patch{Hidden: &p.hidden})
	default:
		require.NoError(g.t, g.Erase(g.t.Context(), "game", id, ""))
		delete(m, id)
	}
}

func TestSearchesAgreeWithAModel(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		for seed, f := range []*names.Feature{names.New(), names.NewIndexed(2000), names.NewIndexed(2000)} {
			g, m, random := newGame(t, site(), f, fmt.Sprintf(`{"shards":%d}`, 3-seed)), model{}, rand.New(rand.NewPCG(uint64(seed), 1))
			for step := range 150 {
				if m.change(g, random); step < 40 { // so that the task has players to index
					continue
				}
				query := names.Search{
					Name:  []string{"a", "ann", "anna", "ann b", "b", "p", "p1", "nn"}[random.IntN(8)],
					Limit: 1 + random.IntN(12), Everyone: random.IntN(2) == 0, Table: rank.Table{Segment: []string{"", "red"}[random.IntN(2)]},
				}
				require.Equal(t, m.found(query), g.found(query), "seed %d, step %d, %+v", seed, step, query)
			}
			for id := range m {
				require.NoError(t, g.Erase(t.Context(), "game", id, ""))
			}
			require.Zero(t, g.indexSize(), "an erase leaves nothing in the index")
			require.NoError(t, g.DeleteBoard(t.Context(), "game"))
		}
	})
}

func TestOnlyALargeBoardThatIsSearchedHasAnIndex(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.New(), `{}`)
	g.post(scoreOf("ann", "Ann Smith", 9, "red"))
	require.Equal(t, "ann 1", g.found(names.Search{Name: "smi", Everyone: true}))
	var scores []rank.Score
	for i := range 2500 {
		scores = append(scores, scoreOf(fmt.Sprint("p", i), fmt.Sprintf("Sam %04d", i), 1))
	}
	g.post(scores...)
	require.Equal(t, "ann 1", g.found(names.Search{Name: "s", Table: rank.Table{Segment: "red"}}))
	require.Zero(t, g.indexSize())

	results, err := g.Search(t.Context(), "game", names.Search{Name: "smi"})
	require.NoError(t, err)
	require.False(t, results.Settling)
	require.Len(t, results.Entries, 1, "the first search misses nobody, although the index is not yet filled")
	require.NoError(t, g.RunDueTasks(t.Context()))
	require.Equal(t, "ann 1", g.found(names.Search{Name: "smi"}))
	require.Equal(t, 2*2501+2500, g.indexSize(), "two words each, and an alias for each name whose words are not in order")

	many := g.search(names.Search{Name: "s"})
	require.True(t, many.Partial)
	require.Len(t, many.Entries, names.DefaultLimit)
	require.False(t, g.search(names.Search{Name: "sam 2"}).Partial)
	require.Equal(t, "p2499 2", g.found(names.Search{Name: "sam 2499"}))
}

func TestASearchOfABoardTooLargeToScanIsSettlingUntilItsIndexIsFilled(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.NewIndexed(2000), `{}`)
	g.post(scoreOf("ann", "Ann Smith", 9))
	results, err := g.Search(t.Context(), "game", names.Search{Name: "smi"})
	require.NoError(t, err)
	require.True(t, results.Settling)
	require.Equal(t, "ann 1", g.found(names.Search{Name: "smi"}))
}

func TestAModeratorFindsPlayersWhoNeverHadAVisibleRow(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.NewIndexed(2000), `{}`)
	g.patch("a-hidden", rank.Patch{Hidden: new(true)})
	g.post(rank.Score{Player: "a-early", Status: "DNF"})
	require.Equal(t, "a-early -, a-hidden -", g.found(names.Search{Name: "a", Everyone: true}))

	g.patch("b-hidden", rank.Patch{Hidden: new(true)})
	g.post(rank.Score{Player: "b-late", Status: "DNF"}, scoreOf("b-hidden", "", 1))
	require.Equal(t, "b-hidden -, b-late -", g.found(names.Search{Name: "b", Everyone: true}))
	require.Equal(t, "b-late -", g.found(names.Search{Name: "b"}))
}

func TestTheIndexFollowsAReplace(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.NewIndexed(2000), `{}`)
	g.post(scoreOf("a", "Ann Old", 1), scoreOf("b", "Ann Kept", 2))
	require.NoError(t, g.Replace(t.Context(), "game", func(d *rank.Draft) error {
		require.Equal(t, "b 1, a 2", g.found(names.Search{Name: "ann"}))
		return d.Submit(t.Context(), scoreOf("b", "", 1), scoreOf("c", "Ann New", 5))
	}))
	require.Equal(t, "b 2, c 1", g.found(names.Search{Name: "ann", Everyone: true}))
}

func TestAnIdleGuestLeavesTheIndex(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.NewIndexed(2000), `{"guests":true}`)
	require.Empty(t, g.found(names.Search{Name: "gus"}))
	guest, err := g.AdmitGuest(t.Context(), "game", "Gus", netip.MustParseAddr("192.0.2.1"))
	require.NoError(t, err)
	require.NoError(t, g.Do(t.Context(), g.board(), &rank.PlayerOp{Player: guest.Player, Run: func(p *rank.PlayerTx) error {
		return p.UpdateProfile(true, &guest.Name, nil)
	}}))
	require.Equal(t, guest.Player+" -", g.found(names.Search{Name: "gus", Everyone: true}))
	g.clock.Advance(rank.GuestLife + 48*time.Hour)
	require.NoError(t, g.RunDueTasks(t.Context()))
	require.Zero(t, g.indexSize())
}

func TestAPlayerWhoIsOnlyInTheIndexIsListedAndErased(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.NewIndexed(2000), `{"windows":[{"name":"day","every":"day","keep":1}]}`)
	g.post(scoreOf("player_42", "", 1))
	require.Equal(t, "player_42 1", g.found(names.Search{Name: "42"}))
	g.clock.Advance(72 * time.Hour)
	require.NoError(t, g.RunDueTasks(t.Context()))
	list, err := g.Players(t.Context(), "game", "", 0)
	require.NoError(t, err)
	require.Equal(t, []rank.ListedPlayer{{Player: "player_42"}}, list.Entries)
	require.NoError(t, g.Erase(t.Context(), "game", "player_42", ""))
	require.Zero(t, g.indexSize())
}
