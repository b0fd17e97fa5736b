package web_test

import (
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	qr "github.com/piglig/go-qr"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestWithoutAPublicURLLinksFollowTheRequest(t *testing.T) {
	t.Parallel()
	const proxy, visitor = "10.0.0.1:5000", "192.0.2.1:5000"
	node := webtest.Start(t, memstore.New(), webtest.At(ranktest.NewClock(t, "2026-03-08T10:00:00Z")), func(o *webtest.Options) {
		o.PublicURL, o.Proxies = "", []string{"10.0.0.0/8"}
	})
	for _, c := range []struct {
		asked, strip, peer, forwarded, want string
		loopback                            bool
	}{
		{asked: "http://localhost:8080", want: "http://localhost:8080", loopback: true},
		{asked: "http://[::1]:8080/scores", strip: "/scores", want: "http://[::1]:8080/scores", loopback: true},
		{asked: "https://example.com/a/v1", strip: "/a/v1/", want: "https://example.com/a/v1"},
		{asked: "http://example.com/my%20scores", want: "http://example.com/my%20scores", strip: "/my scores"},
		{asked: "http://example.com", peer: proxy, forwarded: "https", want: "https://example.com"},
		{asked: "http://example.com", peer: proxy, forwarded: "ftp", want: "http://example.com"},
		{asked: "http://example.com", peer: visitor, forwarded: "https", want: "http://example.com"},
	} {
		get := func(path string) *httptest.ResponseRecorder {
			request, reply := httptest.NewRequestWithContext(t.Context(), "GET", c.asked+path, nil), httptest.NewRecorder()
			request.RequestURI, request.RemoteAddr = request.URL.RequestURI(), c.peer
			request.Header.Set("X-Forwarded-Proto", c.forwarded)
			http.StripPrefix(c.strip, node.Parts).ServeHTTP(reply, request)
			return reply
		}
		require.JSONEq(t, fmt.Sprintf(`{"public_url":%q,"loopback":%t,"retry_window_ms":86400000,"time":"2026-03-08T10:00:00Z"}`, c.want, c.loopback),
			get("/v1/server").Body.String())

		picture, err := png.Decode(get("/v1/boards/class-7/qr").Body)
		require.NoError(t, err)
		scanned, err := qr.Decode(picture)
		require.NoError(t, err)
		require.Equal(t, c.want+"/b/class-7/play", scanned)
	}

	for _, host := range []string{"", "example.com:port", strings.Repeat("a", 3000)} {
		for _, path := range []string{"/v1/server", "/v1/boards/class-7/qr"} {
			request, reply := httptest.NewRequestWithContext(t.Context(), "GET", path, nil), httptest.NewRecorder()
			request.Host = host
			node.Parts.ServeHTTP(reply, request)
			require.Equal(t, http.StatusBadRequest, reply.Code, "%s on %.20q", path, host)
		}
	}
}
