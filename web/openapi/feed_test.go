package openapi_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/web/webtest"
)

// visitFeed needs a board with scores. The node refuses to connect to the receiver, which gives the webhook an error.
func (t *tour) visitFeed() {
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	url := strings.Replace(receiver.URL, "127.0.0.1", "localhost", 1)
	t.call(201, "putWebhook", `{"url":"`+url+`"}`)
	t.call(200, "putWebhook", `{"url":"`+url+`","types":["rank.changed"],"new_secret":true}`)
	t.call(200, "putBoard", `{"announce":3}`)
	require.Eventually(t, func() bool {
		return strings.Contains(t.client.Call("GET", "game/webhooks/push", nil).Body, "last_error")
	}, webtest.Patience, 10*time.Millisecond)
	t.get("getFeed?limit=1", "getWebhook", "listWebhooks", "testWebhook")
	t.call(204, "deleteWebhook", "")
	t.call(404, "getWebhook", "")
}
