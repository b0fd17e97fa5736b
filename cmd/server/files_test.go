//go:build unix

package main_test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestViewersAndIdleConnectionsLeaveOpenFilesForOthers(t *testing.T) {
	t.Parallel()
	node, err := servertest.Start(t.Context(), servertest.Config{
		Binary: "/bin/sh", Args: []string{"-c", `ulimit -n 256 && exec "$0" "$@"`, binary}, Dir: t.TempDir(), Env: testSecrets,
	})
	require.NoError(t, err)
	t.Cleanup(node.Kill)
	admin := func() webtest.Client { return webtest.NewClient(t, node.URL(), webtest.AdminKey) } // on a new connection
	admin().OK("PUT", "game", `{"public":true}`)

	logged := regexp.MustCompile(`max_viewers=(\d+)`).FindStringSubmatch(node.Logs())
	require.NotNil(t, logged, node.Logs())
	most, _ := strconv.Atoi(logged[1])
	require.Greater(t, most, 256*2/3)
	viewers := make([]webtest.Socket, most)
	for i := range viewers {
		viewers[i] = admin().As("").Watch("game/live")
	}
	for range 150 {
		idle, err := net.Dial("tcp", node.Addr())
		require.NoError(t, err)
		t.Cleanup(func() { idle.Close() })
	}

	admin().OK("GET", "/healthz", nil)
	admin().As("").Call("GET", "game/live", nil).Refused(http.StatusServiceUnavailable, rank.CodeTooManyViewers)
	admin().OK("POST", "game/import", "player,score\nann,1\n")
	for _, viewer := range viewers {
		viewer.Shows("1 ann 1")
	}
	require.NotContains(t, node.Logs(), "too many open files")
}

func TestAThousandOfTheLongestFriendsFitInARequest(t *testing.T) {
	t.Parallel()
	admin := serve(t).admin
	admin.OK("PUT", "game", nil)
	var query strings.Builder
	var player string
	for i := range 1000 {
		player = strings.Repeat("é", 61) + fmt.Sprintf("%c%c", 0x4e00, 0x4e00+i)
		query.WriteString("&player=" + url.QueryEscape(player))
	}
	require.Len(t, player, 128)
	admin.OK("POST", "game/scores", map[string]any{"player": player, "score": 1})
	require.Len(t, admin.AsPlayer(player, "game").Page("game/entries?"+query.String()).Entries, 1)
	tooLong := admin.Call("GET", "game/entries?"+query.String()+strings.Repeat("&", 100_000), nil)
	require.Equal(t, http.StatusRequestHeaderFieldsTooLarge, tooLong.Status, tooLong.Body)
}
