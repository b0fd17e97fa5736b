package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestANodeWhoseClockIsFarFromRedisIsNotReady(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--appendonly", "no")
	right := webtest.Start(t, ranktest.Connect(t, server.URL()))
	right.OK("PUT", "cup", `{}`)

	timed, err := redisstore.Open(t.Context(), server.URL(), redisstore.Options{Volatile: true, Log: ranktest.Quiet})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, timed.Close()) })
	wrong := webtest.Start(t, timed, webtest.At(ranktest.NewClock(t, "2001-01-01T00:00:00Z")))
	require.Contains(t, wrong.Call("POST", "cup/scores", `{"player":"ann","score":1}`).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable), "behind the store's")
	require.Contains(t, wrong.Call("GET", "/readyz", nil).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable), "clock")
	wrong.OK("GET", "/healthz", nil)
	webtest.Start(t, timed).OK("POST", "cup/scores", `{"player":"ann","score":1}`)
}

func TestAFullRedisSaysSoAndTakesDeletions(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--appendonly", "no")
	n := webtest.Start(t, ranktest.Connect(t, server.URL()))
	for _, board := range []string{"cup", "league"} {
		n.OK("PUT", board, `{"shards":2,"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
		for _, player := range []string{"ann", "bo", "cy"} {
			n.OK("POST", board+"/scores", fmt.Sprintf(`{"player":%q,"score":1,"segments":["eu"]}`, player))
			n.OK("PUT", board+"/players/bo/votes/"+player, nil)
			n.OK("POST", board+"/players/"+player+"/lists/recent", `{"item":"tea"}`)
		}
	}
	require.NoError(t, server.Client().ConfigSet(t.Context(), "maxmemory", "1").Err())

	refusal := n.Call("POST", "cup/scores", `{"player":"ann","score":1}`).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
	require.Contains(t, refusal, "the store is full")
	n.OK("DELETE", "cup/players/ann", nil)
	n.OK("DELETE", "cup/players/cy?segment=eu", nil)
	require.Equal(t, "1 bo 3, 2 cy 1", webtest.Rows(n.Page("cup/entries?fresh=true").Entries))
	for _, path := range []string{"cup/windows/daily", "cup/scores", "league"} {
		n.OK("DELETE", path, nil)
	}
	require.Empty(t, n.Page("cup/entries").Entries)
	n.Call("GET", "league", nil).Refused(http.StatusNotFound, rank.CodeNoBoard)
}
