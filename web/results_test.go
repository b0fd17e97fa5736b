package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

var _ = accessRules(
	accessRule{route: "GET /v1/boards/:board/results", to: readers, status: http.StatusNotFound},
	accessRule{route: "POST /v1/boards/:board/results", to: managers, status: http.StatusConflict},
	accessRule{route: "GET /v1/boards/:board/players/:player/results", to: readers},
	accessRule{route: "POST /v1/boards/:board/players/:player/claims", to: annOnly.and("manage key"), body: `{"id":"c1"}`, status: http.StatusNotFound},
)

// recorded returns a period's results, once they can be read.
func recorded(t *testing.T, c webtest.Client, path string) (reply webtest.Reply) {
	t.Helper()
	require.Eventually(t, func() bool {
		reply = c.Call("GET", path, nil)
		return reply.Status != http.StatusNotFound
	}, webtest.Patience, 10*time.Millisecond)
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	return reply
}

func TestAnAdminEndsAPeriodBeforeItsGraceAndAWinnerClaims(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock))
	node.OK("PUT", "cup", `{"public":true,"shards":2,"windows":[{"name":"day","every":"day","grace":"48h","prizes":[{"name":"gold","ranks":[1,1]}]}]}`)
	node.OK("POST", "cup/scores/batch", `{"scores":[{"player":"ann","score":30},{"player":"bo","score":20}]}`)
	node.Call("POST", "cup/results", nil).Refused(http.StatusConflict, rank.CodeNotEnded)
	clock.Advance(24 * time.Hour)
	node.Call("GET", "cup/results?period=previous", nil).Refused(http.StatusNotFound, results.CodeNoResults)

	node.As(webtest.WriteKey).Call("POST", "cup/results?period=previous", nil).Refused(http.StatusForbidden, rank.CodeForbidden)
	node.OK("POST", "cup/results?window=day&period=previous", nil)
	node.OK("POST", "cup/results?period=2026-03-02", nil)
	node.OK("PUT", "cup", `{"windows":[{"name":"day","every":"day"}]}`)
	node.Call("POST", "cup/scores", `{"player":"bo","score":99,"at":"2026-03-02T13:00:00Z"}`).Refused(http.StatusConflict, rank.CodeClosed)
	assert.JSONEq(t, `{"window":"day","period":"2026-03-02","total":2,"results":[{"rank":1,"player":"ann","score":30,"prize":"gold"}],"next":"0-0-1"}`,
		recorded(t, node.As(""), "cup/results?period=previous&limit=1").Body)
	assert.True(t, node.Page("cup/entries?period=previous").Final)
	node.Call("GET", "cup/results?period=previous&after=x", nil).Refused(http.StatusBadRequest, rank.CodeInvalid)

	const claim = `{"window":"day","period":"2026-03-02","id":"c1"}`
	const won = `{"window":"day","period":"2026-03-02","rank":1,"player":"ann","score":30,"prize":"gold","claimed":true`
	node.AsPlayer("bo", "cup").Call("POST", "cup/players/ann/claims", claim).Refused(http.StatusForbidden, rank.CodeForbidden)
	node.Call("POST", "cup/players/bo/claims", claim).Refused(http.StatusNotFound, results.CodeNoPrize)
	assert.JSONEq(t, won+`}`, node.AsPlayer("ann", "cup").OK("POST", "cup/players/ann/claims", claim).Body)
	assert.JSONEq(t, won+`,"duplicate":true}`, node.OK("POST", "cup/players/ann/claims", claim).Body)
	node.Call("POST", "cup/players/ann/claims", `{"period":"previous","id":"c2"}`).Refused(http.StatusConflict, results.CodeClaimed)
	assert.JSONEq(t, `{"results":[`+won+`}]}`, node.As("").OK("GET", "cup/players/ann/results", nil).Body)
}

func TestAnAllTimeWindowEndsOnceItsBoardHasClosedAndStaysEnded(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock))
	node.OK("PUT", "cup", `{"closes_at":"2026-03-02T13:00:00Z","windows":[{"name":"all"},{"name":"recent","last":"1h"}]}`)
	node.OK("POST", "cup/scores", `{"player":"ann","score":30}`)
	node.Call("POST", "cup/results", nil).Refused(http.StatusConflict, rank.CodeNotEnded)
	clock.Advance(time.Hour)
	node.Call("POST", "cup/results?window=recent", nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
	node.OK("POST", "cup/results", nil)
	const want = `{"window":"all","total":1,"results":[{"rank":1,"player":"ann","score":30}]}`
	assert.JSONEq(t, want, recorded(t, node.Client, "cup/results").Body)

	node.OK("PUT", "cup", `{"closes_at":null}`)
	assert.Contains(t, node.Call("POST", "cup/scores", `{"player":"bo","score":1}`).Refused(http.StatusConflict, rank.CodeClosed), "has ended")
	assert.True(t, node.Page("cup/entries").Final)
	node.OK("PUT", "cup/players/ann/score", `{"score":5}`)
	assert.JSONEq(t, want, node.OK("GET", "cup/results", nil).Body)

	node.OK("DELETE", "cup/scores", nil)
	node.OK("POST", "cup/scores", `{"player":"bo","score":1}`)
	node.Call("GET", "cup/results", nil).Refused(http.StatusNotFound, results.CodeNoResults)
}
