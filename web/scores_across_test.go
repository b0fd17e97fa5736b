package web_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// outcomesOf formats the reply to a batch as "ann 5, board_not_found".
func outcomesOf(t *testing.T, reply webtest.Reply) string {
	t.Helper()
	var body struct {
		Results []struct {
			Player string      `json:"player"`
			Score  rank.Number `json:"score"`
			Error  *rank.Error `json:"error"`
		} `json:"results"`
		Failed int `json:"failed"`
	}
	reply.Into(&body)
	var outcomes []string
	for _, r := range body.Results {
		if r.Error == nil {
			outcomes = append(outcomes, r.Player+" "+string(r.Score))
		} else {
			outcomes, body.Failed = append(outcomes, string(r.Error.Code)), body.Failed-1
		}
	}
	require.Zero(t, body.Failed, reply.Body)
	return strings.Join(outcomes, ", ")
}

func TestABatchOverManyBoardsIsAnsweredInOrder(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	var scores, want []string
	for i := range 300 {
		if i < 100 {
			node.OK("PUT", fmt.Sprint("lvl", i), nil)
		}
		scores = append(scores, fmt.Sprintf(`{"board":"lvl%d","player":"ann","score":%d,"id":%d}`, i%100, i%100, i))
		want = append(want, fmt.Sprint("ann ", i%100*(1+i/100)))
	}
	body := `{"scores":[` + strings.Join(scores, ",") + `]}`
	require.Equal(t, strings.Join(want, ", "), outcomesOf(t, node.OK("POST", "/v1/scores", body)))
	require.Equal(t, 300, strings.Count(node.OK("POST", "/v1/scores", body).Body, `"duplicate":true`))

	require.Equal(t, "invalid_request, board_not_found, bo 1, invalid_request, invalid_request, invalid_request, bo 3", outcomesOf(t, node.OK("POST", "/v1/scores", `{"scores":[
		{"player":"bo","score":1,"name":"Leftover"}, {"board":"gone","player":"bo","score":1}, {"board":"lvl0","player":"bo","score":1},
		{"board":"a/b","player":"bo","score":1}, {"board":"lvl0","player":"bo","score":0.5}, {"board":"lvl0","plyer":"bo"},
		{"board":"lvl0","player":"bo","score":2,"meta":{"a":null}}]}`)))
	require.NotContains(t, node.OK("GET", "lvl0/players/bo", nil).Body, "Leftover")
	require.JSONEq(t, `{"results":[],"failed":0}`, node.OK("POST", "/v1/scores", `{"scores":[]}`).Body)
	require.JSONEq(t, `{"results":[{"player":"bo","score":4,"rank":null,"previous":{"score":3,"rank":null}}],"failed":0}`,
		node.OK("POST", "/v1/scores?rank=false&previous=true", `{"scores":[{"board":"lvl0","player":"bo","score":1}]}`).Body)
	node.Call("POST", "/v1/scores", `{}`).Refused(400, rank.CodeInvalid)
}

func TestABatchOverManyBoardsChecksEachBoardsAccess(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	for board, settings := range map[string]string{"a": `{"submit":"scores"}`, "b": `{"submit":"scores","public":true}`, "c": `{}`} {
		node.OK("PUT", board, settings)
	}
	const body = `{"scores":[{"board":"a","score":1},{"board":"b","score":1},{"board":"c","score":1},{"board":"a","player":"bo","score":1}]}`
	require.Equal(t, "ann 1, forbidden, forbidden, forbidden", outcomesOf(t, node.AsPlayer("ann", "a", "c").OK("POST", "/v1/scores", body)))
	node.As("").Call("POST", "/v1/scores", body).Refused(401, rank.CodeUnauthorized)
}

// A failingStore refuses the commits of some shards.
type failingStore struct {
	store.Store
	prefix atomic.Pointer[string]
}

func (s *failingStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if prefix := s.prefix.Load(); prefix != nil && strings.HasPrefix(string(shard), *prefix) {
		return store.Receipt{}, errors.New("connection refused")
	}
	return s.Store.Commit(ctx, shard, batch)
}

// failBoard makes the commits to a board fail.
func (s *failingStore) failBoard(t *testing.T, node *webtest.Node, name string) {
	b, err := node.Parts.Host.LoadBoard(t.Context(), name)
	require.NoError(t, err)
	s.prefix.Store(&b.Generation)
}

func TestABatchOverManyBoardsFailsWholeOnlyIfEveryBoardDoes(t *testing.T) {
	t.Parallel()
	s := &failingStore{Store: memstore.New()}
	node := webtest.Start(t, s, webtest.Idle)
	node.OK("PUT", "a", nil)
	node.OK("PUT", "b", nil)
	const body = `{"scores":[{"board":"a","player":"ann","score":1},{"board":"b","player":"ann","score":2}]}`
	s.failBoard(t, node, "a")
	require.Equal(t, "store_unavailable, ann 2", outcomesOf(t, node.OK("POST", "/v1/scores", body)))
	s.prefix.Store(new(""))
	node.Call("POST", "/v1/scores", body).Refused(503, rank.CodeUnavailable)
}
