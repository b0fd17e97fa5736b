package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func teamRows(node *webtest.Node, board string) string {
	return webtest.Rows(node.Page(board + "/entries?of=teams").Entries)
}

func TestAVoteIsTakenBackFromTheTeamThatItCountedFor(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "songs", `{"teams":{}}`)
	node.OK("PUT", "songs/players/song/votes/early", nil)
	node.OK("PATCH", "songs/players/song", `{"team":"red"}`)
	for _, voter := range []string{"ann", "bo", "cy", "di"} {
		node.OK("PUT", "songs/players/song/votes/"+voter, nil)
	}
	node.OK("PATCH", "songs/players/song", `{"team":"blue"}`)
	node.OK("PUT", "songs/players/song/votes/late", nil)

	assert.Contains(t, node.OK("DELETE", "songs/players/song/votes/ann", nil).Body, `"team":"blue"`)
	node.OK("DELETE", "songs/players/song/votes/early", nil)
	node.OK("DELETE", "songs/players/bo", nil)
	assert.Equal(t, "1 red 2, 2 blue 1", teamRows(node, "songs"))

	node.OK("PUT", "songs", `{"teams":null}`)
	node.OK("DELETE", "songs/players/song/votes/cy", nil)
	node.OK("PUT", "songs", `{"teams":{}}`)
	assert.Equal(t, "1 blue 1, 1 red 1", teamRows(node, "songs"))
}

func TestARegradeChangesTheTeamThatTheAnswerCountedFor(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	for board, history := range map[string]string{"plain": "0", "kept": `"all"`} {
		node.OK("PUT", board, `{"teams":{},"history":`+history+`}`)
		openQuestion(node.Client, board)
		node.OK("PATCH", board+"/players/ann", `{"team":"red"}`)
		node.OK("PATCH", board+"/players/bo", `{"team":"green"}`)
		for player, choice := range map[string]string{"ann": "1", "bo": "0", "cy": "0"} {
			node.OK("POST", board+"/questions/q1/answers", `{"player":"`+player+`","choice":`+choice+`}`)
		}
		node.OK("POST", board+"/questions/q1/close", nil)
		for _, player := range []string{"ann", "bo", "cy"} {
			node.OK("PATCH", board+"/players/"+player, `{"team":"blue"}`)
		}
		node.OK("POST", board+"/questions/q1/regrade", `{"answer":0}`)
		assert.Equal(t, "1 green 10, 2 red 0", teamRows(node, board), board)
	}
}

func TestATeamHasTheRatingPointsThatWereWonForIt(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "chess", `{"teams":{},"history":"all","elo":{"start":1500,"k":32}}`)
	node.OK("POST", "chess/matches", `{"id":"m1","players":[{"player":"ann","place":1,"team":"red"},{"player":"bo","place":2,"team":"green"}]}`)
	node.OK("POST", "chess/matches", `{"id":"m2","players":[{"player":"ann","place":1,"team":"blue"},{"player":"bo","place":2}]}`)
	assert.Equal(t, "1 ann 1531, 2 bo 1469", webtest.Rows(node.Page("chess/entries").Entries))
	assert.Equal(t, "1 red 16, 2 blue 15, 3 green -31", teamRows(node, "chess"))
	node.OK("DELETE", "chess/matches/m1", nil)
	assert.Equal(t, "1 blue 15, 2 green -15", teamRows(node, "chess"))
}

func TestAnOlderTokenDoesNotMoveAPlayerBack(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "cup", `{"teams":{},"submit":"scores"}`)
	writeQuestion("")(node.Client, "cup")
	tokenFor := func(team string) webtest.Client {
		var issued struct {
			Token string `json:"token"`
		}
		time.Sleep(2 * time.Millisecond) // tokens are dated to the millisecond
		node.OK("POST", "/v1/tokens", `{"boards":["*"],"player":"ann","team":"`+team+`"}`).Into(&issued)
		return node.As(issued.Token)
	}
	unused, red, blue := tokenFor("green"), tokenFor("red"), tokenFor("blue")
	red.OK("POST", "cup/scores", `{"score":1}`)
	blue.OK("POST", "cup/scores", `{"score":2}`)
	red.OK("POST", "cup/scores", `{"score":4}`)
	unused.OK("POST", "cup/questions/q1/answers", `{"choice":1}`)
	assert.Equal(t, "1 blue 16, 2 red 1", teamRows(node, "cup"))

	node.OK("PATCH", "cup/players/ann", `{"team":null}`)
	blue.OK("POST", "cup/scores", `{"score":100}`)
	tokenFor("red").OK("POST", "cup/scores", `{"score":20}`)
	assert.Equal(t, "1 red 21, 2 blue 16", teamRows(node, "cup"))
}
