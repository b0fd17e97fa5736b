package hub_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

type meFrame struct {
	rank.Entry
	Ahead  rank.Number  `json:"ahead"`
	Around []rank.Entry `json:"around"`
}

// meUntil reads frames until a me frame is wanted.
func meUntil(t *testing.T, s webtest.Socket, wanted func(meFrame) bool) (me meFrame) {
	t.Helper()
	s.Until(func(f webtest.Frame) bool {
		me = meFrame{}
		require.NoError(t, json.Unmarshal([]byte(f.Text), &me))
		return f.Type == "me" && wanted(me)
	})
	return me
}

func TestAPlayersNeighboursAreLive(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{`{}`, `{"shards":4}`} {
		t.Run(settings, func(t *testing.T) {
			onTwoNodes(t, settings, func(t *testing.T, writer, watched *webtest.Node) {
				fill(writer, 50, nil)
				viewer := watched.Watch("game/live?limit=1&me=p40&around=1")
				shows := func(rows string) {
					meUntil(t, viewer, func(me meFrame) bool { return webtest.Rows(me.Around) == rows })
				}
				shows("40 p39 110, 41 p40 100, 42 p41 90")
				add(writer, "p41", 5)
				shows("40 p39 110, 41 p40 100, 42 p41 95")
				add(writer, "p49", 95)
				shows("41 p49 105, 42 p40 100, 43 p41 95")

				writer.OK("PATCH", "game/players/p41", `{"name":"Bo"}`)
				meUntil(t, viewer, func(me meFrame) bool { return me.Around[2].Name == "Bo" })
				writer.OK("DELETE", "game/players/p41", nil)
				shows("41 p49 105, 42 p40 100, 43 p42 80")
				writer.OK("PATCH", "game/players/p40", `{"hidden":true}`)
				sends(viewer, `{"type":"me","player":"p40","rank":null,"score":0,"around":[]}`)
			})
		})
	}
}

func TestOnlyAPlayerAndAKeyLearnTheNameOfAPlayerWithNoRow(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{Ping: time.Hour})
	n.OK("PATCH", "game/players/ann", `{"name":"Rude"}`)
	own, other := n.AsPlayer("ann", "game").Watch("game/live?me=ann"), n.AsPlayer("bo", "game").Watch("game/live?me=ann")
	sends(own, `{"type":"me","player":"ann","rank":null,"score":0,"name":"Rude"}`)
	require.Empty(t, meUntil(t, other, func(meFrame) bool { return true }).Name)

	n.OK("PATCH", "game/players/ann", `{"name":"Kind"}`)
	sends(own, `{"type":"me","player":"ann","rank":null,"score":0,"name":"Kind"}`)
	add(n, "ann", 3)
	require.Equal(t, rank.Number("3"), meUntil(t, other, func(meFrame) bool { return true }).Score)
	n.OK("PATCH", "game/players/ann", `{"name":"Ann"}`)
	sends(other, `{"type":"me","player":"ann","rank":1,"score":3,"name":"Ann"}`)

	for _, query := range []string{"around=1", "me=ann&around=11"} {
		n.Call("GET", "game/live?"+query, nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
	}
}

func TestDecayedScoresInMeAndInTheRowsAreOfOneMoment(t *testing.T) {
	withClock(t, `[{"name":"trend","decay":0.5,"per":"1h"}]`, func(t *testing.T, clock *ranktest.Clock, writer, watched *webtest.Node) {
		add(writer, "A", 100)
		add(writer, "B", 80)
		add(writer, "C", 40)
		viewer := watched.Watch("game/live?limit=2&me=C&gap=true&around=1")
		number := func(n rank.Number) float64 {
			f, _ := strconv.ParseFloat(string(n), 64)
			return f
		}
		// await reads until C has about a score, and checks every me frame on the way against the rows before it.
		await := func(score float64) {
			var rows []rank.Entry
			viewer.Until(func(f webtest.Frame) bool {
				if f.Type == "snapshot" {
					rows = f.Entries
					return false
				}
				var me meFrame
				require.NoError(t, json.Unmarshal([]byte(f.Text), &me))
				require.Equal(t, []rank.Number{rows[1].Score, rows[1].Score}, []rank.Number{me.Ahead, me.Around[1].Score})
				return number(me.Score) <= score && number(me.Score) > 0.98*score
			})
		}
		await(40)
		clock.Advance(2 * time.Hour)
		add(writer, "A", 1)
		await(10)
		clock.Advance(time.Hour)
		add(writer, "C", 1)
		await(6)
	})
}

func TestSettingsAndSegmentsReachAViewerWhoAsks(t *testing.T) {
	onTwoNodes(t, `{}`, func(t *testing.T, writer, watched *webtest.Node) {
		viewer := watched.Watch("game/live?settings=true&segments=true")
		first := next(t, viewer)
		require.JSONEq(t, `{"type":"settings","settings":`+writer.OK("GET", "game", nil).Body+`}`, first.Text)
		sends(viewer, `{"type":"segments","segments":[]}`)

		writer.OK("PUT", "game", `{"decimals":3,"operator":"best"}`)
		require.Contains(t, next(t, viewer).Text, `"decimals":3`)
		writer.OK("POST", "game/scores", `{"player":"ann","score":59.612}`)
		viewer.Shows("1 ann 59.612")

		writer.OK("POST", "game/scores", `{"player":"ann","score":1,"segments":["kr"]}`) // which changes no row of the view
		sends(viewer, `{"type":"segments","segments":["kr"]}`)
	})
}

func TestTheNumberOfUnrankedPlayersReachesAViewerWhoAsks(t *testing.T) {
	onTwoNodes(t, `{"shards":2}`, func(t *testing.T, writer, watched *webtest.Node) {
		viewer := watched.Watch("game/live?segment=kr&count_unranked=true")
		sends(viewer, `{"type":"unranked","total":0}`)
		writer.OK("POST", "game/scores", `{"player":"bo","status":"DNS"}`)
		writer.OK("POST", "game/scores", `{"player":"ann","status":"DNF","segments":["kr"]}`)
		sends(viewer, `{"type":"unranked","total":1}`)

		list := watched.Watch("game/live?unranked=true&delta=true")
		require.Equal(t, 2, next(t, list).Total)
		writer.OK("POST", "game/scores", `{"player":"ann","score":1,"segments":["kr"]}`)
		sends(viewer, `{"type":"unranked","total":0}`)
		require.Contains(t, next(t, list).Text, `"type":"snapshot"`, "rows with no rank cannot be sorted after a delta")
	})
}

func TestFriendsAreRankedAmongThemselves(t *testing.T) {
	onTwoNodes(t, `{"shards":2}`, func(t *testing.T, writer, watched *webtest.Node) {
		fill(writer, 20, nil)
		const friends = "among=true&player=p3&player=p9&player=p12&player=new"
		viewer := watched.Watch("game/live?limit=2&" + friends)
		require.Equal(t, 3, viewer.Shows("1 p3 170, 2 p9 110").Total)
		add(writer, "stranger", 1)
		add(writer, "new", 1) // below the last row
		viewer.Until(func(f webtest.Frame) bool {
			require.LessOrEqual(t, f.Total, 4)
			return f.Total == 4
		})
		writer.OK("POST", "game/scores", `{"player":"p9","score":60,"segments":["kr"]}`)
		viewer.Shows("1 p3 170, 1 p9 170")

		require.Equal(t, "3 p12 80, 4 new 1", webtest.Rows(writer.Page("game/entries?min_rank=2&"+friends).Entries))
		writer.OK("POST", "game/scores", `{"player":"p0","score":0,"segments":["kr"]}`)
		tagged := writer.Page("game/entries?tag=kr&" + friends)
		require.Equal(t, "1 p9 170", webtest.Rows(tagged.Entries))
		require.Equal(t, 1, tagged.Total)
		writer.Call("GET", "game/entries?among=true", nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
	})
}
