package rank_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// formatExtras is formatEntries with each row's extras, as in `1.A:10x2{"run":1} 0.B:0x0DNF`.
func formatExtras(entries ...standings.Entry) string {
	words := make([]string, len(entries))
	for i, e := range entries {
		if words[i] = formatEntries(entries[i : i+1]); e.Played != nil {
			words[i] += fmt.Sprint("x", *e.Played)
		}
		words[i] += e.Status + string(e.Details)
	}
	return strings.Join(words, " ")
}

// listed returns a table's ranked rows and then its unranked ones.
func (n *node) listed(where standings.Table) string {
	n.t.Helper()
	return formatExtras(append(n.page(standings.View{Table: where}).Entries, n.page(standings.View{Table: where, Unranked: true}).Entries...)...)
}

func (n *node) lists(want string, names ...string) {
	n.t.Helper()
	n.Equal(want, n.listed(table(names...)), "table %q", names)
}

func (n *node) encodes(want string, value any) {
	n.t.Helper()
	text, err := json.Marshal(value)
	n.NoError(err)
	n.JSONEq(want, string(text))
}

func TestRankingRules(t *testing.T) {
	scenarios{
		"a third key orders a medal table": {`{"tiebreak":[{"name":"silver","order":"desc"},{"name":"time","order":"asc","decimals":2}],
			"windows":[{"name":"all"},{"name":"hour","last":"1h"}]}`, func(n *node) {
			n.add("A:3", `"tiebreak":[44, 12.25]`, `"id":"1"`)
			n.add("B:3", `"tiebreak":[44,12.2]`)
			n.add("C:3", `"tiebreak":[45,99]`)
			n.add("D:3")
			for _, window := range []string{"all", "hour"} {
				n.shows("1.C:3/[45,99] 2.B:3/[44,12.2] 3.A:3/[44,12.25] 4.D:3/[0,0]", window)
			}
			n.True(n.post("A", `"score":3,"tiebreak":[44,12.25],"id":"1"`).Duplicate)
			n.refuses("A", `"score":3,"tiebreak":[44,12.26],"id":"1"`, fault.IDConflict, "another score")
			n.refuses("A", `"score":3,"tiebreak":44`, fault.Invalid, "2, not 1")
			n.refuses("A", `"score":3,"tiebreak":[1,0.001]`, fault.Invalid, "tiebreak.1 0.001 has more than the tie-break's 2 decimals")
			n.refuses("A", `"score":3,"tiebreak":[1,"2"]`, fault.Invalid, "a list of numbers")
			n.refuses("A", `"score":3,"tiebreak":[`+most+`,0]`, fault.Invalid, "total tiebreak.0")
			n.NoError(n.correct(table("hour"), "A", rank.Correction{Score: "3", Tiebreak: rank.ListOf("46", "0.5")}))
			n.views("1.A:3/[46,0.5]", standings.View{Table: table("hour"), Limit: 1})

			n.NoError(n.put(`{"tiebreak":[{"name":"Silver","order":"desc"},{"name":"Time","order":"asc","decimals":2}]}`))
			n.fails(n.put(`{"tiebreak":[{"name":"Silver","order":"desc"},{"name":"Time","order":"asc"}]}`), fault.HasScores, "tiebreak")
		}},
		"a record keeps its own details": {`{"operator":"best","history":5,"shards":2,"windows":[{"name":"all"},{"name":"hour","last":"1h"}]}`, func(n *node) {
			n.add("A:100", `"details":{"run": 1}`, n.ago(50*time.Minute))
			n.encodes(`{"player":"A","score":100,"rank":1,"details":{"run":1}}`, n.post("A", `"score":5,"details":{"run":2}`))
			n.lists(`1.A:100{"run":1}`, "hour")
			n.clock.Advance(20 * time.Minute)
			n.lists(`1.A:5{"run":2}`, "hour")
			for _, around := range []int{-1, 1} {
				s, err := n.standing(table(), "A", around)
				n.NoError(err)
				n.Equal(`1.A:100{"run":1}`, formatExtras(s.Entry))
			}
			history, err := n.History(ctx, n.name, "A")
			n.NoError(err)
			n.Contains(string(history[0]), `"details":{"run":2}`)
			n.add("A:101")
			n.lists(`1.A:101`)
			n.refuses("A", `"score":1,"details":[]`, fault.Invalid, "details must be an object")
			n.refuses("A", `"score":1,"details":{"a":"`+strings.Repeat("x", 1024)+`"}`, fault.Invalid, "details is 1032 bytes")
		}},
		"a golfer who quit does not lead": {`{"history":"all","order":"asc","min_scores":2,"shards":2}`, func(n *node) {
			n.encodes(`{"player":"A","id":"r1","score":90,"rank":null,"played":1}`, n.post("A", `"id":"r1","score":90`))
			n.add("B:70 B:68")
			n.post("A", `"status":"WD"`)
			n.post("C", `"status":"DNS","score":3`)
			n.lists("1.B:138x2 0.A:90x1WD 0.C:0x0DNS")
			s, err := n.Player(ctx, n.name, table(), "A", 2)
			n.NoError(err)
			n.encodes(`{"rank":null,"player":"A","score":90,"played":1,"status":"WD","total":1,"percentile":0,"segments":[]}`, s)

			first := n.page(standings.View{Unranked: true, Limit: 1})
			n.encodes(`[{"rank":null,"player":"A","score":90,"played":1,"status":"WD"}]`, first.Entries)
			n.views("0.C:0", standings.View{Unranked: true, After: first.Next})
			n.views("0.C:0", standings.View{Unranked: true, Players: []string{"B", "C"}})
			_, err = n.read(standings.View{Unranked: true, MaxRank: 3})
			n.fails(err, fault.Invalid, "unranked does not go with")

			followed, err := n.Standings().Follow(ctx, n.board().Windows[0].Current(n.clock.Now()), []string{"A", "B", "Z"}, true, 1)
			n.NoError(err)
			a, b := followed[0].Entry(n.clock.Now()), followed[1].Entry(n.clock.Now())
			n.Equal([]any{0, rank.Number("90"), "WD", 1, 2}, []any{a.Rank, a.Score, a.Status, b.Rank, *b.Played})
			n.False(followed[2].IsVisible())

			n.NoError(n.correct(table(), "A", rank.Correction{Score: "60"}))
			n.add("A:70")
			n.lists("1.A:130x2 2.B:138x2 0.C:0x0DNS")
		}},
		"a mean is rounded and corrected": {`{"history":"all","operator":"average","decimals":1}`, func(n *node) {
			n.add("A:1 A:2 A:2 B:1.7 C:-0.1 C:-0.2")
			n.lists("1.A:1.7x3 1.B:1.7x1 3.C:-0.2x2")
			n.NoError(n.correct(table(), "A", rank.Correction{Score: "3"}))
			n.add("A:7")
			n.lists("1.A:4x4 2.B:1.7x1 3.C:-0.2x2")
			n.fails(n.correct(table(), "A", rank.Correction{Score: "900719925474099"}), fault.Invalid, "total score")
		}},
		"only the best scores count": {`{"history":"all","count_best":2}`, func(n *node) {
			n.add("A:5 A:9 A:7 A:1")
			n.lists("1.A:16x4")
			n.NoError(n.correct(table(), "A", rank.Correction{Score: "10"}))
			n.add("A:8")
			n.lists("1.A:11x5")
		}},
		"moderation and time reach the unranked": {`{"bounds":{"min":1},"windows":[{"name":"daily","every":"day","keep":2}]}`, func(n *node) {
			n.post("A", `"status":"DNF","segments":["kr"],"id":"1",`+n.ago(day))
			n.refuses("A", `"status":"DQ","id":"1"`, fault.IDConflict, "another score")
			n.post("B", `"status":"DQ"`)
			n.fails(n.put(`{"history":"all"}`), fault.HasScores, "history")
			periods, err := n.Periods(ctx, n.name, "", "", 0)
			n.NoError(err)
			n.Len(periods.Periods, 2)
			segments, err := n.Segments(ctx, n.name, table("", "previous"), 0)
			n.NoError(err)
			n.Equal([]standings.Segment{{Segment: "kr"}}, segments.Segments)

			n.NoError(n.hide("A", true))
			n.lists("", "", "previous", "kr")
			_, err = n.standing(table("", "previous"), "A", -1)
			n.fails(err, fault.NoPlayer, "no visible score")
			n.NoError(n.hide("A", false))
			n.lists("0.A:0DNF", "", "previous", "kr")
			n.NoError(n.erase("A", "kr"))
			n.lists("", "", "previous", "kr")
			n.lists("0.A:0DNF", "", "previous")

			n.NoError(n.erase("B", ""))
			n.lists("")
			n.clock.Advance(day)
			n.Eventually(func() bool { return len(n.tables(n.board(), n.board().Windows[0].Prefix())) == 0 }, waitLimit, 10*time.Millisecond)
		}},
	}.run(t)
}

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{"submit":"scores"}`)
	for settings, reason := range map[string]string{
		`{"history":-1}`:         `history must be a whole number from 0 to 100, or "all"`,
		`{"operator":"average"}`: `operator average needs history to be "all"`,
		`{"min_scores":2}`:       `min_scores needs history`,
		`{"history":"all","operator":"best","count_best":2}`:                    "count_best needs operator add or average",
		`{"history":"all","count_best":1001}`:                                   "count_best must be from",
		`{"history":"all","min_scores":2,"windows":[{"name":"w","last":"1h"}]}`: "last does not go with min_scores",
		`{"tiebreak":[{"order":"asc"}]}`:                                        "each has a name",
		`{"tiebreak":[{"name":"a"}]}`:                                           "tiebreak.0.order",
		`{"tiebreak":[{"name":"a","order":"asc","decimal":1}]}`:                 `unknown field "tiebreak.0.decimal"`,
		`{"tiebreak":[{"name":"a","order":"asc"},{"name":"a","order":"asc"}]}`:  `"a" twice`,
	} {
		n.fails(n.put(settings), fault.Invalid, reason)
	}
	n.NoError(n.put(`{"history":"all","count_best":2,"min_scores":2,"tiebreak":[{"name":"a","order":"asc"}]}`))
	n.NoError(n.put(`{"history":0,"count_best":null,"min_scores":null,"tiebreak":null}`))

	n.refuses("A", `"status":"`+strings.Repeat("x", 17)+`"`, fault.Invalid, "status is 17 characters")
	_, err := n.submit(&rank.Score{Player: "A", Status: "DNF", Own: true})
	n.fails(err, fault.Forbidden, "only a key may send status")
}
