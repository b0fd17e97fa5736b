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

func TestATokensClaimOrAMatchPutsAPlayerInATeam(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "cup", `{"teams":{},"submit":"scores","history":"all","places":[10,6]}`)
	node.OK("PUT", "plain", `{"submit":"scores"}`)
	var issued struct {
		Token string `json:"token"`
	}
	node.OK("POST", "/v1/tokens", `{"boards":["*"],"player":"ann","team":"red"}`).Into(&issued)
	ann := node.As(issued.Token)
	assert.Contains(t, ann.OK("POST", "cup/scores", `{"score":3}`).Body, `"team":"red"`)
	assert.NotContains(t, ann.OK("POST", "plain/scores", `{"score":3}`).Body, "team")
	ann.Call("POST", "cup/scores", `{"score":3,"team":"blue"}`).Refused(http.StatusForbidden, rank.CodeForbidden)

	node.OK("POST", "cup/matches", `{"id":"m1","players":[{"player":"bo","place":1,"team":"blue"},{"player":"ann","place":2}]}`)
	assert.Equal(t, "1 blue 10, 2 red 9", webtest.Rows(node.Page("cup/entries?of=teams").Entries))
	node.OK("DELETE", "cup/matches/m1", nil)
	assert.Equal(t, "1 red 3", webtest.Rows(node.Page("cup/entries?of=teams").Entries))
}

func TestAQuizAnswerCountsForTheTeamOfItsToken(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	var issued struct {
		Token string `json:"token"`
	}
	node.OK("POST", "/v1/tokens", `{"boards":["*"],"player":"ann","team":"red"}`).Into(&issued)
	for board, settings := range map[string]string{"paced": `{"teams":{}}`, "hosted": `{"teams":{},"history":"all"}`, "plain": `{}`} {
		node.OK("PUT", board, settings)
	}
	writeQuestion("")(node.Client, "paced")
	writeQuestion("")(node.Client, "plain")
	openQuestion(node.Client, "hosted")
	for _, board := range []string{"paced", "hosted", "plain"} {
		node.As(issued.Token).OK("POST", board+"/questions/q1/answers", `{"choice":1}`)
	}
	node.OK("POST", "hosted/questions/q1/close", nil)
	for _, board := range []string{"paced", "hosted"} {
		assert.Equal(t, "1 red 10", webtest.Rows(node.Page(board+"/entries?of=teams").Entries), board)
	}
	node.OK("PUT", "plain", `{"teams":{}}`)
	assert.NotContains(t, node.OK("GET", "plain/players/ann", nil).Body, "team")
}

func TestFilesCarryTeams(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	const file = "Name,Team,House,Points\nAda,Otters,North,20\nBen,Otters,South,10\nCy,Foxes,South,12\nDi,,North,50\n"
	for _, board := range []string{"usual", "mapped", "restored"} {
		node.OK("PUT", board, `{"teams":{},"history":"all","shards":2}`)
	}
	node.OK("POST", "usual/import", file)
	node.OK("POST", "mapped/import?map=name:Name&map=score:Points&map=team:House", file)
	node.OK("POST", "restored/import?mode=replace", node.OK("GET", "usual/export?what=scores", nil).Body)
	for board, rows := range map[string]string{"usual": "1,Otters,30,2 2,Foxes,12,1", "restored": "1,Otters,30,2 2,Foxes,12,1", "mapped": "1,North,70,2 2,South,22,2"} {
		exported := strings.TrimPrefix(node.OK("GET", board+"/export?of=teams", nil).Body, "\ufeff")
		assert.Equal(t, strings.Fields("rank,player,score,members "+rows), strings.Fields(exported), board)
	}
	assert.Contains(t, node.OK("GET", "restored/players/Ada", nil).Body, `"team":"Otters"`)
	assert.Contains(t, node.OK("GET", "usual/export?team=Foxes", nil).Body, "1,Cy,12,1,,Foxes")

	node.OK("PUT", "plain", nil)
	assert.Contains(t, node.OK("POST", "plain/import", file).Body, `"ignored":["Team","House"]`)
}
