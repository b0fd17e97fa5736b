package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/pages"
	"github.com/rankcast/rankcast/web/webtest"
)

const otherSite = "https://game.example"

func TestAPageOfAnyOriginMayCallEveryRoute(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	for _, r := range n.Parts.Routes() {
		preflight := sendWithHeaders(t, "OPTIONS", n.URL+strings.ReplaceAll(r.Path, ":", ""), http.Header{
			"Origin": {otherSite}, "Access-Control-Request-Method": {r.Method}, "Access-Control-Request-Headers": {"authorization,content-type"},
		}, nil)
		require.Equal(t, http.StatusNoContent, preflight.Status, r.Path)
		require.Equal(t, "*", preflight.Header.Get("Access-Control-Allow-Origin"))
		require.Contains(t, preflight.Header.Get("Access-Control-Allow-Methods"), r.Method, r.Path)
		require.Equal(t, "Authorization, Content-Type, If-Match, If-None-Match", preflight.Header.Get("Access-Control-Allow-Headers"))
		require.Empty(t, preflight.Header.Get("Access-Control-Allow-Credentials"))
	}

	created := n.OK("PUT", "game", `{"public":true}`)
	conn, _, err := websocket.Dial(t.Context(), n.URL+"/v1/boards/game/live", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {otherSite}}}) //nolint:bodyclose // the library closes it
	require.NoError(t, err)
	require.NoError(t, conn.CloseNow())
	for _, reply := range []webtest.Reply{created, n.OK("GET", "game/entries", nil), n.OK("DELETE", "game", nil)} {
		require.Equal(t, "*", reply.Header.Get("Access-Control-Allow-Origin"))
	}
}

func TestOnlyAPageForgivesATrailingSlash(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	for path := range pages.Routes() {
		if path == "/" || strings.Contains(path, "*") {
			continue
		}
		path = strings.ReplaceAll(path, ":board", "game")
		for _, slashes := range []string{"/", "//"} {
			asked := n.URL + path + slashes + "?window=daily"
			page := sendWithHeaders(t, "GET", asked, http.Header{"X-Forwarded-Prefix": {"/elsewhere"}}, nil)
			require.Equal(t, n.URL+path+"?window=daily", resolve(t, asked, page.Header.Get("Location")))
		}
	}
	for _, path := range []string{"/v1/boards/", "//game.example/", "/b/"} {
		require.Equal(t, http.StatusNotFound, sendWithHeaders(t, "GET", n.URL+path, http.Header{}, nil).Status, path)
	}
}

func TestAStoppingNodeIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("GET", "/readyz", nil)
	n.OK("HEAD", "/readyz", nil)
	n.Parts.Stop()
	n.Call("GET", "/readyz", nil).Refused(http.StatusServiceUnavailable, rank.CodeStopping)
	require.Equal(t, http.StatusServiceUnavailable, n.Call("HEAD", "/readyz", nil).Status)
	n.OK("GET", "/healthz", nil)
	n.OK("HEAD", "/healthz", nil)
}
