package matches_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/matches"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const eloBoard = `{"elo":{"start":1500,"k":32},"history":5,"windows":[{"name":"all"},{"name":"gained"}]}`

// start returns a node that has a board called b.
func start(t *testing.T, settings string) *webtest.Node {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "b", settings)
	return n
}

// match returns the body of a match, from players and places such as "ann:1 bo:2".
func match(id, places string) string {
	var players []string
	for field := range strings.FieldsSeq(places) {
		player, place, _ := strings.Cut(field, ":")
		players = append(players, fmt.Sprintf(`{"player":%q,"place":%s}`, player, place))
	}
	return fmt.Sprintf(`{"id":%q,"players":[%s]}`, id, strings.Join(players, ","))
}

func rows(n *webtest.Node, query string) string {
	return webtest.Rows(n.Page("b/entries?fresh=true&" + query).Entries)
}

func TestEloKeepsRatingsInTheFirstWindowAndGainsInTheOthers(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "b", eloBoard)
		for i, step := range []struct {
			places string
			a, b   int
		}{{"a:1 b:2", 1516, 1484}, {"a:1 b:2", 1531, 1469}, {"a:1 b:1", 1528, 1472}} {
			want := fmt.Sprintf(`{"results":[{"player":"a","score":%d,"rank":1},{"player":"b","score":%d,"rank":2}]}`, step.a, step.b)
			require.JSONEq(t, want, n.OK("POST", "b/matches", match(fmt.Sprint("m", i), step.places)).Body)
		}
		require.Equal(t, "1 a 28, 2 b -28", rows(n, "window=gained"))
		require.Regexp(t, `"score":-3,"id":"m2".*"score":15,"id":"m1".*"score":16,"id":"m0"`, n.OK("GET", "b/players/a/history", nil).Body)
	})
}

func TestConcurrentEloMatchesOnTwoNodesKeepTheSumOfRatings(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		nodes := []*webtest.Node{webtest.Start(t, site()), webtest.Start(t, site())}
		nodes[0].OK("PUT", "b", `{"elo":{},"history":100}`)
		var group sync.WaitGroup
		for i := range 200 {
			body := match(fmt.Sprint("m", i), fmt.Sprintf("p%d:1 p%d:2", i%8, (i+1+i/8%7)%8))
			for _, n := range nodes { // both get every match, so one of them gets a retry
				group.Go(func() {
					reply := n.Call("POST", "b/matches", body)
					for tries := 0; strings.Contains(reply.Body, `"overloaded"`) && tries < 100; tries++ { // as on a busy machine
						reply = n.Call("POST", "b/matches", body)
					}
					assert.Equal(t, 200, reply.Status, reply.Body)
				})
			}
		}
		group.Wait()
		sum, scores := 0, 0
		for _, entry := range nodes[0].Page("b/entries?fresh=true").Entries {
			rating, err := strconv.Atoi(string(entry.Score))
			require.NoError(t, err)
			sum += rating
			scores += strings.Count(nodes[1].OK("GET", "b/players/"+entry.Player+"/history", nil).Body, `"id":`)
		}
		require.Equal(t, 12_000, sum)
		require.Equal(t, 400, scores)
	})
}

func TestNothingCountsIfTheSecondPlayersScoreIsRefused(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "b", `{"bounds":{"min":0}}`)
		n.OK("POST", "b/scores", `{"player":"bo","score":9007199254740991}`)
		const body = `{"id":"m","players":[{"player":"ann","score":5,"name":"Ann"},{"player":"bo","score":%d}]}`
		for score, cause := range map[int]string{-1: "players.1: a score of -1 is below", 1: "players.1: the player's total"} {
			require.Contains(t, n.Call("POST", "b/matches", fmt.Sprintf(body, score)).Refused(400, rank.CodeInvalid), cause)
			require.NotContains(t, n.OK("GET", "b/players", nil).Body, "ann")
		}
		n.OK("POST", "b/matches", fmt.Sprintf(body, 0)) // the id is still free
		require.Equal(t, "1 bo 9007199254740991, 2 ann 5", rows(n, ""))
	})
}

func TestARetryCountsOnceAndOtherContentIsAConflict(t *testing.T) {
	n := start(t, `{"places":[25,18]}`)
	n.OK("POST", "b/scores", `{"player":"ann","score":1,"id":"m"}`) // a score's ids are separate
	require.NotContains(t, n.OK("POST", "b/matches", match("m", "ann:1 bo:2")).Body, "duplicate")
	n.OK("PUT", "b", `{"places":[10]}`)
	require.JSONEq(t, `{"results":[{"player":"bo","score":18,"rank":2},{"player":"ann","score":26,"rank":1}],"duplicate":true}`,
		n.OK("POST", "b/matches", match("m", "bo:2 ann:1")).Body)
	for _, other := range []string{"ann:2 bo:1", "ann:1 bo:2 cy:3", "cy:1 di:2"} {
		require.Contains(t, n.Call("POST", "b/matches", match("m", other)).Refused(409, rank.CodeIDConflict), "another match")
	}
	const scored = `{"id":"s","players":[{"player":"ann","score":0},{"player":"bo","score":%d}]}`
	n.OK("POST", "b/matches", fmt.Sprintf(scored, 0))
	n.Call("POST", "b/matches", fmt.Sprintf(scored, 1)).Refused(409, rank.CodeIDConflict)
	require.Equal(t, "1 ann 26, 2 bo 18", rows(n, ""))
}

func TestPlacesAreWorthTheirPoints(t *testing.T) {
	n := start(t, `{"places":[25,18.5],"decimals":1,"bounds":{"min":1}}`)
	for range 2 { // a match with no id counts each time
		n.OK("POST", "b/matches", `{"players":[{"player":"a","place":1},{"player":"b","place":2},{"player":"c","place":2},{"player":"d","place":4}]}`)
	}
	require.Equal(t, "1 a 50, 2 b 37, 2 c 37, 4 d 0", rows(n, ""))
}

func TestAPlayerHasTheFieldsOfAScore(t *testing.T) {
	n := start(t, `{"format":{"kind":"time"},"events":{"lap":30},"tiebreak":"asc","windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
	n.OK("POST", "b/matches", `{"at":"2020-01-02T03:00:00Z","players":[
		{"player":"ann","score":"1:23","tiebreak":4,"name":"Ann","meta":{"flag":null},"segments":["kr"]},{"player":7,"event":"lap","count":2}]}`)
	require.Equal(t, "1 ann 83, 2 7 60", rows(n, "window=daily&period=2020-01-02"))
	require.Contains(t, n.OK("GET", "b/entries?segment=kr", nil).Body, `"score":83,"tiebreak":4,"name":"Ann","meta":{"flag":null}`)
}

func TestTheLargestMatchCounts(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "b", `{"elo":{"k":99},"decimals":1,"windows":[{"name":"all"},{"name":"a"},{"name":"b"},{"name":"g"}]}`)
		var players []string
		for i := range matches.MaxPlayers {
			players = append(players, fmt.Sprintf(`{"player":"p%d","place":%d,"segments":[7,8]}`, i, i+1)) // MaxRows in all
		}
		n.OK("POST", "b/matches", `{"players":[`+strings.Join(players, ",")+`]}`)
		require.Equal(t, "1 p0 1549.5", rows(n, "limit=1&segment=8"))
		require.Equal(t, "100 p99 -49.5", rows(n, "offset=99&window=g&segment=8"))
	})
}

func TestAHiddenPlayerPlaysWithTheirRating(t *testing.T) {
	n := start(t, eloBoard)
	n.OK("POST", "b/matches", match("m1", "a:1 b:2"))
	n.OK("PATCH", "b/players/a", `{"hidden":true}`)
	require.JSONEq(t, `{"results":[{"player":"a","score":1531,"rank":null},{"player":"b","score":1469,"rank":1}]}`,
		n.OK("POST", "b/matches", match("m2", "a:1 b:2")).Body)
	require.Equal(t, "1 b 1469", rows(n, ""))
	n.OK("PATCH", "b/players/a", `{"hidden":false}`)
	require.Equal(t, "1 a 1531, 2 b 1469", rows(n, ""))
}

func TestHalfAUnitRoundsAwayFromZero(t *testing.T) {
	n := start(t, `{"elo":{"k":11}}`)
	n.OK("POST", "b/matches", match("m1", "a:1 b:2")) // 11 × 1/2
	require.Equal(t, "1 a 1506, 2 b 1494", rows(n, ""))
	n.OK("PUT", "b/players/a/score", `{"score":1894}`)
	n.OK("POST", "b/matches", match("m2", "a:1 b:1")) // 11 × (1/2 − 10/11)
	require.Equal(t, "1 a 1889, 2 b 1499", rows(n, ""))
	n.OK("PUT", "b/players/a/score", `{"score":9000000000}`)
	n.OK("POST", "b/matches", match("m3", "a:2 b:1"))
	require.Equal(t, "1 a 8999999989, 2 b 1510", rows(n, ""))
}
