package matches_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/matches"
)

const keptEloBoard = `{"elo":{"start":1500,"k":32},"history":"all","windows":[{"name":"all"},{"name":"gained"}]}`

func TestAStrikeTakesBackJustWhatAMatchMoved(t *testing.T) {
	n := start(t, keptEloBoard)
	n.OK("POST", "b/matches", match("m1", "a:1 b:2"))
	n.OK("POST", "b/matches", match("m2", "a:1 b:2"))
	for _, method := range []string{"DELETE", "PUT"} {
		n.Call(method, "b/players/a/scores/m1", `{"score":1}`).Refused(http.StatusConflict, rank.CodePartOfMatch)
	}
	for range 2 {
		require.JSONEq(t, `{"id":"m1","results":[{"player":"a","score":1515,"rank":1,"played":1},{"player":"b","score":1485,"rank":2,"played":1}]}`,
			n.OK("DELETE", "b/matches/m1", nil).Body)
	}
	require.Equal(t, "1 a 15, 2 b -15", rows(n, "window=gained"))
	require.Contains(t, n.OK("POST", "b/matches", match("m1", "a:1 b:2")).Body, `"duplicate":true`)
	n.Call("POST", "b/matches", match("m1", "a:2 b:1")).Refused(http.StatusConflict, rank.CodeIDConflict)
	n.Call("DELETE", "b/matches/m3", nil).Refused(http.StatusNotFound, matches.CodeNoMatch)

	n.OK("DELETE", "b/players/a", nil)
	require.NotContains(t, n.OK("DELETE", "b/matches/m2", nil).Body, `"a"`)
	require.Empty(t, rows(n, ""))
}

func TestNewRulesRepriceNoMatch(t *testing.T) {
	n := start(t, keptEloBoard)
	var first matches.Result
	n.OK("POST", "b/matches", `{"players":[{"player":"a","place":1},{"player":"b","place":2}]}`).Into(&first)
	n.OK("PUT", "b", `{"elo":{"start":1000,"k":10},"decimals":1,"windows":[{"name":"gained"},{"name":"all"}]}`)
	require.Equal(t, "1 a 1516, 2 b 1484", rows(n, "window=gained"))
	require.Equal(t, "1 a 16, 2 b -16", rows(n, "window=all"))
	n.OK("POST", "b/matches", match("m2", "c:1 d:2"))
	n.OK("DELETE", "b/matches/"+first.ID, nil)
	require.Equal(t, "1 c 1005, 2 d 995", rows(n, ""))
}

func TestOnlyABoardThatKeepsEveryScoreCanStrikeAMatch(t *testing.T) {
	n := start(t, eloBoard)
	n.OK("POST", "b/matches", match("m1", "a:1 b:2"))
	n.Call("DELETE", "b/matches/m1", nil).Refused(http.StatusConflict, rank.CodeHistoryRequired)
}
