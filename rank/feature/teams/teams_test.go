package teams_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/feature/teams"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestACorrectionReachesThePlayersTeams(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, operator, scores, corrected, want string }{
		{"one team", "add", "ann 10 red, bo 1 red", "-2", "red -1/2"},
		{"a gain goes to the latest team", "add", "ann 10 red, ann 5 blue", "21", "blue 11/1, red 10/1"},
		{"a loss empties the latest team first", "add", "ann 1000 red, ann 5 blue", "4", "red 4/1, blue 0/1"},
		{"points without a team take the rest of a loss", "add", "ann 100, ann 5 red", "50", "red 0/1"},
		{"no team keeps more than the best", "best", "ann 10 red, ann 8 blue, ann 2 green", "5", "blue 5/1, red 5/1, green 2/1"},
		{"the latest score", "latest", "ann 10 red, ann 8 blue", "30", "blue 30/1, red 10/1"},
	} {
		for _, history := range []string{"0", `"all"`} {
			t.Run(c.name+" with history "+history, func(t *testing.T) {
				t.Parallel()
				n := newNode(t, memstore.New(), fmt.Sprintf(`{"operator":%q,"history":%s,"teams":{}}`, c.operator, history))
				n.post(c.scores)
				require.NoError(t, n.Correct(t.Context(), "game", rank.Table{}, "ann", rank.Correction{Score: rank.Number(c.corrected)}))
				assert.Equal(t, c.want, n.teams())
				if history != "0" {
					require.NoError(t, n.set(`{"teams":{"best":9}}`))
					assert.Equal(t, c.want, n.teams(), "once ranked again")
				}
			})
		}
	}
}

func TestTeamsLeaveThePlayersOwnRowsAsTheyAre(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"operator":"average","history":"all","teams":{}}`)
	n.post("ann 10 red, ann 20, red 4, ann 60 blue") // a player may have a team's id
	assert.Equal(t, "ann 30, red 4", n.rows(rank.Table{}))
	assert.Equal(t, "blue 60/1, red 15/1", n.teams())
}

func TestTheRuleChangesOnlyIfTheScoresAreKept(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{}`)
	n.post("ann 100")
	require.NoError(t, n.set(`{"teams":{}}`))
	n.post("ann 4 red, bo 2 red, cy 1 blue")
	assert.True(t, rank.HasCode(n.set(`{"teams":{"operator":"average"}}`), rank.CodeHasScores))

	require.NoError(t, n.set(`{"teams":null}`))
	n.post("ann 50")
	require.NoError(t, n.Erase(t.Context(), "game", "bo", ""))
	assert.True(t, rank.HasCode(n.set(`{"teams":{"best":1}}`), rank.CodeHasScores))
	require.NoError(t, n.set(`{"teams":{"operator":"sum"}}`))
	assert.Equal(t, "red 4/1, blue 1/1", n.teams())
}

func TestTeamsKeepTheOldRuleUntilTheBoardChangesOver(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"history":"all","teams":{}}`)
	n.post(strings.Repeat("ann 1 red, ", 5000) + "bo 2 red") // too many to rank again before the reply
	require.NoError(t, n.set(`{"teams":{"operator":"average"}}`))
	n.post("bo 2, cy 3 red")
	assert.Equal(t, "red 5007/3", n.teams())
	n.wait(time.Second)
	assert.Equal(t, "red 1669/3", n.teams())
}

func TestTotalsFollowTheBoardsOrderTiebreaksAndRange(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"order":"asc","operator":"best","decimals":1,"tiebreak":"desc","teams":{"best":2}}`)
	for _, s := range [][4]string{{"a", "red", "1.5", "1"}, {"b", "red", "2", "9"}, {"c", "red", "7", "50"}, {"d", "blue", "3", "4"}, {"e", "blue", "0.5", "4"}} {
		n.submit(rank.Score{Player: rank.ID(s[0]), Team: rank.ID(s[1]), Score: rank.Number(s[2]), Tiebreak: rank.Numbers(s[3])})
	}
	assert.Equal(t, "red 3.5/3, blue 3.5/2", n.teams())

	const largest = "9007199254740991"
	for operator, want := range map[string]string{"sum": largest, "average": "9007199254740990"} {
		n = newNode(t, memstore.New(), fmt.Sprintf(`{"teams":{"operator":%q}}`, operator))
		var scores []string
		for i := range 1100 { // their sum overflows an int64
			scores = append(scores, fmt.Sprintf("p%d 9007199254740990 red", i))
		}
		n.post(strings.Join(scores, ","))
		assert.Equal(t, "red "+want+"/1100", n.teams())
	}
}

func TestTwoNodesCountEachScoreOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		first := newNode(t, site(), `{}`)
		nodes := []node{first, join(t, site(), first.clock)}
		for _, n := range nodes {
			ranktest.Background(t, n.Run)
		}
		for settings, want := range map[string]string{
			`"shards":1,"teams":{}`: "red 2100/20", `"shards":4,"teams":{}`: "red 2100/20",
			`"shards":1,"teams":{"best":3}`: "red 570/20", `"shards":4,"teams":{"best":3}`: "red 570/20",
		} {
			require.NoError(t, first.DeleteBoard(t.Context(), "game"))
			first.NewBoard(t, "game", "{"+settings+"}")
			var group sync.WaitGroup
			for i := range 20 {
				group.Go(func() { // each player first leads, and then falls back
					n := nodes[i%2]
					for _, points := range []int{1000, 10 * (i + 1), -1000} {
						_, err := n.Submit(t.Context(), "game", rank.Score{Player: rank.ID(fmt.Sprint("p", i)), Score: rank.Number(fmt.Sprint(points)), Team: "red"})
						assert.NoError(t, err)
						_, err = n.Page(t.Context(), "game", rank.View{Table: rank.Table{OfTeams: true}})
						assert.NoError(t, err)
					}
				})
			}
			group.Wait()
			assert.Equal(t, want, nodes[1].teams(), settings)
		}
	})
}

func TestResultsWaitForEveryShardAndPeriodsAreDropped(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"shards":4,"teams":{},"windows":[{"name":"day","every":"day","grace":"0s","keep":2}]}`)
	var scores []string
	for i := range 250 { // more teams than one step sends, all from one shard
		scores = append(scores, fmt.Sprintf("ann%d %d t%d", i/100, i, i))
	}
	n.post(strings.Join(scores, ","))
	n.wait(day)
	query := results.Query{Period: "previous", Of: teams.Of, Limit: 1}
	var page *results.Page
	for range 10 {
		n.wait(time.Second)
		if page, _ = n.results.Page(t.Context(), "game", query); page != nil {
			break
		}
	}
	require.NotNil(t, page)
	assert.Equal(t, 100, page.Total)
	assert.Equal(t, []results.Result{{Rank: 1, Player: new("t249"), Score: "249"}}, page.Results)

	require.NoError(t, n.Erase(t.Context(), "game", "ann2", ""))
	assert.True(t, strings.HasPrefix(n.rows(rank.Table{Period: "previous", OfTeams: true}), "t199 199/1"))
	after, err := n.results.Page(t.Context(), "game", query)
	require.NoError(t, err)
	assert.Equal(t, page, after)

	for range 3 {
		n.wait(day)
	}
	assert.Empty(t, slices.DeleteFunc(n.tables("t"), func(name string) bool { return strings.HasSuffix(name, "/j") }), "only seals are left")
}

func TestAnEraseLeavesNothingOfATeamsLastMember(t *testing.T) {
	t.Parallel()
	for _, shards := range []int{1, 3} {
		n := newNode(t, memstore.New(), fmt.Sprintf(`{"shards":%d,"ties":"first","teams":{},"windows":[{"name":"all"},{"name":"day","every":"day"}]}`, shards))
		n.submit(rank.Score{Player: "ann", Score: "1", Team: "red", Segments: []rank.ID{"fr"}}, rank.Score{Player: "ann", Status: "DNF", Team: "blue"})
		n.wait(day)
		n.post("ann 2 green")
		require.NoError(t, n.Erase(t.Context(), "game", "ann", ""))
		n.wait(time.Second)
		assert.Empty(t, slices.Concat(n.tables("t"), n.tables("x")))
	}
}

func TestAPlayerScoresForAtMost100TeamsInATable(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"teams":{}}`)
	for i := range 100 {
		n.post(fmt.Sprint("ann 1 t", i))
	}
	_, err := n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "1", Team: "more"})
	require.ErrorContains(t, err, "at most 100 teams")
	n.post("ann 1")
	assert.Equal(t, "ann 2", n.rows(rank.Table{Team: "t99"}))
}
