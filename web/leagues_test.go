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

// startLeague has ann and bo in one group, and cy and di in another. The board's first window is not the league's.
func startLeague(t *testing.T) (*webtest.Node, *ranktest.Clock) {
	t.Helper()
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock))
	node.OK("PUT", "cup", `{"operator":"best","windows":[{"name":"all"},{"name":"day","every":"day","grace":"0s"}],
		"league":{"window":"day","tiers":["bronze","silver"],"size":2,"promote":1,"demote":1}}`)
	node.OK("POST", "cup/scores/batch", `{"scores":[{"player":"ann","score":9},{"player":"bo","score":5},{"player":"cy","score":30},{"player":"di","score":20}]}`)
	return node, clock
}

func has(kind, text string) func(webtest.Frame) bool {
	return func(f webtest.Frame) bool { return f.Type == kind && strings.Contains(f.Text, text) }
}

func TestRepliesSayWhereAPlayerIsInTheirGroup(t *testing.T) {
	t.Parallel()
	node, _ := startLeague(t)
	const league = `"league":{"tier":"bronze","group":"1772409600-1-1","rank":1,"zone":"promote"}`
	assert.JSONEq(t, `{"player":"bo","score":10,"rank":3,`+league+`}`, node.OK("POST", "cup/scores", `{"player":"bo","score":10}`).Body)
	assert.Contains(t, node.OK("GET", "cup/players/bo", nil).Body, league)
	assert.JSONEq(t, `{"total":2,"period":"2026-03-02","starts_at":"2026-03-02T00:00:00Z","ends_at":"2026-03-03T00:00:00Z",
		"league":{"tier":"bronze","group":"1772409600-1-1","size":2,"promote_to":1},
		"entries":[{"rank":1,"player":"bo","score":10},{"rank":2,"player":"ann","score":9}]}`, node.OK("GET", "cup/entries?group_of=ann", nil).Body)
	assert.Empty(t, node.Page("cup/entries?group_of=nobody").Entries)

	node.OK("PUT", "plain", nil)
	for _, path := range []string{
		"plain/entries?group_of=ann", "plain/live?group_of=ann", "cup/entries?group_of=ann&window=all",
		"cup/entries?group_of=ann&near=1,1&radius_km=1", "cup/live?group_of=ann&segment=fr",
	} {
		assert.Contains(t, node.Call("GET", path, nil).Refused(http.StatusBadRequest, rank.CodeInvalid), "group_of")
	}
}

func TestASocketFollowsAPlayerFromGroupToGroup(t *testing.T) {
	t.Parallel()
	node, clock := startLeague(t)
	group, deltas, me := node.Watch("cup/live?group_of=ann"), node.Watch("cup/live?group_of=ann&delta=true"), node.Watch("cup/live?me=ann")
	group.Shows("1 ann 9, 2 bo 5")
	me.Until(has("me", `"rank":1,"zone":"promote"`))
	node.OK("PATCH", "cup/players/bo", `{"name":"Bo"}`)
	group.Until(has("snapshot", `"name":"Bo"`))

	clock.Advance(24 * time.Hour)
	group.Shows("")
	me.Until(func(f webtest.Frame) bool { return f.Type == "me" && !strings.Contains(f.Text, "league") })

	// These scores are nobody's best, so they leave the all-time table as it is.
	node.OK("POST", "cup/scores", `{"player":"ann","score":1}`)
	group.Shows("1 ann 1")
	node.OK("POST", "cup/scores", `{"player":"cy","score":2}`)
	group.Shows("1 cy 2, 2 ann 1")
	deltas.Until(func(f webtest.Frame) bool {
		return strings.Contains(f.Text, `"tier":"silver"`) && strings.Contains(f.Text, `"demote_from":2`)
	})
	me.Until(has("me", `"rank":2,"zone":"demote"`))

	recorded(t, node.Client, "cup/results?window=day&period=previous")
	node.OK("PATCH", "cup/players/ann", `{"hidden":true}`)
	group.Shows("")
}
