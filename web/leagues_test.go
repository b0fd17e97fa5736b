package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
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

func TestThoseWhoWatchOneGroupShareAView(t *testing.T) {
	t.Parallel()
	const players, size = 12, 4
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock), func(o *webtest.Options) { o.Hub.MaxViews, o.Hub.Ping = players/size+1, time.Hour })
	node.OK("PUT", "cup", `{"windows":[{"name":"day","every":"day","grace":"0s"}],"league":{"tiers":["only"],"size":4}}`)
	hasViews := func(viewers, views int) {
		t.Helper()
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			gotViewers, gotViews, _ := node.Parts.Hub.Stats()
			assert.Equal(t, []int{viewers, views}, []int{gotViewers, gotViews})
		}, webtest.Patience, 5*time.Millisecond)
	}
	var sockets []webtest.Socket
	for i := range players {
		sockets = append(sockets, node.Watch(fmt.Sprintf("cup/live?group_of=p%d&me=p%d", i, i)))
	}

	// Each day seats the players in another order, and so in other groups.
	for _, stride := range []int{1, 5} {
		hasViews(players, 1)
		var rows []string
		for seat := range players {
			player := seat * stride % players
			node.OK("POST", "cup/scores", map[string]any{"player": fmt.Sprint("p", player), "score": 100 - seat})
			rows = append(rows, fmt.Sprintf("%d p%d %d", seat%size+1, player, 100-seat))
		}
		for seat := range players {
			sockets[seat*stride%players].Shows(strings.Join(rows[seat/size*size:][:size], ", "))
		}
		hasViews(players, players/size)
		clock.Advance(24 * time.Hour)
	}
	for _, socket := range sockets {
		socket.Shows("")
		require.NoError(t, socket.CloseNow())
	}
	hasViews(0, 0)
}

func TestASocketFindsItsGroupOnANodeThatLosesAllNotices(t *testing.T) {
	t.Parallel()
	redis, clock := redistest.Start(t, "--appendonly", "no"), webtest.At(ranktest.NewClock(t, time.Now().Format(time.RFC3339)))
	proxy := redis.Proxy(t)
	writer, watched := webtest.Start(t, ranktest.Connect(t, redis.URL()), clock), webtest.Start(t, ranktest.Connect(t, proxy.URL()), clock)
	writer.OK("PUT", "cup", `{"windows":[{"name":"day","every":"day","grace":"0s"}],"league":{"tiers":["only"]}}`)
	ann, bo := watched.Watch("cup/live?group_of=ann"), watched.Watch("cup/live?group_of=bo")
	writer.OK("POST", "cup/scores", `{"player":"ann","score":9}`)
	ann.Shows("1 ann 9")

	proxy.MutePubSub()
	writer.OK("POST", "cup/scores", `{"player":"bo","score":5}`)
	bo.Shows("1 ann 9, 2 bo 5")
	writer.OK("PUT", "cup", `{"league":null}`)
	assert.EqualValues(t, 4400, bo.Closed())
}
