package nearby_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type player struct {
	id    string
	score int64
	nearby.Location
}

// populate makes a board, faster than a request for each player would.
func populate(tb testing.TB, n *webtest.Node, settings string, players []player) *rank.Board {
	n.OK("PUT", "map", settings)
	b, err := n.Parts.Host.LoadBoard(ctx, "map")
	require.NoError(tb, err)
	ops := make([]*rank.PlayerOp, len(players))
	for i, who := range players {
		move, err := nearby.Move(jsontext.Value(fmt.Sprintf(`{"lat":%v,"lon":%v}`, who.Lat, who.Lon)))
		require.NoError(tb, err)
		ops[i] = &rank.PlayerOp{Player: who.id, Run: func(p *rank.PlayerTx) error { return cmp.Or(move(p), p.Add(&rank.Points{Units: who.score})) }}
	}
	require.NoError(tb, n.Parts.Host.DoAll(ctx, b, ops...))
	return b
}

func search(n *webtest.Node, query string) (page nearby.Page) {
	n.OK("GET", "map/entries?"+query, nil).Into(&page)
	return page
}

func haversine(a, b nearby.Location) float64 {
	const radian = math.Pi / 180
	h := math.Pow(math.Sin((a.Lat-b.Lat)*radian/2), 2) + math.Cos(a.Lat*radian)*math.Cos(b.Lat*radian)*math.Pow(math.Sin((a.Lon-b.Lon)*radian/2), 2)
	return 2 * 6371.0088 * math.Asin(math.Sqrt(min(h, 1)))
}

// somewhere favours the poles, the date line and the edges of S2's cube, and often lands right on them.
func somewhere(random *rand.Rand) nearby.Location {
	spots := []nearby.Location{{90, 0}, {-90, 77}, {0, 180}, {65, -180}, {0, 0}, {35.2644, 45}, {51.5, -0.1}}
	spot, spread := spots[random.IntN(len(spots))], []float64{0, 0.001, 0.3, 8, 90}[random.IntN(5)]
	if math.Abs(spot.Lat) == 90 {
		spot.Lon = 360*random.Float64() - 180
	}
	lat, lon := max(-90, min(spot.Lat+spread*random.NormFloat64(), 90)), math.Remainder(spot.Lon+spread*random.NormFloat64(), 360)
	return nearby.Location{Lat: math.Round(lat*1e7) / 1e7, Lon: math.Round(lon*1e7) / 1e7}
}

func TestSearchesAgreeWithLookingAtEveryPlayer(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n, random := webtest.Start(t, site()), rand.New(rand.NewPCG(3, 4))
		players := make([]player, 600)
		for i := range players {
			players[i] = player{fmt.Sprint("p", i), random.Int64N(200), somewhere(random)}
		}
		populate(t, n, `{"shards":3}`, players)
		slices.SortFunc(players, func(a, b player) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id)) })

		for i := range 150 {
			a, b, km := somewhere(random), somewhere(random), []float64{0, 0.1, 30, 900, 12000, 20016}[random.IntN(6)]
			query, holds := fmt.Sprintf("near=%.7f,%.7f&radius_km=%v", a.Lat, a.Lon, km), func(l nearby.Location) bool { return haversine(a, l) <= km+1e-9 }
			switch i % 3 {
			case 1:
				who := players[random.IntN(len(players))]
				query, a = fmt.Sprintf("near_player=%s&radius_km=%v", who.id, km), who.Location
			case 2:
				south, north := min(a.Lat, b.Lat), max(a.Lat, b.Lat)
				query, holds = fmt.Sprintf("box=%.7f,%.7f,%.7f,%.7f", south, a.Lon, north, b.Lon), func(l nearby.Location) bool {
					east := b.Lon
					if east < a.Lon {
						east += 360
					}
					within := func(turn float64) bool { return a.Lon <= l.Lon+turn && l.Lon+turn <= east }
					return south <= l.Lat && l.Lat <= north && (math.Abs(l.Lat) == 90 || within(-360) || within(0) || within(360))
				}
			}
			want := slices.DeleteFunc(slices.Clone(players), func(p player) bool { return !holds(p.Location) })
			page := search(n, query+"&limit=40")
			require.Equal(t, len(want), page.Total, query)
			require.Len(t, page.Entries, min(40, len(want)), query)
			for j, e := range page.Entries {
				require.Equal(t, want[j].id, e.Player, query)
				require.Equal(t, 1+slices.IndexFunc(want, func(p player) bool { return p.score == want[j].score }), e.Rank, query)
				if i%3 != 2 {
					require.InDelta(t, haversine(a, want[j].Location), e.DistanceKm, 0.001, query)
				}
			}
		}
	})
}

func TestALocationIsSetReadClearedAndShownNowhereElse(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "map", `{"public":true}`)
		for i, id := range []string{"ann", "bo", "cy"} {
			n.OK("POST", "map/scores", fmt.Sprintf(`{"player":%q,"score":%d}`, id, i))
			require.NotContains(t, n.OK("PATCH", "map/players/"+id, `{"location":{"lat":-16.1234567,"lon":179.99}}`).Body, "179")
		}
		n.OK("PATCH", "map/players/ann", `{"name":"Ann"}`)
		require.JSONEq(t, `{"lat":-16.1234567,"lon":179.99}`, n.OK("GET", "map/players/ann/location", nil).Body)
		for _, path := range []string{"entries", "players/ann?around=1", "draw", "entries?near=-16,-179.9&radius_km=50"} {
			require.NotContains(t, n.OK("GET", "map/"+path, nil).Body, "179", path)
		}
		const box = "box=-17,179,-15.2469134,-179.02"
		require.Zero(t, search(n, box).Entries[0].DistanceKm, "from the middle of the box")

		n.OK("PATCH", "map/players/bo", `{"hidden":true}`)
		n.OK("DELETE", "map/players/cy", nil)
		require.Equal(t, 1, search(n, box).Total)
		n.OK("PATCH", "map/players/ann", `{"location":null}`)
		require.Zero(t, search(n, box).Total)
		for _, path := range []string{"players/ann/location", "players/cy/location", "entries?near_player=ann&radius_km=1"} {
			n.Call("GET", "map/"+path, nil).Refused(404, rank.CodeNoPlayer)
		}
	})
}

func TestBadPlacesAreRefused(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "map", `{}`)
	for _, location := range []string{`{"lat":91,"lon":0}`, `{"lat":0,"lon":-180.1}`, `{"lat":1}`, `{"lat":1,"lon":null}`, `{"lat":1,"lng":2}`, `{"lat":"1","lon":2}`, `[1,2]`} {
		require.Contains(t, n.Call("PATCH", "map/players/ann", `{"location":`+location+`}`).Refused(400, rank.CodeInvalid), "location")
	}
	for _, path := range []string{
		"entries?near=1,2", "entries?radius_km=1", "entries?near=1&radius_km=1", "entries?near=NaN,2&radius_km=1", "entries?near=1,2&radius_km=-1",
		"entries?near=1,2&radius_km=Inf", "entries?near=1,2&near_player=a&radius_km=1", "entries?box=1,2,3", "entries?box=3,0,1,1",
		"entries?box=0,0,1,1&radius_km=1", "live?near=1,2&radius_km=1",
	} {
		n.Call("GET", "map/"+path, nil).Refused(400, rank.CodeInvalid)
	}
}

func TestACrowdIsReadInPartsAndRefusedPastTheLimit(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	players := make([]player, 4500)
	for i := range players {
		players[i].id = fmt.Sprint("p", i)
	}
	b := populate(t, n, `{}`, players)

	// The rest go straight to the store, many times faster than by ops.
	engine, crowd := n.Parts.Host, store.Change{}
	answers, _, err := engine.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.List, Table: store.Table{Name: board.PerPlayerPrefix}, Limit: 1})
	require.NoError(t, err)
	table := board.PerPlayerTable(answers[0].Rows[0].ID)
	n.OK("PATCH", "map/players/far", `{"location":{"lat":1,"lon":0}}`)
	answers, _, err = engine.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Get, Table: table, ID: "far"})
	require.NoError(t, err)
	for i := range standings.MaxAmong - len(players) {
		crowd.Put = append(crowd.Put, store.Cell{Table: table, ID: strconv.Itoa(i), Value: answers[0].Value})
	}
	_, err = engine.Store().Commit(t.Context(), b.Target(0).Shard, store.Batch{ID: store.BatchID{Writer: "test", Seq: 1}, Rev: b.Rev, Changes: []store.Change{crowd}})
	require.NoError(t, err)

	require.Equal(t, 4500, search(n, "near=0,0&radius_km=1").Total)
	require.Contains(t, n.Call("GET", "map/entries?near=0,0&radius_km=500", nil).Refused(400, rank.CodeInvalid), "100001 players")
}
