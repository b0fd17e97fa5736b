package web_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

var featurePlayers = flag.Int("feature-players", 1_000_000, "how many players BenchmarkFeatures has")

// BenchmarkFeatures calls each feature over HTTP on a large board. On Redis it
// also logs the slowest command.
func BenchmarkFeatures(b *testing.B) {
	b.Run("embedded", func(b *testing.B) { callFeatures(b, crowdedMap(b, ranktest.Embedded(b))) })
	b.Run("redis", func(b *testing.B) {
		server := redistest.Start(b, "--auto-aof-rewrite-percentage", "0", "--slowlog-log-slower-than", "2000", "--slowlog-max-len", "100000")
		n := crowdedMap(b, func() store.Store { return ranktest.Connect(b, server.URL()) })
		require.NoError(b, server.Client().Do(b.Context(), "SLOWLOG", "RESET").Err())
		callFeatures(b, n)
		slow, err := server.Client().SlowLogGet(b.Context(), -1).Result()
		require.NoError(b, err)
		slowest := 2 * time.Millisecond
		for _, command := range slow {
			slowest = max(slowest, command.Duration)
		}
		b.Log("no command took more than", slowest)
	})
}

// crowdedMap spreads players evenly, with about 1,000 within 10 km of 0,0.
func crowdedMap(b *testing.B, site ranktest.Site) *webtest.Node {
	n, side := webtest.Start(b, site()), math.Sqrt(math.Pi*float64(*featurePlayers)/1000)*10/111.195
	n.OK("PUT", "map", `{"windows":[{"name":"monthly","every":"month"}]}`)
	board, err := n.Parts.Host.LoadBoard(ctx, "map")
	require.NoError(b, err)
	for first := 0; first < *featurePlayers; first += 1000 {
		ops := make([]*rank.PlayerOp, 1000)
		for i := range ops {
			move, err := nearby.Move(jsontext.Value(fmt.Sprintf(`{"lat":%f,"lon":%f}`, side*(rand.Float64()-0.5), side*(rand.Float64()-0.5))))
			require.NoError(b, err)
			score := &rank.Points{Units: rand.Int64N(1e6)}
			ops[i] = &rank.PlayerOp{Player: fmt.Sprint("p", first+i), Run: func(p *rank.PlayerTx) error { return cmp.Or(move(p), p.Add(score)) }}
		}
		require.NoError(b, n.Parts.Host.DoAll(ctx, board, ops...))
	}
	return n
}

func callFeatures(b *testing.B, n *webtest.Node) {
	for _, path := range []string{"draw?count=10", "entries?near=0,0&radius_km=10", "distribution"} {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				n.OK("GET", "map/"+path, nil)
			}
		})
	}
	write := func(name string, call func(player int) webtest.Reply) {
		b.Run(name, func(b *testing.B) {
			b.SetParallelism(32)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if reply := call(rand.IntN(*featurePlayers)); reply.Status != 200 {
						b.Error(reply.Body)
					}
				}
			})
		})
	}
	write("score", func(player int) webtest.Reply {
		return n.Call("POST", "map/scores", fmt.Sprintf(`{"player":"p%d","score":1}`, player))
	})
	write("vote", func(player int) webtest.Reply {
		return n.Call("PUT", fmt.Sprintf("map/players/p%d/votes/v%d", player, rand.Int32()), nil)
	})
	b.Run("activity", func(b *testing.B) {
		began := time.Now()
		for strings.Contains(n.OK("GET", "map/activity", nil).Body, "settling") {
			time.Sleep(100 * time.Millisecond)
		}
		settling := time.Since(began)
		for b.Loop() {
			n.OK("GET", "map/activity", nil)
		}
		b.ReportMetric(settling.Seconds(), "s-settling")
	})
}
