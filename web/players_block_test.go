package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestABlockCoversEveryWayIn(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", `{"shards":4,"votes":true,"submit":"scores"}`)
	node.OK("PUT", "kept", `{"history":"all"}`)
	node.OK("PUT", "game/questions/q1", `{"prompt":"7 × 8?","choices":["54","56"],"answer":1}`)
	node.OK("PUT", "game/questions/q2", `{"prompt":"7 × 8?","choices":["54","56"],"answer":1,"hosted":true}`)
	node.OK("POST", "game/questions/q2/open", nil)
	const first = `{"player":"ann","score":5,"id":"s1","name":"Ann"}`
	items := []string{"bo", "cy", "di", "ed", "flo"} // not all in ann's shard
	for _, board := range []string{"game", "kept"} {
		node.OK("POST", board+"/scores", first)
		node.OK("POST", board+"/import", "player,score\n"+strings.Join(items, ",1\n")+",1\n")
	}
	backup := node.OK("GET", "kept/export?what=scores", nil).Body
	node.OK("DELETE", "/v1/players/ann?boards=*&block=true", nil)
	standings := webtest.Rows(node.Page("game/entries").Entries)

	const sheet = "player,score\ngus,1\nann,2\n"
	ann, key := node.AsPlayer("ann", "*"), node.Client
	type attempt struct {
		by                 webtest.Client
		method, path, body string
	}
	attempts := []attempt{
		{key, "POST", "game/scores", `{"player":"ann","score":1}`},
		{key, "POST", "game/scores", first},
		{key, "POST", "kept/scores", `{"player":"ann","status":"DNF"}`},
		{ann, "POST", "game/scores", `{"score":1}`},
		{key, "PUT", "kept/players/ann/scores/s1", `{"score":1}`},
		{key, "POST", "kept/matches", `{"players":[{"player":"gus","score":1},{"player":"ann","score":1}]}`},
		{key, "POST", "game/import", sheet},
		{key, "POST", "game/import?preview=true", sheet},
		{key, "POST", "game/import?mode=replace", sheet},
		{key, "POST", "kept/import", "Name,Points\ngus,1\nann,2\n"},
		{key, "PUT", "game/players/ann/votes/bo", ""},
		{ann, "DELETE", "game/players/bo/votes/ann", ""},
		{key, "POST", "game/questions/q1/answers", `{"player":"ann","choice":1}`},
		{ann, "POST", "game/questions/q2/answers", `{"choice":1}`},
		{ann, "GET", "game/questions/q1", ""},
		{key, "PUT", "game/quiz/lobby/ann", ""},
		{key, "POST", "game/players/ann/lists/seen", `{"item":"song"}`},
		{key, "PATCH", "game/players/ann", `{"name":"Ann"}`},
		{key, "PATCH", "game/players/ann", `{"hidden":true}`},
		{key, "PATCH", "game/players/ann", `{"location":{"lat":1,"lon":1}}`},
	}
	for _, item := range items {
		attempts = append(attempts, attempt{key, "PUT", "game/players/" + item + "/votes/ann", ""})
	}
	for _, a := range attempts {
		reply := a.by.Call(a.method, a.path, a.body)
		require.Equal(t, 409, reply.Status, "%s %s: %s", a.method, a.path, reply.Body)
		reply.Refused(409, rank.CodeBlocked)
	}
	require.Equal(t, standings, webtest.Rows(node.Page("game/entries").Entries))
	require.NotContains(t, node.OK("GET", "kept/entries", nil).Body, "gus")

	require.Equal(t, "player_blocked, bo 2", outcomesOf(t, node.OK("POST", "game/scores/batch", `{"scores":[{"player":"ann","score":1},{"player":"bo","score":1}]}`)))
	require.Equal(t, "player_blocked", outcomesOf(t, node.OK("POST", "/v1/scores", `{"scores":[{"board":"kept","player":"ann","score":1}]}`)))
	require.Empty(t, boardsOf(node.OK("PATCH", "/v1/players/ann?boards=*", `{"name":"Ann"}`)))
	node.OK("POST", "kept/import?mode=replace", backup)
	require.Equal(t, len(items), node.Page("kept/entries").Total, "a backup restores everyone else")
	require.JSONEq(t, `{"player":"ann","boards":[{"board":"game","blocked":true},{"board":"kept","blocked":true}]}`,
		node.OK("GET", "/v1/players/ann/export?boards=*", nil).Body)

	require.JSONEq(t, `{"boards":[{"board":"kept","unblocked":true}]}`, node.OK("DELETE", "/v1/players/ann/block?boards=kept", nil).Body)
	require.Empty(t, boardsOf(node.OK("DELETE", "/v1/players/ann/block?boards=kept", nil)))
	require.Equal(t, "ann 1, player_blocked", outcomesOf(t, node.OK("POST", "/v1/scores",
		`{"scores":[{"board":"kept","player":"ann","score":1},{"board":"game","player":"ann","score":1}]}`)))
}
