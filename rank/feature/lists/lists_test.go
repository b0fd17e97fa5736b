package lists_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	anns   = "app/players/ann/lists"
	recent = anns + "/recent"
	unread = anns + "/unread"
)

func change(c webtest.Client, method, path string, body any) string {
	var result lists.Result
	c.OK(method, path, body).Into(&result)
	return webtest.Rows(result.Entries)
}

func TestRecentSearchesAreTheNewestFiveWithNoRepeats(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "app", `{"public":true,"shards":3}`)
		ann := n.AsPlayer("ann", "app")
		ann.OK("POST", recent+"-too", `{"item":"recent"}`)
		for _, search := range []string{"a", "b", "c", "a", "d", "e", "海 <b>"} {
			ann.OK("POST", recent, map[string]any{"item": search, "keep": 5})
		}
		require.Equal(t, "1 海 <b> 1, 2 e 1, 3 d 1, 4 a 2, 5 c 1", webtest.Rows(ann.Page(recent).Entries))
		require.JSONEq(t, `{"lists":[{"list":"recent","total":5},{"list":"recent-too","total":1}]}`, ann.OK("GET", anns, nil).Body)
		require.Empty(t, n.Page("app/players/bo/lists/recent").Entries)
		require.Zero(t, n.Page("app/entries").Total, "a list puts nobody on the board")

		require.Empty(t, change(ann, "DELETE", recent, nil))
		require.JSONEq(t, `{"lists":[{"list":"recent-too","total":1}]}`, ann.OK("GET", anns, nil).Body)
	})
}

func TestUnreadCountsAreExactOnTwoNodesAndSafeToRetry(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		nodes := []*webtest.Node{webtest.Start(t, site()), webtest.Start(t, site())}
		n := nodes[0].Client
		n.OK("PUT", "app", `{}`)
		n.OK("POST", "app/scores", `{"player":"ann","score":1,"id":"m0"}`)
		var group sync.WaitGroup
		for i := range 40 {
			group.Go(func() {
				assert.Equal(t, 200, nodes[i%2].Call("POST", unread, fmt.Sprintf(`{"item":"general","id":"m%d"}`, i/2)).Status)
			})
		}
		group.Wait()
		require.Equal(t, "1 random 3, 2 general 20", change(n, "POST", unread, `{"item":"random","add":3}`))
		require.Equal(t, "1 random 3, 2 general 15", change(n, "POST", unread, `{"item":"general","add":-5}`))
		require.Equal(t, "1 general 15", change(n, "POST", unread, `{"item":"random","add":-9}`))
		n.Call("POST", unread, `{"item":"general","add":2,"id":"m0"}`).Refused(409, rank.CodeIDConflict)

		require.Empty(t, change(n, "DELETE", unread+"?item=general&id=read1", nil))
		n.OK("POST", unread, `{"item":"general"}`)
		require.JSONEq(t, `{"total":1,"entries":[{"rank":1,"player":"general","score":1}],"duplicate":true}`,
			n.OK("DELETE", unread+"?item=general&id=read1", nil).Body)
	})
}

func TestAListIsWatchedFromAnotherNodeUntilItsPlayerIsErased(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		a, b := webtest.Start(t, site()), webtest.Start(t, site())
		a.OK("PUT", "app", `{"shards":3}`)
		viewer, other := b.As("").Watch(unread+"/live?token="+a.AsPlayer("ann", "app").Credential), b.Watch("app/players/bo/lists/unread/live")
		viewer.Shows("")
		other.Shows("")

		a.OK("POST", unread, `{"item":"general"}`)
		viewer.Shows("1 general 1")
		a.OK("POST", "app/players/bo/lists/unread", `{"item":"bos"}`)
		a.OK("POST", recent, `{"item":"x"}`)
		a.OK("POST", unread, `{"item":"general"}`)
		for socket, want := range map[webtest.Socket]string{viewer: "1 general 2", other: "1 bos 1"} {
			frame, err := socket.Next()
			require.NoError(t, err)
			require.Equal(t, want, webtest.Rows(frame.Entries), "no other list sends a frame")
			require.Equal(t, 1, frame.Total)
		}

		a.OK("DELETE", "app/players/ann", nil)
		viewer.Shows("")
		require.JSONEq(t, `{"lists":[]}`, a.OK("GET", anns, nil).Body)
	})
}

func TestViewersSeeWhatBecameOfAListAddedToDuringAnErase(t *testing.T) {
	t.Parallel()
	slow := &ranktest.SlowStore{Store: memstore.New()}
	eraser, other := webtest.Start(t, slow, webtest.Idle), webtest.Start(t, slow.Store)
	other.OK("PUT", "app", `{}`)
	other.OK("POST", "app/players/bo/lists/recent", `{"item":"x"}`) // so that the table of lists stays
	var viewer *webtest.Socket
	slow.AtEveryCommit(func() {
		other.OK("POST", unread, `{"item":"late"}`)
		viewer = new(other.Watch(unread + "/live"))
		viewer.Shows("1 late 1")
	}, func(arm func()) {
		other.OK("POST", recent, `{"item":"x"}`)
		viewer = nil
		arm()
		eraser.OK("DELETE", "app/players/ann", nil)
		if viewer != nil && other.Page(unread).Total == 0 {
			viewer.Shows("")
		}
		other.OK("DELETE", unread, nil)
	})
}

func TestListsHaveLimits(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New(), webtest.At(ranktest.NewClock(t, "2026-03-08T10:00:00Z")))
	n.OK("PUT", "app", `{"rate":1}`)
	for _, body := range []string{`{}`, `{"item":"a\tb"}`, `{"item":"a","add":0.5}`, `{"item":"a","keep":0}`, `{"item":"a","keep":101}`, `{"item":"a","id":"\n"}`} {
		n.Call("POST", recent, body).Refused(400, rank.CodeInvalid)
	}
	n.Call("GET", anns+"/a%09b", nil).Refused(400, rank.CodeInvalid)
	n.OK("POST", unread, `{"item":"a","add":9007199254740991}`)
	n.Call("POST", unread, `{"item":"a"}`).Refused(400, rank.CodeInvalid)

	long := func(i int) map[string]any { return map[string]any{"item": fmt.Sprint(strings.Repeat("x", 125), 100+i)} }
	for i := range 105 {
		n.OK("POST", recent, long(i))
	}
	require.Equal(t, 100, n.Page(recent).Total)
	for i := range 14 {
		n.OK("POST", fmt.Sprint(anns, "/l", i), long(i))
	}
	require.Contains(t, n.Call("POST", anns+"/more", long(0)).Refused(400, rank.CodeInvalid), "16 lists")
	for i := range 10 {
		n.OK("POST", unread, long(i))
	}
	require.Contains(t, n.Call("POST", unread, long(10)).Refused(400, rank.CodeInvalid), "16 KiB")

	bo := n.AsPlayer("bo", "app")
	bo.OK("POST", "app/players/bo/lists/recent", `{"item":"a"}`)
	bo.Call("POST", "app/players/bo/lists/recent", `{"item":"b"}`).Refused(429, rank.CodeRateLimited)
}
