package main_test

import (
	"database/sql"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestVersionIsPrintedOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	out, _, err := execute(t, t.TempDir(), nil, binary, "--version")
	require.NoError(t, err)
	require.Regexp(t, `^rankcast \d+\.\d+\.\d+ \(.*go1\..*\)\n$`, out)

	// Deployments often have this variable for an image's tag.
	serveIn(t, t.TempDir(), append([]string{"RANKCAST_VERSION=1"}, testSecrets...)).admin.OK("GET", "/healthz", nil)
}

func TestTheMetricsAddressNeedsNoKeyAndServesNothingElse(t *testing.T) {
	t.Parallel()
	node := serve(t, "--metrics-addr", "127.0.0.1:0")
	announced := regexp.MustCompile(`url=(http://\S+)/metrics`)
	require.Eventually(t, func() bool { return announced.MatchString(node.Logs()) }, webtest.Patience, 10*time.Millisecond)
	open := webtest.NewClient(t, announced.FindStringSubmatch(node.Logs())[1], "")

	node.admin.As("").Call("GET", "/metrics", nil).Refused(401, rank.CodeUnauthorized)
	require.Contains(t, open.OK("GET", "/metrics", nil).Body, `rankcast_refusals_total{code="unauthorized"} 1`)
	require.Equal(t, 404, open.Call("GET", "/v1/boards", nil).Status)
	require.NoError(t, node.Stop())
}

func TestStandingsReachSQL(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, node server, driver, address string) {
		node.admin.OK("PUT", "game", nil)
		node.admin.OK("POST", "game/scores", `{"player":"ann","score":30}`)
		require.NoError(t, node.Stop())
		require.NoError(t, node.Restart(t.Context())) // the mark and its task outlast the node
		db, err := sql.Open(driver, address)
		require.NoError(t, err)
		defer db.Close()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			var player string
			assert.NoError(c, db.QueryRow(`SELECT player FROM standings WHERE board = 'game' AND rank = 1 AND score = 30`).Scan(&player))
			assert.Equal(c, "ann", player)
		}, 2*webtest.Patience, 50*time.Millisecond)
		require.Contains(t, node.admin.OK("GET", "/metrics", nil).Body, "\nrankcast_journal_backlog_entries ")
	}
	t.Run("by default with a database", func(t *testing.T) {
		t.Parallel()
		url := pgtest.Start(t).URL()
		check(t, serve(t, "--redis", redistest.Start(t).URL(), "--database", url), "pgx", url)
	})
	t.Run("on request in a data folder", func(t *testing.T) {
		t.Parallel()
		folder := t.TempDir()
		node, file := serve(t, "--data", folder, "--standings-every", "1h"), filepath.Join(folder, "rankcast.db")
		check(t, node, "sqlite", file)

		require.NoError(t, node.Stop())
		serve(t, "--data", folder).admin.OK("DELETE", "game/players/ann", nil)
		db, err := sql.Open("sqlite", file)
		require.NoError(t, err)
		defer db.Close()
		var rows int
		require.NoError(t, db.QueryRow(`SELECT COUNT(*) FROM rankcast_standings_rows`).Scan(&rows))
		require.Zero(t, rows, "a view that is no longer refreshed is emptied")
	})
	t.Run("but not on a Redis alone", func(t *testing.T) {
		t.Parallel()
		_, log, err := execute(t, t.TempDir(), testSecrets, binary, "--addr", "127.0.0.1:0", "--redis", redistest.Start(t).URL(), "--standings-every", "1m")
		require.Error(t, err)
		require.Contains(t, log, "add --database")
	})
}
