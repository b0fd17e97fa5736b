package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/pages"
	"github.com/rankcast/rankcast/web/webtest"
)

// resolve returns the URL that a browser would request for a link in a page.
func resolve(t *testing.T, page, link string) string {
	t.Helper()
	base, err := url.Parse(page)
	require.NoError(t, err)
	target, err := base.Parse(link)
	require.NoError(t, err)
	return target.String()
}

func TestTheHandlerWorksUnderAPathPrefix(t *testing.T) {
	t.Parallel()
	links := regexp.MustCompile(`(?:href|src)="([^"]+)"`)
	for _, prefix := range []string{"/games/ranks", "/games/ranks/"} {
		server := httptest.NewServer(http.StripPrefix(prefix, webtest.Start(t, memstore.New()).Parts))
		t.Cleanup(server.Close)
		root := server.URL + "/games/ranks"
		admin := webtest.NewClient(t, root, webtest.AdminKey)

		admin.OK("PUT", "game", nil)
		viewer := admin.Watch("game/live")
		admin.OK("POST", "game/scores", `{"player":"a/b +c","score":3}`)
		viewer.Shows("1 a/b +c 3")
		require.Contains(t, admin.OK("GET", "game/players/a%2Fb%20+c", nil).Body, `"score":3`)
		admin.Call("GET", "game/nothing", nil).Refused(http.StatusNotFound, rank.CodeNoRoute)

		for path := range pages.Routes() {
			address := root + strings.NewReplacer(":board", "game", "*file", "icon.svg").Replace(path)
			page := sendWithHeaders(t, "GET", address, http.Header{}, nil)
			require.Equal(t, http.StatusOK, page.Status, address)
			if !strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
				continue
			}
			require.Regexp(t, links, page.Body)
			for _, link := range links.FindAllStringSubmatch(page.Body, -1) {
				target := resolve(t, address, link[1])
				require.True(t, strings.HasPrefix(target, root+"/"), "%s links to %s", address, target)
				require.Equal(t, http.StatusOK, sendWithHeaders(t, "GET", target, http.Header{}, nil).Status, target)
			}
		}

		redirects := map[string]string{"/b/game/?limit=3": "/b/game?limit=3", "/console/": "/console"}
		if !strings.HasSuffix(prefix, "/") {
			redirects["?limit=3"] = "/?limit=3"
		}
		for from, to := range redirects {
			reply := sendWithHeaders(t, "GET", root+from, http.Header{}, nil)
			require.Equal(t, http.StatusTemporaryRedirect, reply.Status, from)
			require.Equal(t, root+to, resolve(t, root+from, reply.Header.Get("Location")))
		}
	}
}

// The test runs itself in a new process, to see all that a program would print from its start.
func TestGinKeepsItsModeAndPrintsNothing(t *testing.T) {
	t.Parallel()
	const variable = "RANKCAST_TEST_GIN_MODE"
	if want := os.Getenv(variable); want != "" {
		n := webtest.Start(t, memstore.New())
		n.OK("PUT", "game", nil)
		n.Watch("game/live").Shows("")
		n.OK("GET", "/b/game/", nil)
		n.Call("GET", "/nothing", nil).Refused(http.StatusNotFound, rank.CodeNoRoute)
		require.Equal(t, want, gin.Mode())
		return
	}
	for set, want := range map[string]string{"": gin.DebugMode, gin.TestMode: gin.TestMode} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), gin.EnvGinMode+"="+set, variable+"="+want)
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		require.NotContains(t, string(output), "[GIN")
	}
}
