package docs_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/ranktest/child"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func fenced(page, language string) string {
	return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
}

// startBackend runs the guide's commands, the last of which is its backend. It changes only the ports.
func startBackend(t *testing.T, page string, n *webtest.Node, dir string) (backend webtest.Client) {
	t.Helper()
	var script strings.Builder
	for _, command := range commandLine.FindAllStringSubmatch(page, -1) {
		script.WriteString(command[1] + "\n")
	}
	script.WriteString(strings.Replace(fenced(page, "sh"), "node ", "exec node ", 1))

	require.NoError(t, child.UntilPortIsFree(func() error {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		require.NoError(t, listener.Close())
		ports := strings.NewReplacer("http://127.0.0.1:8080", n.URL, "3000", port)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "backend.mjs"), []byte(ports.Replace(fenced(page, "js"))), 0o600))
		n.Call("DELETE", "weekly/webhooks/prizes", nil) // only a new webhook's reply has the secret

		shell := exec.Command("bash", "-ec", ports.Replace(script.String()))
		shell.Dir, shell.Env = dir, shellEnv()
		program, err := child.Start(shell, syscall.SIGKILL)
		require.NoError(t, err)
		t.Cleanup(program.Kill)
		backend = webtest.NewClient(t, "http://127.0.0.1:"+port, "")
		return program.Await(t.Context(), func(context.Context) bool {
			return strings.Contains(n.Call("POST", "weekly/webhooks/prizes/test", nil).Body, `"delivered":true`)
		})
	}))
	return backend
}

func TestTheWeeklyLeaguesBackendPaysEachWinnerOnce(t *testing.T) {
	t.Parallel()
	page, dir := read(t, "weekly-league.md"), t.TempDir()
	assert.Less(t, strings.Count(fenced(page, "js"), "\n"), 30)
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	n := webtest.Start(t, memstore.New(), webtest.At(clock), webtest.Idle, func(o *webtest.Options) {
		o.WebhookNetworks = []string{"127.0.0.1"}
	})
	ledger := filepath.Join(dir, "paid.jsonl")
	payment := func(player, prize string) string {
		return fmt.Sprintf(`{"period":"2026-W10","player":%q,"prize":%q}`, player, prize)
	}
	require.NoError(t, os.WriteFile(ledger, []byte(payment("p1", "coins")+"\n"), 0o600)) // as if an earlier run had died half-way
	backend := startBackend(t, page, n, dir)

	// Ann and these fill four groups, which is more than a page of results. Each group is in order of arrival.
	for i := 1; i < 120; i++ {
		n.OK("POST", "weekly/scores", map[string]any{"player": fmt.Sprint("p", i), "score": 30 - i%30})
	}
	n.OK("POST", "weekly/scores", `{"player":"p119","score":100}`)
	clock.Advance(7 * 24 * time.Hour)
	require.NoError(t, n.Parts.Engine.RunDueTasks(t.Context()))
	want := []string{
		payment("ann", "chest"), payment("p1", "coins"), payment("p2", "coins"), payment("p30", "chest"), payment("p31", "coins"), payment("p32", "coins"),
		payment("p60", "chest"), payment("p61", "coins"), payment("p62", "coins"), payment("p119", "chest"), payment("p90", "coins"), payment("p91", "coins"),
	}
	assert.ElementsMatch(t, want, strings.Fields(read(t, ledger)))
	assert.Contains(t, page, want[0])
	assert.NotContains(t, n.OK("GET", "weekly/webhooks/prizes", nil).Body, "last_error")

	// Each of these would be answered with a 204, if it were believed.
	const sample = `{"type":"webhook.test","data":{}}`
	dated := backend.With("Webhook-Id", "1").With("Webhook-Timestamp", strconv.FormatInt(time.Now().Unix(), 10))
	for _, sender := range []webtest.Client{backend, dated, dated.With("Webhook-Signature", "v1,"+strings.Repeat("A", 43)+"=")} {
		assert.Equal(t, http.StatusInternalServerError, sender.Call("POST", "/", sample).Status)
	}
}
