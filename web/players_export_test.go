package web_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// exportOf returns the fields of ann's export from one board.
func exportOf(t *testing.T, node *webtest.Node, board string) map[string]string {
	t.Helper()
	var export struct {
		Boards []map[string]jsontext.Value `json:"boards"`
	}
	node.OK("GET", "/v1/players/ann/export?boards="+board, nil).Into(&export)
	require.Len(t, export.Boards, 1)
	fields := map[string]string{}
	for name, value := range export.Boards[0] {
		fields[name] = string(value)
	}
	return fields
}

func TestAnExportHasWhatEachFeatureStoresAboutAHiddenPlayer(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock))
	node.OK("PUT", "cup", `{"shards":2,"history":2,"teams":{"operator":"sum"},
		"windows":[{"name":"day","every":"day","grace":"0s","prizes":[{"name":"gold","ranks":[1,1]}]}],
		"league":{"window":"day","tiers":["bronze","silver"],"size":2,"promote":1,"demote":1}}`)
	node.OK("POST", "cup/scores", `{"player":"ann","score":30,"id":"s1","segments":["kr"],"team":"red","meta":{"flag":"kr"}}`)
	node.OK("POST", "cup/scores", `{"player":"bo","score":20,"name":"Bobby"}`)
	clock.Advance(24 * time.Hour)
	recorded(t, node.Client, "cup/results?period=previous")
	node.OK("POST", "cup/players/ann/claims", `{"period":"previous","id":"c1"}`)
	require.Eventually(t, func() bool { return strings.Contains(node.Call("GET", "cup/feed", nil).Body, "period.final") }, webtest.Patience, 10*time.Millisecond)
	node.OK("PATCH", "cup/players/ann", `{"name":"Ann","hidden":true,"location":{"lat":0,"lon":0}}`)

	export := exportOf(t, node, "cup")
	const row = `{"window":"day","period":"2026-03-02",%s"score":30}`
	for field, want := range map[string]string{
		"name": `"Ann"`, "name_locked": `true`, "hidden": `true`, "meta": `{"flag":"kr"}`, "segments": `["kr"]`, "location": `{"lat":0,"lon":0}`,
		"rows":    fmt.Sprintf("["+row+strings.Repeat(","+row, 3)+"]", "", `"team":"red",`, `"segment":"kr",`, `"segment":"kr","team":"red",`),
		"history": `[{"received":"2026-03-02T12:00:00Z","at":"2026-03-02T12:00:00Z","score":30,"id":"s1","segments":["kr"]}]`,
	} {
		assert.JSONEq(t, want, export[field], field)
	}
	assert.Contains(t, export["membership"], `{"team":"red","since":"2026-03-02T12:00:00`)
	assert.Contains(t, export["league"], `{"tier":"bronze","period":"2026-03-02","group":"`)
	assert.Regexp(t, `^\[\{"window":"day","period":"2026-03-02","rank":1,"player":"ann","score":30,"prize":"gold",.*"claimed":true,"claim_id":"c1"\}\]$`, export["results"])
	assert.Regexp(t, `"type":"period.final".*"player":"ann"`, export["events"])
	assert.Regexp(t, `"action":"prize.claim".*"action":"player.hide"`, export["audit"])
	assert.NotRegexp(t, `"bo"|Bobby`, fmt.Sprint(export), "other players are not ann's data")

	node.OK("DELETE", "cup/scores", nil)
	assert.Contains(t, exportOf(t, node, "cup"), "events", "the feed outlasts a reset")
	node.OK("DELETE", "/v1/players/ann?boards=cup", nil)
	assert.JSONEq(t, `{"player":"ann","boards":[]}`, node.OK("GET", "/v1/players/ann/export?boards=*", nil).Body)
}

func TestAnExportHasVotesListsAnswersAndActivity(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.At(ranktest.NewClock(t, "2026-03-02T12:00:00Z")))
	node.OK("PUT", "game", `{"shards":3,"windows":[{"name":"day","every":"day"},{"name":"hot","last":"2h","step":"1h"}]}`)
	node.OK("PUT", "game/questions/q1", `{"prompt":"7 × 8?","choices":["54","56"],"answer":1}`)
	node.OK("PUT", "game/questions/q2", `{"prompt":"6 × 9?","choices":["54","56"],"answer":0}`)
	node.OK("PUT", "game/quiz/lobby/ann", nil)
	node.OK("POST", "game/questions/q1/answers", `{"player":"ann","choice":1}`)
	node.AsPlayer("ann", "game").OK("GET", "game/questions/q2", nil)
	node.OK("POST", "game/players/ann/lists/seen", `{"item":"song","add":2}`)
	node.OK("PUT", "game/players/ann/votes/bo", nil)
	for i := range 120 { // more than one read of them
		node.OK("PUT", fmt.Sprintf("game/players/item-%03d/votes/ann", i), nil)
	}
	node.OK("PUT", "game/players/item-000/votes/anna", nil)
	node.OK("GET", "game/activity", nil)

	export := exportOf(t, node, "game")
	assert.JSONEq(t, `{"seen":[{"item":"song","count":2}]}`, export["lists"])
	assert.Equal(t, "1", export["votes_received"])
	assert.Equal(t, 120, strings.Count(export["votes"], `"item":`))
	assert.Regexp(t, `^\[\{"item":"item-000","at":"2026-03-02T12:00:00`, export["votes"])
	assert.Regexp(t, `^\{"joined_at":"2026-03-02T12:00:00Z",.*"question":"q1".*"choice":1.*\{"question":"q2","started_at":"2026-03-02T12:00:00Z"\}\]\}$`, export["quiz"])
	assert.Regexp(t, `"window":"hot","score":\d+,"steps":\[\{"from":"2026-03-02T12:00:00Z","score":\d+\}\]`, export["rows"])
	require.Eventually(t, func() bool {
		return strings.Contains(node.Call("GET", "/v1/players/ann/export?boards=game", nil).Body,
			`"activity":[{"window":"day","from":"2026-03-02T00:00:00Z","to":"2026-03-03T00:00:00Z"}]`)
	}, webtest.Patience, 10*time.Millisecond)
}

func TestAnExportHasEveryKeptScoreAndAnUnrankedRow(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "race", `{"history":"all","min_scores":200}`)
	var scores []string
	for i := range 100 {
		scores = append(scores, fmt.Sprintf(`{"player":"ann","score":1,"id":"s%d","details":{"lap":%[1]d}}`, i))
	}
	node.OK("POST", "race/scores/batch", `{"scores":[`+strings.Join(scores, ",")+`]}`)
	node.OK("DELETE", "race/players/ann/scores/s7", nil)

	export := exportOf(t, node, "race")
	assert.Equal(t, 100, strings.Count(export["scores"], `"lap":`))
	assert.Equal(t, 1, strings.Count(export["scores"], `"struck":true`))
	assert.Contains(t, export["rows"], `"score":99,"played":99`)
}

func TestALargeExportEndsItsPageEarlyAndLosesNoBoard(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	large := jsontext.Value(`"` + strings.Repeat("x", 2<<20) + `"`)
	node.Parts.Host.OnExport(rank.Exporter{Name: "large", Read: func(context.Context, *rank.Board, string) (any, error) { return large, nil }})
	var want, got []string
	for i := range 20 {
		want = append(want, fmt.Sprintf("g%02d", i))
		node.OK("PUT", want[i], nil)
	}
	pages := 0
	for after, more := "-", true; more; pages++ {
		var boards string
		boards, after, more = strings.Cut(boardsOf(node.OK("GET", "/v1/players/ann/export?boards=*&after="+after, nil)), " > ")
		got = append(got, strings.Fields(boards)...)
	}
	require.Equal(t, want, got)
	require.Greater(t, pages, 1)
}
