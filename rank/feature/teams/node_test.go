package teams_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/feature/teams"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

const day = 24 * time.Hour

// A node is an engine with teams, on a board called "game".
type node struct {
	ranktest.Node
	t       *testing.T
	results *results.Feature
	clock   *ranktest.Clock
}

func newNode(t *testing.T, s store.Store, settings string) node {
	t.Helper()
	n := join(t, s, ranktest.NewClock(t, "2026-03-02T00:00:00Z"))
	n.NewBoard(t, "game", settings)
	return n
}

func join(t *testing.T, s store.Store, clock *ranktest.Clock) node {
	t.Helper()
	events := feed.New(feed.Options{})
	recorder := results.New(events)
	return node{ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet}, events, recorder, teams.New(recorder)), t, recorder, clock}
}

// post sends one batch of scores, such as "ann 5 red, bo 3".
func (n node) post(list string) {
	n.t.Helper()
	var scores []rank.Score
	for item := range strings.SplitSeq(list, ",") {
		words := append(strings.Fields(item), "")
		scores = append(scores, rank.Score{Player: rank.ID(words[0]), Score: rank.Number(words[1]), Team: rank.ID(words[2])})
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

func (n node) patch(player, body string) {
	n.t.Helper()
	patch, err := n.DecodePatch([]byte(body))
	require.NoError(n.t, err)
	_, err = n.Patch(n.t.Context(), "game", player, patch)
	require.NoError(n.t, err)
}

func (n node) set(settings string) error {
	_, _, err := n.PutBoard(n.t.Context(), "game", ranktest.JSON(settings))
	return err
}

// wait moves the clock, and runs the tasks that fall due.
func (n node) wait(d time.Duration) {
	n.t.Helper()
	n.clock.Advance(d)
	require.NoError(n.t, n.RunDueTasks(n.t.Context()))
}

// rows formats a table as "red 8/2, blue 3/1" once it has settled. The number after the slash is that of the members.
func (n node) rows(table rank.Table) string {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		page, err := n.Page(n.t.Context(), "game", rank.View{Table: table, Limit: 100})
		require.NoError(n.t, err)
		if page.Settling && time.Now().Before(deadline) {
			n.wait(0)
			continue
		}
		require.False(n.t, page.Settling)
		rows := make([]string, len(page.Entries))
		for i, e := range page.Entries {
			rows[i] = strings.TrimSuffix(fmt.Sprint(e.Player, " ", e.Score, "/", e.Members), "/0")
		}
		return strings.Join(rows, ", ")
	}
}

func (n node) teams() string {
	n.t.Helper()
	return n.rows(rank.Table{OfTeams: true})
}

// tables returns the names of the tables that start with a prefix, in every shard.
func (n node) tables(prefix string) (names []string) {
	n.t.Helper()
	b, err := n.LoadBoard(n.t.Context(), "game")
	require.NoError(n.t, err)
	for shard := range b.Shards {
		some, err := n.Shard(b, shard).Tables(n.t.Context(), prefix)
		require.NoError(n.t, err)
		names = append(names, some...)
	}
	return names
}
