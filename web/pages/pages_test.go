package pages

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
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
		if name == "static/client.js" {
			content = bundle("client.js")
		}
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

func TestEveryPageLinksToItsOwnFilesBehindAProxyPath(t *testing.T) {
	t.Parallel()
	links := regexp.MustCompile(`(?:href|src)="([^"]*assets/[^"]*)"`)
	for route, script := range map[string]string{
		"/": "index", "/b/:board": "board", "/b/:board/play": "quiz/play", "/b/:board/host": "quiz/host", "/console": "console/console",
		"/b/:board/score": "score/score",
	} {
		reply := get(t, route, route, nil)
		if header := reply.Header(); header.Get("Content-Type") != "text/html; charset=utf-8" || header.Get("Cache-Control") != "no-cache" ||
			header.Get("Referrer-Policy") != "no-referrer" || !strings.Contains(reply.Body.String(), "assets/"+script+".js") {
			t.Errorf("%s: got %v and %s", route, header, reply.Body)
		}
		for _, link := range links.FindAllStringSubmatch(reply.Body.String(), -1) {
			resolved := (&url.URL{Path: "/proxy" + route}).ResolveReference(&url.URL{Path: link[1]})
			target, inside := strings.CutPrefix(resolved.Path, "/proxy")
			if !inside || get(t, "/assets/*file", target, nil).Code != http.StatusOK {
				t.Errorf("%s links to %s, which is not served", route, resolved)
			}
		}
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
