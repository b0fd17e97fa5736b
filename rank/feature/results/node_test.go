package results_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	day    = 24 * time.Hour
	monday = "2026-03-02"
	daily  = `"name":"day","every":"day","grace":"0s"`
	podium = `"prizes":[{"name":"gold","ranks":[1,2]}]`
)

// A node is an engine with results, on a board called "game". Its tasks run only in wait.
type node struct {
	ranktest.Node
	t       *testing.T
	feed    *feed.Feature
	results *results.Feature
	clock   *ranktest.Clock
}

func newNode(t *testing.T, s store.Store, settings string) node {
	t.Helper()
	n := join(t, s, ranktest.NewClock(t, monday+"T12:00:00Z"))
	n.NewBoard(t, "game", settings)
	return n
}

func join(t *testing.T, s store.Store, clock *ranktest.Clock) node {
	t.Helper()
	events := feed.New(feed.Options{Retention: 1000 * day})
	f := results.New(events)
	return node{ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet}, events, f), t, events, f, clock}
}

// score posts scores such as "A9 B5".
func (n node) score(list string) {
	n.t.Helper()
	var scores []rank.Score
	for item := range strings.FieldsSeq(list) {
		scores = append(scores, rank.Score{Player: rank.ID(item[:1]), Score: rank.Number(item[1:])})
	}
	n.submit(scores...)
}

func (n node) submit(scores ...rank.Score) {
	n.t.Helper()
	outcomes, err := n.SubmitAll(n.t.Context(), "game", scores)
	require.NoError(n.t, err)
	for _, outcome := range outcomes {
		require.NoError(n.t, outcome.Err)
	}
}

// crowd posts scores for players p0, p1 and so on, who are ranked in that order.
func (n node) crowd(count int) {
	n.t.Helper()
	scores := make([]rank.Score, count)
	for i := range scores {
		scores[i] = rank.Score{Player: rank.ID(fmt.Sprint("p", i)), Score: rank.Number(fmt.Sprint(count - i))}
	}
	n.submit(scores...)
}

// wait moves the clock, and runs the tasks that fall due.
func (n node) wait(d time.Duration) {
	n.t.Helper()
	n.clock.Advance(d)
	require.NoError(n.t, n.RunDueTasks(n.t.Context()))
}

func (n node) hide(player string, hidden bool) error {
	_, err := n.Patch(n.t.Context(), "game", player, rank.Patch{Hidden: &hidden})
	return err
}

// all reads every page of a period's results.
func (n node) all(query results.Query) (all []results.Result) {
	n.t.Helper()
	for {
		page, err := n.results.Page(n.t.Context(), "game", query)
		require.NoError(n.t, err)
		if all, query.After = append(all, page.Results...), page.Next; page.Next == "" {
			require.Len(n.t, all, page.Total)
			return all
		}
	}
}

// rows formats a period's results as "1 A 9 gold, 2 - 5".
func (n node) rows(period string) string { return format(n.all(results.Query{Period: period})) }

func format(all []results.Result) string {
	rows := make([]string, len(all))
	for i, r := range all {
		player := "-"
		if r.Player != nil {
			player = *r.Player
		}
		rows[i] = strings.TrimSpace(fmt.Sprint(r.Rank, " ", player, " ", r.Score, " ", r.Prize))
	}
	return strings.Join(rows, ", ")
}

func (n node) readMonday() error {
	_, err := n.results.Page(n.t.Context(), "game", results.Query{Period: monday})
	return err
}

// events returns the data of each event in the feed.
func (n node) events() (data []string) {
	n.t.Helper()
	page, err := n.feed.Read(n.t.Context(), "game", "", 0)
	require.NoError(n.t, err)
	for _, event := range page.Events {
		data = append(data, string(event.Data))
	}
	return data
}

// tables lists the feature's tables in every shard.
func (n node) tables() (all []string) {
	n.t.Helper()
	b, err := n.LoadBoard(n.t.Context(), "game")
	require.NoError(n.t, err)
	for shard := range b.Shards {
		names, err := n.Shard(b, shard).Tables(n.t.Context(), "zresults/")
		require.NoError(n.t, err)
		all = append(all, names...)
	}
	return all
}

func refused(t *testing.T, err error, code rank.Code, message string) {
	t.Helper()
	require.ErrorContains(t, err, message)
	require.Equal(t, code, rank.ErrorOf(err).Code)
}
