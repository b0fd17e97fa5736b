package matches_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/matches"
)

func TestAnEloBoardRefusesEveryPlainScore(t *testing.T) {
	n := start(t, eloBoard)
	n.OK("POST", "b/matches", match("m", "a:1 b:2"))
	n.OK("PUT", "b/questions/own", `{"prompt":"?","choices":["x","y"],"answer":0}`)
	n.OK("PUT", "b/questions/hosted", `{"prompt":"?","choices":["x","y"],"answer":0,"hosted":true}`)
	n.OK("POST", "b/questions/hosted/open", nil)
	for _, call := range [][3]string{
		{"POST", "b/scores", `{"player":"a","score":1}`},
		{"POST", "b/matches", `{"players":[{"player":"a","place":1},{"player":"b","score":1}]}`},
		{"POST", "b/import?mode=append", "player,score\na,1\n"},
		{"POST", "b/import?mode=replace", "player,score\na,1\n"},
		{"PUT", "b/players/a/votes/b", ""},
		{"POST", "b/questions/own/answers", `{"player":"a","choice":0}`},
		{"POST", "b/questions/hosted/answers", `{"player":"a","choice":0}`},
	} {
		n.Call(call[0], call[1], call[2]).Refused(409, matches.CodeMatchRequired)
	}
	require.Contains(t, n.OK("POST", "b/scores/batch", `{"scores":[{"player":"a","score":1}]}`).Body, string(matches.CodeMatchRequired))
	require.Equal(t, "1 a 1516, 2 b 1484", rows(n, ""))
}

func TestBadMatchesAreRefusedWithTheCause(t *testing.T) {
	n := start(t, `{"places":[3]}`)
	for second, cause := range map[string]string{
		``:                                       "the number of players",
		`,{"player":"a","place":2}`:              `players has "a" twice`,
		`,{"player":"b"}`:                        "players.1: give one of place, score and event",
		`,{"player":"b","place":2,"score":1}`:    "players.1: give one of place, score and event",
		`,{"player":"b","place":0}`:              "players.1: place must be 1 or more",
		`,{"player":"b","place":1.5}`:            "players.1: place must be a whole number",
		`,{"player":"b","place":null}`:           "players.1: place must not be null",
		`,{"player":"b","place":2,"id":"x"}`:     "players.1: id and at belong to the match",
		`,{"player":"b","plaec":2}`:              `players.1: unknown field "plaec"`,
		`,{"player":"b","place":2,"tiebreak":1}`: "players.1: tiebreak is for boards",
		`,{"place":2}`:                           "players.1: player",
	} {
		assert.Contains(t, n.Call("POST", "b/matches", `{"players":[{"player":"a","place":1}`+second+`]}`).Refused(400, rank.CodeInvalid), cause)
	}
	require.Empty(t, rows(n, ""))

	for settings, cause := range map[string]string{`{"places":null,"shards":1}`: "the places or the elo setting", `{"places":null,"shards":2}`: "shards"} {
		n.OK("PUT", "b", settings)
		assert.Contains(t, n.Call("POST", "b/matches", match("m", "a:1 b:2")).Refused(400, rank.CodeInvalid), cause)
	}
	n.OK("PUT", "b", `{"shards":1,"elo":{},"closes_at":"2020-01-01T00:00:00Z"}`)
	n.Call("POST", "b/matches", match("m", "a:1 b:2")).Refused(409, rank.CodeClosed)
}

func TestBadSettingsAreRefusedWithTheCause(t *testing.T) {
	n := start(t, `{}`)
	for settings, cause := range map[string]string{
		`{"elo":{},"places":[1]}`:                           "places and elo",
		`{"elo":{},"operator":"best"}`:                      "elo needs operator add",
		`{"elo":{},"order":"asc"}`:                          "elo needs order desc",
		`{"elo":{},"shards":2}`:                             "elo needs shards",
		`{"elo":{},"windows":[{"name":"d","every":"day"}]}`: "elo needs the first of windows",
		`{"elo":{},"windows":[]}`:                           "the number of windows",
		`{"elo":{},"decimals":2000000000}`:                  "decimals",
		`{"elo":{"k":0}}`:                                   "elo.k must be above 0",
		`{"elo":{"k":10001}}`:                               "elo.k must be above 0",
		`{"elo":{"start":0.5}}`:                             "elo.start must be a whole number",
		`{"elo":{"kk":1}}`:                                  `unknown field "elo.kk"`,
		`{"places":[1],"shards":2}`:                         "places needs shards",
		`{"places":[]}`:                                     "the number of places",
		`{"places":[1,0.5]}`:                                "places.1 must be a whole number",
	} {
		assert.Contains(t, n.Call("PUT", "b", settings).Refused(400, rank.CodeInvalid), cause)
	}
	n.OK("PUT", "b", `{"elo":{},"windows":[{"name":"all"},{"name":"d","every":"day"}]}`)
	require.Contains(t, n.Call("DELETE", "b/windows/all", nil).Refused(400, rank.CodeInvalid), "elo needs the first of windows")
}

func TestStoredRatingsKeepTheirMeaning(t *testing.T) {
	n := start(t, eloBoard)
	n.OK("POST", "b/matches", match("m", "a:1 b:2"))
	for settings, cause := range map[string]string{
		`{"elo":null}`:           "elo",
		`{"elo":{"start":1000}}`: "elo.start",
		`{"windows":[{"name":"gained"},{"name":"all"}]}`: "the first of windows",
	} {
		assert.Contains(t, n.Call("PUT", "b", settings).Refused(409, rank.CodeHasScores), cause)
	}
	n.Call("DELETE", "b/windows/all", nil).Refused(409, rank.CodeHasScores)
	n.OK("DELETE", "b/windows/gained", nil)
	n.OK("PUT", "b", `{"elo":{"start":1.5e3,"k":16}}`)

	n.OK("DELETE", "b/scores", nil)
	n.OK("PUT", "b", `{"elo":null}`)
	n.OK("POST", "b/scores", `{"player":"a","score":1}`)
	n.Call("PUT", "b", `{"elo":{}}`).Refused(409, rank.CodeHasScores)
}

func TestARetriedMatchIsADuplicateWhateverTheBounds(t *testing.T) {
	n := start(t, `{}`)
	const players = `"players":[{"player":"a","score":9},{"player":"b","score":1}]}`
	n.OK("POST", "b/matches", `{"id":"m1",`+players)
	n.OK("PUT", "b", `{"bounds":{"max":5}}`)
	require.Contains(t, n.OK("POST", "b/matches", `{"id":"m1",`+players).Body, `"duplicate":true`)
	n.Call("POST", "b/matches", `{"id":"m2",`+players).Refused(400, rank.CodeInvalid)
}

func TestAMatchThatWouldHoldUpTheStoreIsRefused(t *testing.T) {
	n := start(t, `{"windows":[{"name":"all"},{"name":"d","every":"day"},{"name":"w","every":"week"}]}`)
	withSegments := func(segments string) string {
		players := make([]string, matches.MaxPlayers)
		for i := range players {
			players[i] = fmt.Sprintf(`{"player":"p%d","score":1,"segments":[%s]}`, i, segments)
		}
		return `{"players":[` + strings.Join(players, ",") + `]}`
	}
	require.Contains(t, n.Call("POST", "b/matches", withSegments(`"a","b","c","d"`)).Refused(400, rank.CodeInvalid), "1200 rows")
	n.OK("POST", "b/matches", withSegments(`"a","b","c"`))
}
