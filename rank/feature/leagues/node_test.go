package leagues_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/leagues"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	day   = 24 * time.Hour
	daily = `"name":"day","every":"day","grace":"0s"`
)

func league(size, promote, demote int) string {
	return fmt.Sprintf(`"league":{"window":"day","tiers":["bronze","silver","gold"],"size":%d,"promote":%d,"demote":%d}`, size, promote, demote)
}

// A node is an engine with leagues, on a board called "game". Its tasks run only in wait.
type node struct {
	ranktest.Node
	t       *testing.T
	feed    *feed.Feature
	results *results.Feature
	leagues *leagues.Feature
	clock   *ranktest.Clock
}

func newNode(t *testing.T, s store.Store, settings string) node {
	t.Helper()
	n := join(t, s, ranktest.NewClock(t, "2026-03-02T00:00:00Z"))
	n.NewBoard(t, "game", `{"windows":[{`+daily+`}]}`)
	n.NewBoard(t, "game", "{"+settings+"}")
	return n
}

func join(t *testing.T, s store.Store, clock *ranktest.Clock) node {
	t.Helper()
	events := feed.New(feed.Options{})
	recorder := results.New(events)
	f := leagues.New(recorder, events)
	return node{ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet}, events, recorder, f), t, events, recorder, f, clock}
}

func standingIn(fields rank.Fields) leagues.Standing {
	standing, _ := fields[leagues.Field].(leagues.Standing)
	return standing
}

func (n node) post(player string, points int) leagues.Standing {
	n.t.Helper()
	result, err := n.Submit(n.t.Context(), "game", rank.Score{Player: rank.ID(player), Score: rank.Number(fmt.Sprint(points))})
	require.NoError(n.t, err)
	return standingIn(result.Features)
}

// score posts scores such as "A9 B5", and returns each player's tier.
func (n node) score(list string) string {
	n.t.Helper()
	var tiers []string
	for item := range strings.FieldsSeq(list) {
		points, err := strconv.Atoi(item[1:])
		require.NoError(n.t, err)
		tiers = append(tiers, n.post(item[:1], points).Tier)
	}
	return strings.Join(tiers, " ")
}

// wait moves the clock, and runs the tasks that fall due.
func (n node) wait(d time.Duration) {
	n.t.Helper()
	n.clock.Advance(d)
	require.NoError(n.t, n.RunDueTasks(n.t.Context()))
}

func (n node) hide(player string, hidden bool) {
	n.t.Helper()
	_, err := n.Patch(n.t.Context(), "game", player, rank.Patch{Hidden: &hidden})
	require.NoError(n.t, err)
}

// group formats a player's group as "1 A 9, 2 B 5".
func (n node) group(player, period string) string {
	n.t.Helper()
	page, err := n.leagues.Group(n.t.Context(), "game", player, rank.View{Table: rank.Table{Period: period}})
	require.NoError(n.t, err)
	rows := make([]string, len(page.Entries))
	for i, e := range page.Entries {
		rows[i] = fmt.Sprint(e.Rank, " ", e.Player, " ", e.Score)
	}
	return strings.Join(rows, ", ")
}

// all reads every page of the last period's results.
func (n node) all() (all []results.Result) {
	n.t.Helper()
	for query := (results.Query{Window: "day", Period: "previous", Limit: 7}); ; {
		page, err := n.results.Page(n.t.Context(), "game", query)
		require.NoError(n.t, err)
		if all, query.After = append(all, page.Results...), page.Next; page.Next == "" {
			require.Len(n.t, all, page.Total)
			return all
		}
	}
}

// outcomes formats the last period's results as "1 A silver promote cup, 2 - silver stay".
func (n node) outcomes() string {
	var rows []string
	for _, r := range n.all() {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(r.Rank, " ", *cmp.Or(r.Player, new("-")), " ", r.Tier, " ", r.Outcome, " ", r.Prize)))
	}
	return strings.Join(rows, ", ")
}
