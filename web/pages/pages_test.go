package pages

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func get(t *testing.T, route, target string, header http.Header) *httptest.ResponseRecorder {
	t.Helper()
	request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil), httptest.NewRecorder()
	request.Header = header
	Routes()[route].ServeHTTP(reply, request)
	return reply
}

func TestEveryFileIsServedWithItsTypeToAnyOrigin(t *testing.T) {
	t.Parallel()
	served := map[string]http.Header{} // by content
	for route := range Routes() {
		reply := get(t, route, route, nil)
		served[reply.Body.String()] = reply.Header()
	}
	err := fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		reply := get(t, "/assets/*file", strings.TrimPrefix(name, "static"), nil)
		if reply.Code == http.StatusOK {
			served[reply.Body.String()] = reply.Header()
		}
		content, err := static.ReadFile(name)
		header := served[string(content)]
		if got := header.Get("Content-Type"); got == "" || got != mediaTypes[path.Ext(name)] {
			t.Errorf("%s has no route or no type: %q", name, got)
		}
		if header.Get("Access-Control-Allow-Origin") != "*" || header.Get("Referrer-Policy") != "no-referrer" ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none';") {
			t.Errorf("%s lacks a header: %v", name, header)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyTheBoardAndTheIndexMayBeFramed(t *testing.T) {
	t.Parallel()
	for route := range Routes() {
		policy := get(t, route, route, nil).Header().Get("Content-Security-Policy")
		if may, want := !strings.Contains(policy, "frame-ancestors 'none'"), route == "/" || route == "/b/:board"; may != want {
			t.Errorf("%s may be framed: %t, want %t", route, may, want)
		}
	}
}

func TestAFileIsSentAgainOnlyIfItDiffers(t *testing.T) {
	t.Parallel()
	held := http.Header{"If-None-Match": {get(t, "/embed.js", "/embed.js", nil).Header().Get("ETag")}}
	for route, want := range map[string]int{"/embed.js": http.StatusNotModified, "/client.js": http.StatusOK} {
		if reply := get(t, route, route, held); reply.Code != want || reply.Header().Get("Cache-Control") != "no-cache" {
			t.Errorf("%s: got %d with %v, want %d", route, reply.Code, reply.Header(), want)
		}
	}
}

func TestOnlyFilesUnderAssetsAreAssets(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"", "ui", "absent.js", "../board.html", "%2e%2e/board.html"} {
		target := "/assets/" + name
		if reply := get(t, "/assets/*file", target, nil); reply.Code != http.StatusNotFound {
			t.Errorf("%s: got %d, want 404", target, reply.Code)
		}
	}
}
