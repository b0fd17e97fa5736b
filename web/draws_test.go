package web_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

// scatter makes a board of players p0, p1, … whose scores, from -10 to 19, often tie.
func scatter(n *webtest.Node, board, settings string, players int) {
	random := rand.New(rand.NewPCG(7, 7))
	scores := make([]map[string]any, players)
	for i := range scores {
		scores[i] = map[string]any{
			"player": fmt.Sprint("p", i), "name": fmt.Sprint("P", i), "score": random.IntN(30) - 10,
			"segments": []string{fmt.Sprint("half", i%2), fmt.Sprint("third", i%3)},
		}
	}
	n.OK("PUT", board, settings)
	n.OK("POST", board+"/scores/batch?rank=false", map[string]any{"scores": scores})
}

func drawFrom(n *webtest.Node, path string) (draw rank.Draw) {
	n.OK("GET", path, nil).Into(&draw)
	return draw
}

func TestDrawingEverythingGivesExactlyTheView(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		for i, settings := range []string{`{}`, `{"ties":"dense"}`, `{"ties":"first"}`, `{"shards":5}`, `{"shards":3,"ties":"first","order":"asc"}`} {
			board := fmt.Sprint("b", i)
			scatter(n, board, settings, 230)
			for _, view := range []string{
				"", "max_rank=10", "min_rank=9&max_rank=25", "min_rank=500", "min_score=12", "max_score=-3", "min_score=0&max_score=5&max_rank=120",
				"min_score=5&max_score=4", "segment=half0&max_rank=20", "segment=none", "segment=half1&segment=third0&min_score=3", "tag=half1&max_rank=4",
				"player=p1&player=p2&player=p3&player=nobody",
			} {
				want, draw := n.Page(board+"/entries?limit=1000&"+view), drawFrom(n, board+"/draw?count=1000&"+view)
				require.ElementsMatch(t, want.Entries, draw.Entries, "%s %s", settings, view)
				require.Equal(t, []int{len(want.Entries), want.Total}, []int{draw.Pool, draw.Total}, "%s %s", settings, view)
			}
		}
	})
}

// isUniform is a chi-squared test that a fair draw fails about once in 10,000 seeds.
func isUniform(counts map[string]int, pool int) bool {
	var total, squares float64
	for _, count := range counts {
		total, squares = total+float64(count), squares+float64(count*count)
	}
	k := float64(pool - 1)
	return squares*float64(pool)/total-total < k*math.Pow(1-2/(9*k)+3.72*math.Sqrt(2/(9*k)), 3)
}

func TestDrawsAreUniformOverUnevenShards(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		scatter(n, "raffle", `{"shards":4,"ties":"first"}`, 60)
		const pool = 14
		for view, draws := range map[string]int{"max_rank=14&count=3": 250, "max_rank=14&count=500&repeats=true": 3, "tag=half0&max_rank=14&count=3": 250} {
			all, first := map[string]int{}, map[string]int{}
			for seed := range draws {
				draw := drawFrom(n, fmt.Sprintf("raffle/draw?%s&seed=%d", view, seed))
				require.Equal(t, pool, draw.Pool)
				first[draw.Entries[0].Player]++
				for _, e := range draw.Entries {
					all[e.Player]++
				}
			}
			require.Len(t, all, pool, view)
			require.True(t, isUniform(all, pool) && isUniform(first, pool), "%s: %v %v", view, all, first)
		}

		// The test must tell this from a draw that picks a shard first, and then a row of it.
		b, err := n.Parts.Host.LoadBoard(ctx, "raffle")
		require.NoError(t, err)
		shards, biased, random := make([][]string, b.Shards), map[string]int{}, rand.New(rand.NewPCG(1, 1))
		for _, e := range n.Page("raffle/entries?limit=14").Entries {
			shards[b.ShardOf(e.Player)] = append(shards[b.ShardOf(e.Player)], e.Player)
		}
		for range 750 {
			if players := shards[random.IntN(b.Shards)]; len(players) > 0 {
				biased[players[random.IntN(len(players))]]++
			}
		}
		require.False(t, isUniform(biased, pool), "%v", shards)
	})
}

func TestADrawRepeatsOnlyWithItsSeed(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		a, b := webtest.Start(t, site()), webtest.Start(t, site())
		scatter(a, "raffle", `{"shards":2}`, 100)
		require.Equal(t, drawFrom(a, "raffle/draw?count=20&seed=x"), drawFrom(b, "raffle/draw?count=20&seed=x"))
		require.NotEqual(t, drawFrom(a, "raffle/draw?count=20"), drawFrom(a, "raffle/draw?count=20"))
		require.Len(t, drawFrom(a, "raffle/draw").Entries, 1)
		require.Empty(t, drawFrom(a, "raffle/draw?min_score=99&repeats=true").Entries)
		for _, bad := range []string{"count=0", "count=1001", "limit=3", "repeats=maybe", "min_score=x"} {
			a.Call("GET", "raffle/draw?"+bad, nil).Refused(400, rank.CodeInvalid)
		}
	})
}

func TestADrawStaysDistinctAndInItsViewWhileScoresMove(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		scatter(n, "raffle", `{"shards":2,"operator":"latest"}`, 500)
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for i := range 300 {
				assert.Equal(t, 200, n.Call("POST", "raffle/scores", fmt.Sprintf(`{"player":"p%d","score":%d}`, i, i%30-10)).Status)
			}
		})
		for range 15 {
			seen := map[string]bool{}
			for _, e := range drawFrom(n, "raffle/draw?count=250&min_score=0").Entries {
				require.NotContains(t, e.Score, "-")
				seen[e.Player] = true
			}
			require.Len(t, seen, 250)
		}
	})
}

func TestADistributionCountsEachScoreInItsBucket(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site(), webtest.At(ranktest.NewClock(t, "2026-03-08T10:00:00Z")))
		number := func(text any) float64 {
			f, err := strconv.ParseFloat(fmt.Sprint(text), 64)
			require.NoError(t, err)
			return f
		}
		for i, settings := range []string{`{}`, `{"ties":"dense","decimals":2}`, `{"shards":4,"order":"asc"}`, `{"shards":3,"ties":"first","tiebreak":"asc"}`} {
			board := fmt.Sprint("b", i)
			scatter(n, board, settings, 200)
			for _, most := range []int{2, 7, 100} {
				var d rank.Distribution
				n.OK("GET", fmt.Sprintf("%s/distribution?segment=half1&buckets=%d", board, most), nil).Into(&d)
				require.LessOrEqual(t, len(d.Buckets), most)
				entries, counted := n.Page(board+"/entries?segment=half1&limit=1000").Entries, 0
				for _, bucket := range d.Buckets {
					want := 0
					for _, e := range entries {
						if score := number(e.Score); number(bucket.From) <= score && score < number(bucket.To) {
							want++
						}
					}
					require.Equal(t, want, bucket.Players, "%s %+v", settings, bucket)
					counted += want
				}
				require.Equal(t, 100, counted)
			}
		}

		n.OK("PUT", "ends", `{"windows":[{"name":"all"},{"name":"trend","decay":0.5,"per":"24h"}]}`)
		require.JSONEq(t, `{"total":0,"buckets":[]}`, n.OK("GET", "ends/distribution", nil).Body)
		n.OK("POST", "ends/scores", `{"player":"ann","score":7,"at":"2026-03-07T10:00:00Z"}`)
		require.Contains(t, n.OK("GET", "ends/distribution?window=trend", nil).Body, `"buckets":[{"from":3,"to":4,"players":1}]`)
		n.OK("POST", "ends/scores/batch", `{"scores":[{"player":"hi","score":9007199254740991},{"player":"lo","score":-9007199254740991}]}`)
		for _, window := range []string{"all", "trend"} {
			require.Contains(t, n.OK("GET", "ends/distribution?buckets=2&window="+window, nil).Body,
				`[{"from":-10000000000000000,"to":0,"players":1},{"from":0,"to":10000000000000000,"players":2}]`)
		}
	})
}
