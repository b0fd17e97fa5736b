package names_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func (g game) resolve(texts ...string) []names.Match {
	matches, err := g.Resolve(g.t.Context(), g.board(), texts)
	require.NoError(g.t, err)
	return matches
}

// A scanCounter counts the reads of scans.
type scanCounter struct {
	store.Store
	scans atomic.Int64
}

func (s *scanCounter) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if len(queries) > 0 && queries[0].Op == store.Scan {
		s.scans.Add(1)
	}
	return s.Store.Read(ctx, shard, queries)
}

func TestResolveFindsWholeNamesAndIDs(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		g := newGame(t, site(), names.New(), `{"shards":3}`)
		g.post(scoreOf("u1", "Zoë Chen", 1), scoreOf("Otters", "", 1), scoreOf("u2", "Sam", 1), scoreOf("sam", "Samuel", 1), scoreOf("bo", "Bo", 1))
		g.patch("Otters", rank.Patch{Hidden: new(true)})
		matches := g.resolve(" ZOE\u0308\u00a0 chen", "Zoe Chen", "CHEN, Zoë", "Zoë", "otters", "U1", "Sam", "BO")
		zoe := []names.Player{{ID: "u1", Name: "Zoë Chen"}}
		require.Equal(t, []names.Match{
			{Players: zoe},
			{Near: zoe},
			{Near: zoe},
			{},
			{Players: []names.Player{{ID: "Otters"}}},
			{Players: zoe},
			{Players: []names.Player{{ID: "sam", Name: "Samuel"}, {ID: "u2", Name: "Sam"}}},
			{Players: []names.Player{{ID: "bo", Name: "Bo"}}},
		}, matches)
	})
}

func TestResolveFindsTheSamePlayersWithTheIndexAsWithAScan(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		texts := []string{
			"ann", "Ann", "Änn", "ann lee", "Ann  Lee", "Lee Ann", "Lee, Ann", "lee", "Jean-Luc", "luc", "42", ",", "\u0301",
			strings.Repeat("\ufdfa", 20) + "a", strings.Repeat("\ufdfa", 20) + "b", // these differ only after the index's limit
		}
		counter := &scanCounter{Store: site()}
		indexed := newGame(t, counter, names.NewIndexed(2000), `{"shards":2}`)
		scanned := newGame(t, memstore.New(), names.New(), `{}`)
		random := rand.New(rand.NewPCG(1, 2))
		for step := range 80 {
			id, name, action := texts[random.IntN(len(texts))], texts[random.IntN(len(texts))], random.IntN(5)
			for _, g := range []game{indexed, scanned} {
				switch g.post(scoreOf(id, "", 1)); action {
				case 0, 1:
					g.patch(id, rank.Patch{Description: rank.Description{Name: &name}})
				case 2:
					g.patch(id, rank.Patch{Description: rank.Description{Name: new("")}})
				case 3:
					require.NoError(t, g.Erase(t.Context(), "game", id, ""))
				}
			}
			if step < 20 { // so that the task has players to index
				continue
			}
			indexed.search(names.Search{Name: "ann"})
			before := counter.scans.Load()
			for i, match := range scanned.resolve(texts...) {
				require.Equal(t, []names.Match{match}, indexed.resolve(texts[i]), "step %d, %q", step, texts[i])
			}
			require.Equal(t, before, counter.scans.Load())
		}
	})
}

func TestResolveScansWhenTheIndexMayMissSomeone(t *testing.T) {
	t.Parallel()
	g := newGame(t, memstore.New(), names.NewIndexed(0), `{}`)
	for i := range 60 {
		g.post(scoreOf(fmt.Sprint("p", i), "Zoe", 1))
	}
	g.post(scoreOf("z", "Zoë", 1))
	want := []names.Player{{ID: "z", Name: "Zoë"}}

	results, err := g.Search(t.Context(), "game", names.Search{Name: "zoe"})
	require.NoError(t, err)
	require.True(t, results.Settling)
	require.Equal(t, want, g.resolve("zoë")[0].Players, "while it is being filled")

	require.True(t, g.search(names.Search{Name: "zoe"}).Partial)
	require.Equal(t, want, g.resolve("zoë")[0].Players, "among more players than one look-up reads")
}

func TestResolveFindsAnExactIDWithNoScoreButNoExpiredPlayer(t *testing.T) {
	t.Parallel()
	for _, f := range []*names.Feature{names.New(), names.NewIndexed(2000)} {
		g := newGame(t, memstore.New(), f, `{"windows":[{"name":"day","every":"day","keep":1}]}`)
		g.post(scoreOf("otters", "", 1))
		g.search(names.Search{Name: "otters"})
		g.clock.Advance(72 * time.Hour)
		require.NoError(t, g.RunDueTasks(t.Context()))
		g.patch("Sam", rank.Patch{Hidden: new(true)})
		g.post(scoreOf("u2", "sam", 1))
		require.Equal(t, []names.Match{{}, {Players: []names.Player{{ID: "Sam"}, {ID: "u2", Name: "sam"}}}}, g.resolve("Otters", "Sam"))
	}
}
