package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// keepAll gives a staged board a history of all, a score s1 and a match m1.
func keepAll(admin webtest.Client, board string) {
	admin.OK("DELETE", board+"/scores", nil)
	admin.OK("PUT", board, `{"history":"all","votes":false}`)
	admin.OK("POST", board+"/scores", `{"player":"ann","score":10,"id":"s1"}`)
	admin.OK("POST", board+"/matches", `{"id":"m1","players":[{"player":"ann","score":2},{"player":"bo","score":1}]}`)
}

var _ = accessRules(
	accessRule{route: "GET /v1/boards/:board/scores", to: moderators, prepare: keepAll},
	accessRule{route: "PUT /v1/boards/:board/players/:player/scores/:id", to: moderators, narrow: true, prepare: keepAll, path: ":board/players/ann/scores/s1", body: `{"score":1}`},
	accessRule{route: "PUT /v1/boards/:board/players/:player/scores/:id", to: moderators.and("post key"), prepare: keepAll, path: ":board/players/ann/scores/new", body: `{"score":1}`},
	accessRule{route: "DELETE /v1/boards/:board/players/:player/scores/:id", to: moderators, prepare: keepAll, path: ":board/players/ann/scores/s1"},
	accessRule{route: "DELETE /v1/boards/:board/matches/:id", to: moderators, prepare: keepAll, path: ":board/matches/m1"},
)

func TestViewersSeeStrikesEditsAndNewRules(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "b", `{"history":"all","submit":"scores"}`)
	n.OK("POST", "b/scores", `{"player":"ann","score":500,"id":"a/1"}`)
	n.OK("POST", "b/scores", `{"player":"bo","score":30}`)
	var own rank.Result
	n.AsPlayer("bo", "b").OK("POST", "b/scores", `{"score":40}`).Into(&own)
	socket := n.Watch("b/live")
	socket.Shows("1 ann 500, 2 bo 70")
	require.Regexp(t, `"player":"bo".*"by":"token".*"player":"bo".*"by":"key".*"id":"a/1"`, n.OK("GET", "b/scores", nil).Body)

	n.Call("PUT", "b/players/ann/scores/a%2F1", `{"player":"bo","score":50}`).Refused(http.StatusBadRequest, rank.CodeInvalid)
	n.OK("PUT", "b/players/ann/scores/a%2F1", `{"score":50}`)
	socket.Shows("1 bo 70, 2 ann 50")
	require.NotContains(t, n.OK("PUT", "b", `{"operator":"best","settling":true}`).Body, "settling")
	socket.Shows("1 ann 50, 2 bo 40")
	n.OK("DELETE", "b/players/bo/scores/"+own.ID, nil)
	socket.Shows("1 ann 50, 2 bo 30")
	n.Call("DELETE", "b/players/bo/scores/none", nil).Refused(http.StatusNotFound, rank.CodeNoScore)

	n.OK("PUT", "plain", `{}`)
	n.Call("GET", "plain/scores", nil).Refused(http.StatusConflict, rank.CodeHistoryRequired)
}
