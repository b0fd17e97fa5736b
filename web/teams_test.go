package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestTeamsAreRankedAndWatched(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock))
	for board, shards := range map[string]string{"one": "1", "many": "4"} {
		node.OK("PUT", board, `{"shards":`+shards+`,"teams":{},"windows":[{"name":"all"},{"name":"day","every":"day","grace":"0s"}]}`)
		teams, reds := node.Watch(board+"/live?of=teams"), node.Watch(board+"/live?team=red")
		assert.JSONEq(t, `{"player":"ann","score":9,"rank":1,"team":"red"}`, node.OK("POST", board+"/scores", `{"player":"ann","score":9,"team":"red"}`).Body)
		assert.Contains(t, node.OK("PATCH", board+"/players/red", `{"team":"red","name":"A player"}`).Body, `"team":"red"`)
		node.OK("POST", board+"/scores/batch", `{"scores":[{"player":"red","score":2},{"player":"ann","score":4,"team":7},{"player":"cy","score":50}]}`)
		teams.Shows("1 red 11, 2 7 4")
		reds.Shows("1 ann 9, 2 red 2")
		assert.Contains(t, node.OK("GET", board+"/entries?of=teams", nil).Body,
			`"entries":[{"rank":1,"player":"red","score":11,"members":2},{"rank":2,"player":"7","score":4,"members":1}]`)
		assert.Equal(t, "2 7 4", webtest.Rows(node.Page(board+"/entries?of=teams&player=7").Entries))
		assert.Contains(t, node.OK("GET", board+"/players/ann", nil).Body, `"team":"7"`)
		assert.NotContains(t, node.OK("PATCH", board+"/players/ann", `{"team":null}`).Body, "team")

		node.OK("POST", board+"/scores", `{"player":"di","score":0,"team":"red"}`)
		teams.Until(has("snapshot", `"members":3`))
		node.OK("PATCH", board+"/players/ann", `{"hidden":true}`)
		teams.Shows("1 red 2")
	}
	clock.Advance(24 * time.Hour)
	for _, board := range []string{"one", "many"} {
		path := board + "/results?window=day&period=previous&of=teams"
		assert.Eventually(t, func() bool {
			clock.Advance(time.Second)
			return strings.Contains(node.Call("GET", path, nil).Body, `"results":[{"rank":1,"player":"red","score":2}]`)
		}, time.Minute, 10*time.Millisecond)
	}
}

func TestWhatDoesNotGoWithTeamsIsRefused(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "plain", nil)
	node.OK("PUT", "cup", `{"teams":{},"windows":[{"name":"all"},{"name":"hot","decay":0.9,"per":"1h"}]}`)
	for _, c := range [][4]string{
		{"PUT", "bad", `{"teams":{"operator":"best"}}`, "teams.operator"},
		{"PUT", "bad", `{"teams":{"best":0}}`, "teams.best"},
		{"PUT", "bad", `{"teams":{},"windows":[{"name":"hot","decay":0.9,"per":"1h"}]}`, "teams needs one of windows"},
		{"POST", "plain/scores", `{"player":"ann","score":1,"team":"red"}`, "no teams"},
		{"PATCH", "plain/players/ann", `{"team":"red"}`, "no teams"},
		{"GET", "plain/entries?of=teams", "", "no teams"},
		{"GET", "plain/live?team=red", "", "no teams"},
		{"POST", "cup/scores", `{"player":"ann","score":1,"team":"a\u0000b"}`, "team"},
		{"PATCH", "cup/players/ann", `{"team":""}`, "team"},
		{"PATCH", "cup/players/ann", `{"team":[]}`, "team"},
		{"GET", "cup/entries?of=clans", "", "of must be"},
		{"GET", "cup/entries?of=teams&window=hot", "", "decay"},
		{"GET", "cup/entries?of=teams&team=red", "", "one of them"},
		{"GET", "cup/entries?team=red&group_of=ann", "", "group_of"},
		{"GET", "cup/live?of=teams&me=ann", "", "me is about players"},
	} {
		assert.Contains(t, node.Call(c[0], c[1], c[2]).Refused(http.StatusBadRequest, rank.CodeInvalid), c[3], c)
	}
}
