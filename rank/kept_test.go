package rank_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// keeping returns the settings of a board that keeps every score, with further ones.
func keeping(more ...string) string {
	return "{" + strings.Join(append([]string{`"history":"all"`}, more...), ",") + "}"
}

// runOnTwo is run without the SQL journal, which sees only the same commits.
func (all scenarios) runOnTwo(t *testing.T) {
	t.Helper()
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		for name, scenario := range all {
			t.Run(name, func(t *testing.T) { // one at a time, as the nodes of a site must share a clock
				n := newBoard(t, site, scenario.settings)
				scenario.play(n)
				n.NoError(n.DeleteBoard(ctx, n.name))
			})
		}
	})
}

func (n *node) strike(player, id string) *rank.Result {
	n.t.Helper()
	row, err := n.Strike(ctx, n.name, rank.ScoreRef{Player: player, ID: id})
	n.NoError(err)
	return row
}

func (n *node) tryEdit(player, id, fields string) (*rank.Result, error) {
	var score rank.Score
	n.NoError(input.Decode(fmt.Appendf(nil, `{"player":%q,"id":%q,%s}`, player, id, fields), &score))
	return n.PutScore(ctx, n.name, score, false)
}

func (n *node) edit(player, id, fields string) *rank.Result {
	n.t.Helper()
	row, err := n.tryEdit(player, id, fields)
	n.NoError(err)
	return row
}

// scoreList returns the board's scores, read a few at a time, written as in "A:10 B:5".
func (n *node) scoreList(filter rank.ScoreFilter) string {
	n.t.Helper()
	var words []string
	for {
		list, err := n.Scores(ctx, n.name, filter)
		n.NoError(err)
		n.LessOrEqual(len(list.Scores), filter.Limit)
		for _, score := range list.Scores {
			words = append(words, score.Player+":"+string(score.Score))
		}
		if filter.After = list.Next; list.Next == "" {
			return strings.Join(words, " ")
		}
	}
}

func (n *node) allScores() (scores []rank.KeptScore) {
	n.t.Helper()
	n.NoError(n.EachScore(ctx, n.name, func(score *rank.KeptScore) error {
		scores = append(scores, *score)
		return nil
	}))
	return scores
}

// postMany posts a player's scores of 1, 2 and so on, with ids s1, s2 and so on.
func (n *node) postMany(player string, count int, change func(*rank.Score)) {
	n.t.Helper()
	scores := make([]rank.Score, count)
	for i := range scores {
		scores[i] = rank.Score{Player: rank.ID(player), Score: rank.Number(fmt.Sprint(i + 1)), ID: rank.ID(fmt.Sprint("s", i+1)), SkipRank: true}
		if change != nil {
			change(&scores[i])
		}
	}
	outcomes, err := n.SubmitAll(ctx, n.name, scores)
	n.NoError(err)
	for _, outcome := range outcomes {
		n.NoError(outcome.Err)
	}
}

const threeWindows = `"windows":[{"name":"all"},{"name":"daily","every":"day"},{"name":"recent","last":"24h"}]`

func TestStrikingAndEditing(t *testing.T) {
	tiesAfterStrike := func(extra string) func(*node) {
		return func(n *node) {
			n.add("A:100 B:100")
			n.strike("A", n.post("A", `"score":`+extra).ID)
			n.shows("1.A:100 2.B:100")
		}
	}
	scenarios{
		"a strike reaches every table": {keeping(`"operator":"best"`, threeWindows), func(n *node) {
			n.add("A:40 B:60", `"segments":["eu"]`)
			row := n.strike("A", n.post("A", `"score":999999,"segments":["eu"]`).ID)
			n.Equal([]any{rank.Number("40"), 2, 1}, []any{row.Score, *row.Rank, *row.Played})
			for _, window := range []string{"all", "daily", "recent"} {
				n.shows("1.B:60 2.A:40", window)
				n.shows("1.B:60 2.A:40", window, "", "eu")
			}
		}},
		"a strike gives back a place in a tie":         {keeping(`"ties":"first"`), tiesAfterStrike("50")},
		"a strike gives back a place in a tie of best": {keeping(`"ties":"first","operator":"best"`), tiesAfterStrike("999")},
		"an edit keeps its date unless it has one": {keeping(threeWindows), func(n *node) {
			n.post("A", `"score":20,"id":"old",`+n.ago(day+time.Hour))
			n.post("A", `"score":500,"id":"typo"`)
			n.Equal(rank.Number("70"), n.edit("A", "typo", `"score":50`).Score)
			n.shows("1.A:50", "daily")
			n.shows("1.A:50", "recent")
			n.edit("A", "old", `"score":21`)
			n.shows("1.A:21", "daily", "previous")
			n.edit("A", "old", `"score":21,`+n.ago(time.Hour))
			n.shows("", "daily", "previous")
			n.shows("1.A:71", "recent")
		}},
		"the next best counts after a strike": {keeping(`"count_best":2`), func(n *node) {
			n.add("A:5")
			nine := n.post("A", `"score":9`).ID
			n.add("A:7")
			n.shows("1.A:16")
			n.strike("A", nine)
			n.shows("1.A:12")
		}},
		"a player with no score left has no row and no segment": {keeping(), func(n *node) {
			n.Nil(n.strike("A", n.post("A", `"score":5,"segments":["eu"]`).ID).Rank)
			n.shows("")
			info, err := n.patch("A", rank.Patch{})
			n.NoError(err)
			n.Empty(info.Segments)
		}},
		"ids never expire": {keeping(), func(n *node) {
			n.Equal("a", n.post("A", `"score":5,"id":"a"`).ID)
			chosen := n.post("A", `"score":2`).ID
			n.strike("A", "a")
			n.strike("A", "a")
			n.clock.Advance(30 * day)
			n.True(n.post("A", `"score":5,"id":"a"`).Duplicate)
			n.True(n.post("A", fmt.Sprintf(`"score":2,"id":%q`, chosen)).Duplicate)
			n.refuses("A", `"score":6,"id":"a"`, fault.IDConflict, "already used")
			n.shows("1.A:2")

			n.edit("A", "a", `"score":6`)
			n.True(n.post("A", `"score":5,"id":"a"`).Duplicate)
			n.True(n.post("A", `"score":6,"id":"a"`).Duplicate)
			n.edit("A", "new", `"score":10`)
			n.shows("1.A:18")
			_, err := n.Strike(ctx, n.name, rank.ScoreRef{Player: "B", ID: chosen})
			n.fails(err, fault.NoScore, "no score")
		}},
		"a retry is a duplicate after the board gains tie-breaks": {keeping(), func(n *node) {
			n.post("A", `"score":5,"id":"a"`)
			n.NoError(n.put(`{"tiebreak":[{"name":"x","order":"asc"},{"name":"y","order":"asc"}]}`))
			n.True(n.post("A", `"score":5,"id":"a"`).Duplicate)
			n.refuses("A", `"score":5,"id":"a","tiebreak":[0,10]`, fault.IDConflict, "already used")
		}},
		"a token's ids are separate, and its bytes are limited": {keeping(`"submit":"scores","rate":60000`), func(n *node) {
			n.post("A", `"score":1,"id":"x"`)
			row, err := n.submit(&rank.Score{Player: "A", Score: "10", ID: "x", Own: true})
			n.NoError(err)
			n.False(row.Duplicate)
			_, err = n.Strike(ctx, n.name, rank.ScoreRef{Player: "A", ID: "x", Own: true})
			n.NoError(err)
			_, err = n.PutScore(ctx, n.name, rank.Score{Player: "A", Score: "5", ID: "y"}, true)
			n.fails(err, fault.NoScore, "no score")
			n.shows("1.A:1")

			big := rank.Score{Player: "A", Score: "1", Own: true, Details: fmt.Appendf(nil, `{"d":%q}`, strings.Repeat("x", 1000))}
			n.postMany("A", 1000, func(s *rank.Score) { *s = big })
			for range 48 {
				_, err = n.submit(&big)
			}
			n.fails(err, fault.TooManyScores, "1 MiB")
			n.post("A", `"score":1`)
		}},
		"corrections and removals are replayed in order, and can be struck": {keeping(), func(n *node) {
			first := n.post("A", `"score":10,"segments":["eu"]`).ID
			n.add("A:20", `"segments":["eu"]`)
			n.NoError(n.correct(table(), "A", rank.Correction{Score: "100"}))
			n.NoError(n.erase("A", "eu"))
			n.add("A:3", `"segments":["eu"]`)
			n.strike("A", first)
			n.shows("1.A:103")
			n.shows("1.A:3", "", "", "eu")

			kept := n.allScores()
			_, err := n.tryEdit("A", kept[2].ID, `"score":1`)
			n.fails(err, fault.IDConflict, "struck but not edited")
			n.strike("A", kept[2].ID)
			n.strike("A", kept[3].ID)
			n.shows("1.A:23")
			n.shows("1.A:23", "", "", "eu")
		}},
		"final periods stay as they are": {keeping(`"windows":[{"name":"all"},{"name":"daily","every":"day","grace":"0s"}]`), func(n *node) {
			n.post("A", `"score":500,"id":"a","segments":["eu"]`)
			n.clock.Advance(day)
			final := []rank.FinalPeriod{{Window: "daily", Period: "2026-03-10"}}
			n.Equal(final, n.edit("A", "a", `"score":50`).Final)
			n.shows("1.A:50")
			n.Equal(final, n.strike("A", "a").Final)
			n.shows("")
			n.shows("1.A:500", "daily", "previous")
			_, err := n.tryEdit("A", "b", `"score":1,`+n.ago(day))
			n.fails(err, fault.Closed, "final")
			n.NoError(n.erase("A", ""))
			n.shows("", "daily", "previous", "eu")
		}},
		"an edit is checked as a score is": {keeping(`"bounds":{"max":` + most + `,"min":0},"opens_at":"2026-03-10T00:00:00Z"`), func(n *node) {
			n.post("A", `"score":1,"id":"a"`)
			n.add("A:1")
			for fields, reason := range map[string]string{`"score":-1`: "bounds.min", `"score":` + most: "total", `"score":1,` + n.ago(day): "opens_at"} {
				_, err := n.tryEdit("A", "a", fields)
				n.ErrorContains(err, reason)
			}
			n.shows("1.A:2")
		}},
		"strikes and posts of one player at once": {keeping(threeWindows), func(n *node) {
			n.postMany("A", 200, nil)
			var group sync.WaitGroup
			errs := make([]error, 40)
			for i := range errs {
				group.Go(func() {
					if i%2 == 0 {
						_, errs[i] = n.Strike(ctx, n.name, rank.ScoreRef{Player: "A", ID: fmt.Sprint("s", i/2+1)})
					} else {
						_, errs[i] = n.try("A", `"score":1000`)
					}
				})
			}
			group.Wait()
			n.Equal(make([]error, len(errs)), errs)
			for _, window := range []string{"all", "daily", "recent"} {
				n.shows(fmt.Sprint("1.A:", 200*201/2-20*21/2+20*1000), window)
			}
		}},
		"other boards refuse": {`{"history":5}`, func(n *node) {
			n.Empty(n.post("A", `"score":1,"id":"a"`).ID)
			_, struck := n.Strike(ctx, n.name, rank.ScoreRef{Player: "A", ID: "a"})
			_, edited := n.tryEdit("A", "a", `"score":2`)
			_, listed := n.Scores(ctx, n.name, rank.ScoreFilter{})
			for _, err := range []error{struck, edited, listed} {
				n.fails(err, fault.HistoryRequired, `"history":"all"`)
			}
			n.fails(n.put(keeping()), fault.HasScores, "history")
		}},
	}.runOnTwo(t)
}
