package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// refusedHook is never connected to, because the nodes of these rules do not allow loopback.
const refusedHook = `{"url":"http://localhost/hook"}`

func addWebhook(admin webtest.Client, board string) {
	admin.OK("PUT", board+"/webhooks/prizes", refusedHook)
}

var _ = accessRules(
	accessRule{route: "GET /v1/boards/:board/feed", to: keyReaders},
	accessRule{route: "GET /v1/boards/:board/webhooks", to: adminsOnly},
	accessRule{route: "PUT /v1/boards/:board/webhooks/:webhook", to: adminsOnly, path: ":board/webhooks/prizes", body: refusedHook},
	accessRule{route: "GET /v1/boards/:board/webhooks/:webhook", to: adminsOnly, path: ":board/webhooks/prizes", prepare: addWebhook},
	accessRule{route: "DELETE /v1/boards/:board/webhooks/:webhook", to: adminsOnly, path: ":board/webhooks/prizes", prepare: addWebhook},
	accessRule{route: "POST /v1/boards/:board/webhooks/:webhook/test", to: adminsOnly, path: ":board/webhooks/prizes/test", status: http.StatusNotFound},
)

func TestAChangeOfRankReachesTheFeedAndAWebhook(t *testing.T) {
	t.Parallel()
	type delivery struct {
		header http.Header
		body   []byte
	}
	deliveries := make(chan delivery, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		deliveries <- delivery{r.Header, body}
	}))
	t.Cleanup(receiver.Close)
	node := webtest.Start(t, memstore.New(), func(o *webtest.Options) { o.WebhookNetworks = []string{"127.0.0.1"} })
	node.OK("PUT", "game", `{"announce":1}`)
	assert.JSONEq(t, `{"webhooks":[]}`, node.OK("GET", "game/webhooks", nil).Body)
	assert.Regexp(t, `^\{"events":\[\],"next":"\w+"\}`, node.OK("GET", "game/feed", nil).Body)

	var hook webhooks.Status
	node.OK("PUT", "game/webhooks/push", map[string]any{"url": receiver.URL, "types": []string{"rank.changed"}}).Into(&hook)
	verifier, err := standardwebhooks.NewWebhook(hook.Secret)
	require.NoError(t, err)
	next := func() (event feed.Event) {
		select {
		case d := <-deliveries:
			require.NoError(t, verifier.Verify(d.body, d.header))
			require.NoError(t, json.Unmarshal(d.body, &event))
		case <-time.After(webtest.Patience):
			require.FailNow(t, "nothing was delivered")
		}
		return event
	}

	node.OK("POST", "game/scores", `{"player":"ann","score":1}`)
	first := next()
	assert.JSONEq(t, `{"board":"game","player":"ann","rank":1,"previous_rank":null}`, string(first.Data))
	node.OK("POST", "game/import?mode=replace", "player,score\nbo,2\n")
	var page feed.Page
	later := []feed.Event{next(), next()}
	node.As(webtest.WriteKey).OK("GET", "game/feed?after="+first.ID, nil).Into(&page)
	assert.Equal(t, later, page.Events)
	assert.JSONEq(t, `{"board":"game","player":"ann","rank":null,"previous_rank":1}`, string(later[1].Data))

	for _, path := range []string{"game/webhooks", "game/webhooks/push", "game"} {
		assert.NotContains(t, node.OK("GET", path, nil).Body, hook.Secret)
	}
}

func TestABadWebhookIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	node.OK("PUT", "game", nil)
	for body, cause := range map[string]string{
		`{}`:                          "url must be",
		`{"url":"http://127.0.0.1/"}`: "--webhook-networks",
		`{"url":"http://localhost/","types":["rank.change"]}`: "rank.changed",
		`{"url":"http://localhost/","types":[]}`:              "types is empty",
		`{"url":"http://localhost/","secret":"mine"}`:         "secret",
	} {
		assert.Contains(t, node.Call("PUT", "game/webhooks/prizes", body).Refused(http.StatusBadRequest, rank.CodeInvalid), cause)
	}
	node.Call("PUT", "game/webhooks/a%20b", refusedHook).Refused(http.StatusBadRequest, rank.CodeInvalid)
	node.Call("GET", "game/webhooks/prizes", nil).Refused(http.StatusNotFound, webhooks.CodeNoWebhook)
	node.Call("PUT", "none/webhooks/prizes", refusedHook).Refused(http.StatusNotFound, rank.CodeNoBoard)
	node.Call("GET", "none/feed", nil).Refused(http.StatusNotFound, rank.CodeNoBoard)
}
