package metrics_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// scrape returns every series by its name and labels.
func scrape(t *testing.T, node *webtest.Node) map[string]float64 {
	t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(node.OK("GET", "/metrics", nil).Body) {
		if space := strings.LastIndexByte(line, ' '); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			require.NoError(t, err)
			series[line[:space]] = value
		}
	}
	return series
}

func TestANodeCountsWhatItDoes(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, ranktest.Embedded(t)())
	node.OK("PUT", "private-name", nil)
	before := scrape(t, node)
	require.Contains(t, before, `rankcast_refusals_total{code="board_not_found"}`)

	const scores = `{"scores":[{"player":"ann","score":2,"id":1},{"player":"bo","score":1,"id":1}]}`
	node.OK("POST", "private-name/scores/batch", scores)
	node.OK("POST", "private-name/scores/batch", scores) // a retry changes nothing
	node.Call("GET", "other/entries", nil).Refused(404, rank.CodeNoBoard)
	node.Watch("private-name/live").Shows("1 ann 2, 2 bo 1")
	node.Watch("private-name/live").Shows("1 ann 2, 2 bo 1")
	require.Eventually(t, func() bool {
		node.Call("GET", "private-name/entries", nil)
		hits, _ := node.Parts.Cache.Stats()
		return hits > 0
	}, webtest.Patience, time.Millisecond)

	after := scrape(t, node)
	for name, rise := range map[string]float64{
		"rankcast_writes_total": 2, "rankcast_viewers": 2, "rankcast_views": 1, "rankcast_viewers_dropped_total": 0, "rankcast_viewers_shed_total": 0,
		`rankcast_refusals_total{code="board_not_found"}`: 1,
	} {
		require.Contains(t, after, name)
		require.Equal(t, rise, after[name]-before[name], name)
	}
	for _, name := range []string{
		"rankcast_batches_total", "rankcast_cache_hits_total", "rankcast_cache_refills_total",
		"rankcast_journal_backlog_entries", "rankcast_journal_backlog_bytes", "go_goroutines", "process_start_time_seconds",
	} {
		require.Positive(t, after[name], name)
	}
	require.NotContains(t, node.OK("GET", "/metrics", nil).Body, "private-name")
}

func TestANodeTimesAnotherNodesInvalidations(t *testing.T) {
	t.Parallel()
	site := ranktest.Redis(t)
	writer, reader := webtest.Start(t, site()), webtest.Start(t, site())
	writer.OK("PUT", "game", nil)
	reader.Watch("game/live").Shows("")
	began := time.Now()
	var series map[string]float64
	for series["rankcast_invalidation_lag_seconds_count"] == 0 { // the reader may not yet be listening
		require.Less(t, time.Since(began), webtest.Patience)
		writer.OK("POST", "game/scores", `{"player":"ann","score":1}`)
		series = scrape(t, reader)
	}
	mean := series["rankcast_invalidation_lag_seconds_sum"] / series["rankcast_invalidation_lag_seconds_count"]
	require.Positive(t, mean)
	require.Less(t, mean, time.Since(began).Seconds())
	require.Zero(t, series["rankcast_writes_total"])
	require.NotContains(t, series, "rankcast_journal_backlog_entries", "a Redis alone has no journal")
}
