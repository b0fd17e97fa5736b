package web_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

func freshRows(c webtest.Client) string {
	return webtest.Rows(c.Page("game/entries?fresh=true").Entries)
}

func TestOneIDOnTwoNodesAtOnceCountsOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		nodes := []*webtest.Node{webtest.Start(t, site()), webtest.Start(t, site())}
		nodes[0].OK("PUT", "game", nil)
		for round := 1; round <= 10; round++ {
			var posts sync.WaitGroup
			replies := make([]webtest.Reply, 6)
			for i := range replies {
				posts.Go(func() {
					replies[i] = nodes[i%2].Call("POST", "game/scores", fmt.Sprintf(`{"player":"ann","score":10,"id":%d}`, round))
				})
			}
			posts.Wait()
			bodies := map[string]int{}
			for _, reply := range replies {
				bodies[reply.Body]++
			}
			row := fmt.Sprintf(`{"player":"ann","score":%d,"rank":1`, 10*round)
			require.Equal(t, map[string]int{row + "}\n": 1, row + `,"duplicate":true}` + "\n": 5}, bodies)
		}
	})
}

func TestALostReplyFromRedisCountsOnce(t *testing.T) {
	t.Parallel()
	proxy := redistest.Start(t, "--appendonly", "no").Proxy(t)
	node := webtest.Start(t, ranktest.Connect(t, proxy.URL()))
	node.OK("PUT", "game", nil)
	lost := proxy.LoseNextCommitReply()
	node.OK("POST", "game/scores", `{"player":"ann","score":10}`)
	<-lost
	require.Equal(t, "1 ann 10", freshRows(node.Client))
}

func TestFourNodesAddToOnePlayerAndNoneStarves(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		var nodes []*webtest.Node
		for range 4 {
			nodes = append(nodes, webtest.Start(t, site()))
		}
		nodes[0].OK("PUT", "game", nil)
		var writers sync.WaitGroup
		for i := range 12 {
			writers.Go(func() {
				for range 25 {
					reply := nodes[i%4].Call("POST", "game/scores", `{"player":"ann","score":1}`)
					assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
				}
			})
		}
		writers.Wait()
		require.Equal(t, "1 ann 300", freshRows(nodes[0].Client))
	})
}

func TestABatchAnswersEachScoreInOrder(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		node := webtest.Start(t, site())
		node.OK("PUT", "game", `{"shards":2}`)
		var reply struct {
			Results []struct {
				Score     int        `json:"score"`
				Duplicate bool       `json:"duplicate"`
				Error     rank.Error `json:"error"`
			} `json:"results"`
			Failed int `json:"failed"`
		}
		node.OK("POST", "game/scores/batch", `{"scores":[
			{"player":"ann","score":1,"id":"a"}, null, {"player":"ann","score":0.5}, {"player":"bo","score":7}, {"player":"ann","score":1,"id":"a"},
			{"player":"ann","score":5,"id":"a"}, {"player":"bo","score":9007199254740991}, {"player":"cy","points":1}, {"player":"ann","score":2}]}`).Into(&reply)
		var outcomes []string
		for _, r := range reply.Results {
			outcomes = append(outcomes, fmt.Sprint(r.Score, r.Duplicate, " ", r.Error.Code))
		}
		require.Equal(t, []string{
			"1 false ", "0 false invalid_json", "0 false invalid_request", "7 false ", "1 true ",
			"0 false id_conflict", "0 false invalid_request", "0 false invalid_request", "3 false ",
		}, outcomes)
		require.Equal(t, 5, reply.Failed)
		require.Equal(t, "1 bo 7, 2 ann 3", freshRows(node.Client))

		require.JSONEq(t, `{"results":[],"failed":0}`, node.OK("POST", "game/scores/batch", `{"scores":[]}`).Body)
		node.Call("POST", "none/scores/batch", `{"scores":[]}`).Refused(http.StatusNotFound, rank.CodeNoBoard)
	})
}

func TestNewSettingsBindTheNextWriteOnAnyNode(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		admin, other := webtest.Start(t, site()), webtest.Start(t, site())
		admin.OK("PUT", "game", nil)
		ann := other.AsPlayer("ann", "game")
		ann.Call("POST", "game/scores", `{"score":1}`).Refused(http.StatusForbidden, rank.CodeForbidden)

		admin.OK("PUT", "game", `{"submit":"scores"}`)
		ann.OK("POST", "game/scores", `{"score":1}`)
		admin.OK("PUT", "game", `{"events":{"win":3}}`)
		require.Contains(t, ann.OK("POST", "game/scores/batch", `{"scores":[{"event":"win"}]}`).Body, `"failed":0`)
		admin.OK("PUT", "game", `{"events":{"win":3,"draw":1}}`)
		require.Contains(t, ann.OK("POST", "game/scores/batch", `{"scores":[{"event":"win"},{"event":"draw"}]}`).Body, `"failed":0`)
		admin.OK("PUT", "game", `{"submit":"server"}`)
		ann.Call("POST", "game/scores", `{"score":1}`).Refused(http.StatusForbidden, rank.CodeForbidden)
		require.Equal(t, "1 ann 8", freshRows(admin.Client))

		admin.OK("DELETE", "game", nil)
		admin.OK("PUT", "game", nil)
		require.JSONEq(t, `{"player":"B","score":5,"rank":1}`, other.OK("POST", "game/scores", `{"player":"B","score":5}`).Body)
		for _, node := range []*webtest.Node{admin, other} {
			require.Equal(t, "1 B 5", webtest.Rows(node.Page("game/entries").Entries))
		}
	})
}

func TestAPlayerChoosesNothingButTheEvent(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		node := webtest.Start(t, site(), webtest.Idle)
		node.OK("PUT", "game", `{"submit":"events","events":{"win":3},"tiebreak":"asc"}`)
		var issued guestPass
		node.OK("POST", "/v1/tokens", `{"boards":["game"],"player":"ann","name":"Ann"}`).Into(&issued)
		ann, before := node.As(issued.Token), everything(t, node)
		for _, body := range []string{
			`{"score":99}`, `{"score":0,"event":"win"}`, `{"event":"win","count":2}`, `{"event":"win","count":0}`, `{"event":"win","at":"2020-01-01T00:00:00Z"}`,
			`{"event":"win","segments":["vip"]}`, `{"event":"win","tiebreak":0}`, `{"event":"win","player":"bo"}`, `{"event":"win","player":"Ann"}`,
		} {
			ann.Call("POST", "game/scores", body).Refused(http.StatusForbidden, rank.CodeForbidden)
			require.Contains(t, ann.OK("POST", "game/scores/batch", `{"scores":[`+body+`]}`).Body, `"code":"forbidden"`)
		}
		require.Equal(t, before, everything(t, node))

		ann.OK("POST", "game/scores", `{"event":"win","name":"The Judge"}`)
		page := node.Page("game/entries")
		require.Equal(t, "1 ann 3", webtest.Rows(page.Entries))
		require.Equal(t, "Ann", page.Entries[0].Name)
	})
}

func TestAPlayersRateHoldsAcrossNodesAndInBatches(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		a, b := webtest.Start(t, site(), webtest.At(clock)), webtest.Start(t, site(), webtest.At(clock))
		a.OK("PUT", "game", `{"submit":"scores","rate":3}`)
		a.AsPlayer("ann", "game").OK("POST", "game/scores", `{"score":1}`)
		require.Contains(t, b.AsPlayer("ann", "game").OK("POST", "game/scores/batch", `{"scores":[{"score":1},{"score":1},{"score":1}]}`).Body, `"failed":1`)

		refused := a.AsPlayer("ann", "game").Call("POST", "game/scores", `{"score":1}`)
		refused.Refused(http.StatusTooManyRequests, rank.CodeRateLimited)
		require.Contains(t, []string{"20", "21"}, refused.Header.Get("Retry-After"))
		require.Equal(t, "Retry-After", refused.Header.Get("Access-Control-Expose-Headers"))
		a.AsPlayer("bo", "game").OK("POST", "game/scores", `{"score":1}`)
		a.OK("POST", "game/scores", `{"player":"ann","score":10}`)
		require.Equal(t, "1 ann 13, 2 bo 1", freshRows(a.Client))
	})
}
