package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// A badRequest is refused with a message that has cause in it.
type badRequest struct {
	request, body string
	status        int
	code          rank.Code
	cause         string
}

func badRequests() (all []badRequest) {
	long, deep := strings.Repeat("x", 4000), strings.Repeat("[", 60_000)
	bodies := func(request string, code rank.Code, causes map[string]string) {
		for body, cause := range causes {
			all = append(all, badRequest{request, body, http.StatusBadRequest, code, cause})
		}
	}
	for _, request := range []string{"POST game/scores", "POST game/scores/batch", "POST game/guests", "POST /v1/tokens", "PATCH game/players/ann", "PUT game/players/ann/score", "PUT game", "PUT new"} {
		bodies(request, rank.CodeInvalidJSON, map[string]string{
			" ": "JSON object", "null": "JSON object", "[]": "JSON object", "a=1": "JSON object", "\ufeff{}": "JSON object", deep[:4000]: "JSON object",
			"{": "broken", "{}{}": "broken", "{'a':1}": "broken", "{\"\xff\":1}": "broken",
		})
		bodies(request, rank.CodeInvalid, map[string]string{`{"colour":1}`: "colour", `{"` + long + `":1}`: "unknown field"})
		all = append(all, badRequest{request, strings.Repeat(" ", 1<<20+1), http.StatusRequestEntityTooLarge, rank.CodeTooLarge, "limit of"})
	}
	score := func(fields string) string { return `{"player":"ann","score":1,` + fields + `}` }
	bodies("POST game/scores", rank.CodeInvalidJSON, map[string]string{
		"": "JSON object", score(`"score":2`): "twice", score(`"meta":{"a":` + deep + `}`): "broken", score(`"name":"\ud800"`): "broken",
		`{"player":"ann","score":NaN}`: "broken",
	})
	bodies("POST game/scores", rank.CodeInvalid, map[string]string{
		`{"player":"ann"}`: "score", `{"score":1}`: "player", `{"player":"ann","score":null}`: "score", `{"player":null,"score":1}`: "player",
		`{"player":"ann","score":"1"}`: "score", `{"player":"ann","score":1.5}`: "score", `{"player":"ann","Score":1}`: "Score",
		`{"player":"ann","score":1e999999999}`: "score", `{"player":"ann","score":1e-999999999}`: "score",
		`{"player":"ann","score":` + strings.Repeat("9", 60_000) + `}`: "score", `{"player":"ann","score":9007199254740993}`: "score",
		`{"player":"ann","score":9007199254740991}`: "total", `{"player":"","score":1}`: "player", `{"player":1.5,"score":1}`: "player",
		`{"player":"a\u0000","score":1}`: "control", `{"player":"a\nb","score":1}`: "control", `{"player":"` + long[:129] + `","score":1}`: "128",
		`{"player":"ann","event":"nap"}`: "nap", `{"player":"ann","event":"win","count":0.5}`: "count", `{"player":"ann","event":"win","count":9e15}`: "count",
		score(`"event":"win"`): "one of", score(`"count":2`): "count", score(`"tiebreak":1`): "tiebreak", score(`"id":"` + long + `"`): "id",
		score(`"name":"` + long[:101] + `"`): "name", score(`"name":"\u001b[2J"`): "control", score(`"meta":[]`): "meta", score(`"meta":null`): "meta",
		score(`"meta":{"a":"` + long + `"}`): "meta", score(`"meta":{"a":1e999}`): "meta", score(`"at":"yesterday"`): "at",
		score(`"at":"9999-01-01T00:00:00Z"`): "future", score(`"at":"0001-01-01T00:00:00Z"`): "1970", score(`"segments":[null]`): "segments",
		score(`"segments":[1,2,3,4,5,6,7,8,9]`): "segments", score(`"Own":true`): "Own",
	})
	bodies("POST game/scores/batch", rank.CodeInvalid, map[string]string{
		`{}`: "scores", `{"scores":null}`: "scores", `{"scores":{}}`: "scores", `{"scores":[` + strings.Repeat(score(`"id":1`)+",", 1000) + `{}]}`: "1000",
	})
	bodies("POST game/guests", rank.CodeInvalid, map[string]string{
		`{}`: "name", `{"name":" "}`: "name", `{"name":"a\tb"}`: "control", `{"name":"` + long + `"}`: "100", `{"name":"a","player":"ann"}`: "player",
	})
	bodies("POST /v1/tokens", rank.CodeInvalid, map[string]string{
		`{}`: "boards", `{"boards":["a b"]}`: "a b", `{"boards":"game"}`: "boards", `{"boards":["*"],"player":""}`: "player",
		`{"boards":["*"],"ttl":"-1s"}`: "ttl", `{"boards":["*"],"ttl":60}`: "ttl", `{"boards":["*"],"ttl":"999999d"}`: "ttl",
	})
	bodies("PUT game", rank.CodeInvalid, map[string]string{
		`{"public":"yes"}`: "public", `{"public":null}`: "public", `{"order":"up"}`: "order", `{"shards":1e99}`: "shards", `{"decimals":7}`: "decimals",
		`{"windows":[]}`: "windows", `{"timezone":"../../etc/passwd"}`: "time zone", `{"name":"other"}`: "name",
	})

	for query, cause := range map[string]string{
		"limit=0": "limit", "limit=1001": "limit", "limit=ten": "limit", "limit=1&limit=2": "more than once", "limit=": "empty", "limt=1": "limt",
		"offset=-1": "offset", "offset=99999999999999999999": "offset", "min_rank=0": "min_rank", "min_score=abc": "min_score", "max_score=NaN": "max_score",
		"after=%00": "after", "fresh=perhaps": "fresh", "player=%FF": "UTF-8", "player=%0A": "control", "segment=" + long: "segment", "limit=%zz": "malformed",
		"limit=1;offset=2": "malformed", "min_score=0." + strings.Repeat("0", 100_000): "min_score", "period=2026-01-01": "period",
	} {
		for _, route := range []string{"entries", "live"} {
			all = append(all, badRequest{"GET game/" + route + "?" + query, "", http.StatusBadRequest, rank.CodeInvalid, cause})
		}
	}
	for request, cause := range map[string]string{
		"GET game/live?limit=101": "100", "GET game/live?me=%00": "me", "GET game/live?delta=2": "delta", "GET game/live?segment=a&segment=b": "segment",
		"GET game/entries?token=x": "token", "GET game/players/%FF": "UTF-8", "GET game/players/ann?around=-1": "around", "GET /v1/boards?limit=0": "limit",
		"DELETE game/players/ann?segment=": "empty", "DELETE game?window=all": "window", "DELETE game/scores?player=ann": "player",
		"PUT a%20b": "name", "PUT a%2Fb": "name", "PUT " + long[:65]: "name", "GET %00/entries": "name", "POST game/scores?rank=no": "rank",
	} {
		all = append(all, badRequest{request, "", http.StatusBadRequest, rank.CodeInvalid, cause})
	}
	for _, dots := range []string{".", ".."} {
		for request, body := range map[string]string{
			"POST game/scores": `{"player":"ID","score":1}`, "POST /v1/tokens": `{"boards":["*"],"player":"ID"}`, "PATCH game/players/ID": `{"name":"Dot"}`,
			"PUT game/players/ID/votes/ann": "", "PUT game/players/ann/votes/ID": "", "POST game/players/ID/lists/seen": `{"item":"x"}`,
			"GET game/players/ID": "", "DELETE game/players/ID": "", "GET game/entries?player=ID": "", "GET game/live?me=ID": "",
		} {
			bodies(strings.ReplaceAll(request, "ID", dots), rank.CodeInvalid, map[string]string{strings.ReplaceAll(body, "ID", dots): "URL's path"})
		}
		bodies("POST game/import", sheet.CodeInvalidCSV, map[string]string{"player,score\nbo,1\n" + dots + ",1\n": "URL's path"})
	}
	return append(all,
		badRequest{"GET none/entries", "", http.StatusNotFound, rank.CodeNoBoard, "PUT /v1/boards/none"},
		badRequest{"GET game/entries?window=none", "", http.StatusNotFound, rank.CodeNoWindow, "this board has all"},
		badRequest{"GET game/players/bo", "", http.StatusNotFound, rank.CodeNoPlayer, "bo"},
		badRequest{"GET /v2/" + long, "", http.StatusNotFound, rank.CodeNoRoute, "/v1/boards"},
		// What a script sends when a variable at the end of its URL is not set must not delete the board.
		badRequest{"DELETE game/", "", http.StatusNotFound, rank.CodeNoRoute, "route"},
		badRequest{"DELETE game/players/", "", http.StatusNotFound, rank.CodeNoRoute, "route"},
		badRequest{"POST game/entries", "", http.StatusMethodNotAllowed, rank.CodeMethodNotAllowed, "GET"},
		badRequest{"POST game/scores", `{"player":"ann","score":2,"id":"first"}`, http.StatusConflict, rank.CodeIDConflict, "id"},
		badRequest{"PUT game", `{"order":"asc"}`, http.StatusConflict, rank.CodeHasScores, "order"},
	)
}

func TestBadInputIsRefusedByNameAndChangesNothing(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	node.OK("PUT", "game", `{"guests":true,"events":{"win":3}}`)
	node.OK("POST", "game/scores", `{"player":"ann","score":10,"id":"first"}`)
	for _, bad := range badRequests() {
		t.Run(fmt.Sprintf("%.40s %.50s", bad.request, bad.body), func(t *testing.T) {
			before := everything(t, node)
			method, path, _ := strings.Cut(bad.request, " ")
			reply := webtest.NewClient(t, node.URL, webtest.AdminKey).Call(method, path, bad.body)
			require.Contains(t, reply.Refused(bad.status, bad.code), bad.cause)
			require.Less(t, len(reply.Body), 1000)
			require.Equal(t, "application/json", reply.Header.Get("Content-Type"))
			require.Equal(t, "*", reply.Header.Get("Access-Control-Allow-Origin"))
			require.Equal(t, before, everything(t, node))
		})
	}
}

// sendWithHeaders makes a request with headers of the test's own, and follows no redirect.
func sendWithHeaders(t *testing.T, method, url string, header http.Header, body io.Reader) webtest.Reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, body)
	require.NoError(t, err)
	request.Header = header
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return webtest.Reply{Status: response.StatusCode, Header: response.Header, Body: string(text)}
}

func TestExtremeButValidParametersAreServed(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		node := webtest.Start(t, site())
		for name, settings := range map[string]string{"one": `{}`, "dense": `{"ties":"dense"}`, "three": `{"shards":3}`} {
			node.OK("PUT", name, settings)
			node.OK("POST", name+"/scores", `{"player":"ann","score":10}`)
			for query, rows := range map[string]int{
				"offset=2147483647": 0, "min_rank=2147483647&offset=2147483647&limit=1000": 0, "max_rank=2147483647": 1, "min_rank=2&max_rank=1": 0,
				"min_score=-9007199254740991&max_score=9007199254740991": 1, "min_score=11&max_score=9": 0, "player=ann&player=ann": 1,
			} {
				require.Len(t, node.Page(name+"/entries?"+query).Entries, rows, query)
			}
		}
	})
}

func TestAnyPlayerIsFoundByTheirOwnURL(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		writer, reader := webtest.Start(t, site()), webtest.Start(t, site())
		writer.OK("PUT", "game", nil)
		players := []string{"a/b", "a+b", "a b", "海", "{x}", "a%2Fb", "100%", "a?b#c", "...", "../a", "%2E", "/", "a/score", "*", `"\`, "<b>", "a;b=c&d"}
		for i, player := range players {
			writer.OK("POST", "game/scores", map[string]any{"player": player, "score": -i})
		}
		for i, player := range players {
			var found struct {
				Player string `json:"player"`
				Rank   int    `json:"rank"`
			}
			reader.OK("GET", "game/players/"+url.PathEscape(player), nil).Into(&found)
			require.Equal(t, fmt.Sprint(i+1, " ", player), fmt.Sprint(found.Rank, " ", found.Player))
			require.Equal(t, fmt.Sprint(i+1, " ", player, " ", -i), webtest.Rows(reader.Page("game/entries?player="+url.QueryEscape(player)).Entries))
		}
		for _, player := range players {
			writer.OK("DELETE", "game/players/"+url.PathEscape(player), nil)
		}
		require.Zero(t, reader.Page("game/entries?fresh=true").Total)
	})
}

// This test is not parallel, so that the heap is its own.
func TestNoViewKeepsALongURL(t *testing.T) {
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", nil)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	for i := range 50 {
		node.OK("GET", fmt.Sprintf("game/entries?segment=s%d%slimit=1", i, strings.Repeat("&", 200_000)), nil)
	}
	require.Less(t, heap()-before, int64(4<<20))
}

func TestABodyWithNoLengthHasTheSameLimit(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	body := io.MultiReader(strings.NewReader(strings.Repeat(" ", 1<<20)), strings.NewReader("{}"))
	reply := sendWithHeaders(t, "PUT", node.URL+"/v1/boards/game", http.Header{"Authorization": {"Bearer " + webtest.AdminKey}}, body)
	require.Equal(t, http.StatusRequestEntityTooLarge, reply.Status, reply.Body)
}
