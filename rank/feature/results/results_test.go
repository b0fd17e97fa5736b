package results_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestResultsStayAsTheyWereWhateverModeratorsDoAfterwards(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n, ctx := newNode(t, site(), `{"shards":3,"windows":[{`+daily+`,`+podium+`}]}`), t.Context()
		n.score("A9 B5 C5 D1 E7")
		n.submit(rank.Score{Player: "A", Score: "0", Description: rank.Description{Name: new("Ann")}})
		require.NoError(t, n.hide("E", true))
		refused(t, n.readMonday(), results.CodeNoResults, "not final")

		n.wait(day)
		assert.Equal(t, "1 A 9 gold, 2 B 5 gold, 2 C 5 gold, 4 D 1", n.rows("previous"))
		assert.Equal(t, "Ann", n.all(results.Query{Period: monday})[0].Name)

		require.NoError(t, n.Erase(ctx, "game", "B", ""))
		require.NoError(t, n.hide("A", true))
		require.NoError(t, n.hide("E", false))
		require.NoError(t, n.Correct(ctx, "game", rank.Table{Period: monday}, "D", rank.Correction{Score: "99"}))
		n.score("B1")
		assert.Equal(t, "1 - 9 gold, 2 - 5 gold, 2 C 5 gold, 4 D 1", n.rows(monday))
		assert.Empty(t, n.all(results.Query{Period: monday})[0].Name)

		require.NoError(t, n.hide("A", false))
		assert.Equal(t, "1 A 9 gold, 2 - 5 gold, 2 C 5 gold, 4 D 1", format(n.all(results.Query{Period: monday, Limit: 1})))
		require.Len(t, n.events(), 1)
		assert.JSONEq(t, `{"board":"game","window":"day","period":"2026-03-02","total":4,"top":[
			{"rank":1,"player":"A","score":9,"name":"Ann","prize":"gold"},{"rank":2,"player":null,"score":5,"prize":"gold"},
			{"rank":2,"player":"C","score":5,"prize":"gold"},{"rank":4,"player":"D","score":1}]}`, n.events()[0])
	})
}

func TestModerationThatTouchesAFinalPeriodWaitsForItsResults(t *testing.T) {
	t.Parallel()
	n, ctx := newNode(t, memstore.New(), `{"shards":2,"windows":[{`+daily+`},{"name":"all"}]}`), t.Context()
	n.score("A9 B5 H3")
	n.submit(rank.Score{Player: "B", Score: "0", Segments: []rank.ID{"fr"}})
	require.NoError(t, n.hide("H", true))
	n.clock.Advance(day)
	n.score("A1 N2")

	touching := []func() error{
		func() error { return n.hide("A", true) },
		func() error { return n.hide("H", false) },
		func() error {
			return n.Correct(ctx, "game", rank.Table{Period: monday}, "B", rank.Correction{Score: "50"})
		},
		func() error { return n.Erase(ctx, "game", "B", "") },
	}
	for _, change := range touching {
		refused(t, change(), rank.CodeOverloaded, `period 2026-03-02 of window "day" are being recorded`)
	}
	refused(t, n.readMonday(), results.CodeNoResults, "being recorded")
	hidden, err := n.Hidden(ctx, "game", "", 0)
	require.NoError(t, err)
	assert.Equal(t, []rank.HiddenPlayer{{Player: "H"}}, hidden.Players, "a refused change has no effect")

	require.NoError(t, n.hide("N", true))
	require.NoError(t, n.Erase(ctx, "game", "N", ""))
	require.NoError(t, n.hide("H", true))
	require.NoError(t, n.Erase(ctx, "game", "B", "fr"))
	require.NoError(t, n.Correct(ctx, "game", rank.Table{}, "A", rank.Correction{Score: "2"}))
	require.NoError(t, n.Correct(ctx, "game", rank.Table{Window: "all"}, "B", rank.Correction{Score: "2"}))

	n.wait(0)
	assert.Equal(t, "1 A 9, 2 B 5", n.rows(monday))
	for _, change := range touching {
		require.NoError(t, change())
	}
}

func TestCarriedPeriodsAreRecordedAndNoEarlierChangeReachesThem(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"shards":2,"windows":[{`+daily+`,"carry":0.5}]}`)
	n.score("A16 B8")
	n.wait(day)
	n.clock.Advance(2 * day)
	err := n.Correct(t.Context(), "game", rank.Table{Period: monday}, "B", rank.Correction{Score: "64"})
	refused(t, err, rank.CodeOverloaded, "being recorded")
	n.wait(0)
	assert.Equal(t, "1 A 4, 2 B 2", n.rows("2026-03-04"))
	n.wait(day)
	assert.Len(t, n.events(), 4, "a period with only carried rows is recorded too")
}

func TestAPeriodKeepsThePrizesThatItEndedWith(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"windows":[{`+daily+`,`+podium+`}]}`)
	n.score("A9")
	n.clock.Advance(day)
	n.NewBoard(t, "game", `{"windows":[{"name":"day","every":"day","grace":"48h","prizes":[{"name":"tin","top_percent":1}]}]}`)
	n.score("A8")
	n.wait(3 * day)
	assert.Equal(t, "1 A 9 gold", n.rows(monday))
	assert.Equal(t, "1 A 8 tin", n.rows("2026-03-03"))
}

func TestEmptyPeriodsAndThoseFinalBeforeTheUpgradeSendNoEvent(t *testing.T) {
	t.Parallel()
	s, clock := memstore.New(), ranktest.NewClock(t, monday+"T12:00:00Z")
	old := node{Node: ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet}), t: t, clock: clock}
	old.NewBoard(t, "game", `{"windows":[{`+daily+`}]}`)
	old.score("A9")
	clock.Advance(day)
	old.score("B5")

	n := join(t, s, clock)
	n.wait(0)
	assert.Equal(t, "1 A 9", n.rows(monday))
	assert.Empty(t, n.events())
	n.wait(3 * day)
	assert.Empty(t, n.rows("2026-03-04"))
	require.Len(t, n.events(), 1)
	assert.Contains(t, n.events()[0], `"period":"2026-03-03"`)
}

func TestResultsGoWithTheirPeriodWindowOrStandings(t *testing.T) {
	t.Parallel()
	const settings = `{"shards":2,"windows":[{` + daily + `,"keep":3,` + podium + `},{"name":"all"}]}`
	start := func() node {
		n := newNode(t, memstore.New(), settings)
		n.score("A9 B5")
		n.wait(day)
		_, err := n.results.Claim(t.Context(), "game", "A", results.Claim{Period: monday, ID: "c1"})
		require.NoError(t, err)
		return n
	}
	n := start()
	n.wait(day)
	assert.Equal(t, "1 A 9 gold, 2 B 5 gold", n.rows(monday))
	n.wait(day)
	refused(t, n.readMonday(), rank.CodeNoPeriod, "is gone")
	assert.Len(t, n.tables(), 2, "only each shard's progress is left")

	n = start()
	require.NoError(t, n.DeleteWindow(t.Context(), "game", "day"))
	n.wait(0)
	assert.Empty(t, n.tables())

	n = start()
	require.NoError(t, n.Reset(t.Context(), "game"))
	n.wait(0)
	refused(t, n.readMonday(), results.CodeNoResults, "reset or replaced")

	n = start()
	require.NoError(t, n.Replace(t.Context(), "game", func(d *rank.Draft) error {
		return d.Submit(t.Context(), rank.Score{Player: "A", Score: "9", At: &rank.Time{Time: n.clock.Now().Add(-day)}}, rank.Score{Player: "B", Score: "2"})
	}))
	require.NoError(t, n.hide("A", true))
	n.wait(day)
	refused(t, n.readMonday(), results.CodeNoResults, "reset or replaced")
	assert.Equal(t, "1 B 2 gold", n.rows("2026-03-03"))
	assert.Len(t, n.events(), 2, "no period is announced twice")
}

func TestAPrizeIsClaimedOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n, ctx := newNode(t, site(), `{"shards":2,"windows":[{`+daily+`,`+podium+`}]}`), t.Context()
		claim := func(n node, player, id string) (*results.PlayerResult, error) {
			return n.results.Claim(ctx, "game", player, results.Claim{Window: "day", Period: monday, ID: rank.ID(id)})
		}
		n.score("A9 B5 C1")
		_, err := claim(n, "A", "early")
		refused(t, err, results.CodeNoResults, "not final")
		n.wait(day)

		var firsts, duplicates, conflicts atomic.Int32
		var group sync.WaitGroup
		for _, n := range []node{n, join(t, site(), n.clock)} {
			for i := range 5 {
				group.Go(func() {
					switch won, err := claim(n, "A", fmt.Sprint(i)); {
					case rank.HasCode(err, results.CodeClaimed):
						conflicts.Add(1)
					case assert.NoError(t, err) && assert.Equal(t, "gold", won.Prize) && won.Duplicate:
						duplicates.Add(1)
					default:
						firsts.Add(1)
					}
				})
			}
		}
		group.Wait()
		assert.Equal(t, []int32{1, 1, 8}, []int32{firsts.Load(), duplicates.Load(), conflicts.Load()})

		require.NoError(t, n.hide("B", true))
		require.NoError(t, n.Erase(ctx, "game", "A", ""))
		for _, player := range []string{"A", "B", "C", "nobody"} {
			_, err = claim(n, player, "x")
			refused(t, err, results.CodeNoPrize, "has no prize")
		}
		for _, table := range n.tables() {
			assert.NotContains(t, table, "claims")
		}
		require.NoError(t, n.hide("B", false))
		_, err = claim(n, "B", "x")
		require.NoError(t, err)
	})
}

func TestAPlayersResultsComeNewestFirstAcrossWindows(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"shards":2,"windows":[{`+daily+`},{"name":"week","every":"week","grace":"0s"}]}`)
	var want []string
	for i := range 85 { // more periods than one record of a timeline has
		if n.score("B1"); i%9 == 0 {
			n.score("A2")
			year, week := n.clock.Now().ISOWeek()
			if want = append([]string{"day " + n.clock.Now().UTC().Format(time.DateOnly)}, want...); i%7 == 6 {
				want = append(want[:1:1], append([]string{fmt.Sprintf("week %d-W%02d", year, week)}, want[1:]...)...)
			} else {
				want = append([]string{fmt.Sprintf("week %d-W%02d", year, week)}, want...)
			}
		}
		n.clock.Advance(day)
	}
	n.wait(7 * day)
	list := func(player string, limit int) (got []string) {
		for after := ""; ; {
			page, err := n.results.OfPlayer(t.Context(), "game", player, results.PlayerQuery{After: after, Limit: limit})
			require.NoError(t, err)
			for _, r := range page.Results {
				got = append(got, r.Window+" "+r.Period)
			}
			if after = page.Next; after == "" {
				return got
			}
		}
	}
	assert.Equal(t, want, list("A", 0))
	assert.Equal(t, want, list("A", 3))
	assert.Len(t, list("B", 1000), 85+13)
	require.NoError(t, n.hide("A", true))
	assert.Empty(t, list("A", 0))
}

func TestPrizesAreChecked(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"windows":[{`+daily+`,"prizes":null}]}`)
	for window, message := range map[string]string{
		`"prizes":[{"ranks":[1,1]}]`:                              `window "w": prizes.0.name is required`,
		`"prizes":[{"name":"a"}]`:                                 "needs one of ranks and top_percent",
		`"prizes":[{"name":"a","ranks":[1,1],"top_percent":1}]`:   "needs one of ranks and top_percent",
		`"prizes":[{"name":"a","ranks":[3,1]}]`:                   "the first and the last rank",
		`"prizes":[{"name":"a","ranks":[0,1]}]`:                   "the first and the last rank",
		`"prizes":[{"name":"a","ranks":[1]}]`:                     "the first and the last rank",
		`"prizes":[{"name":"a","top_percent":0}]`:                 "above 0 and at most 100",
		`"prizes":[{"name":"a","top_percent":100.1}]`:             "above 0 and at most 100",
		`"prizes":[{"name":"a","ranks":[1,1],"tier":"gold"}]`:     "needs a league",
		`"prizes":[{"name":"a","rank":1}]`:                        `unknown field "prizes.0.rank"`,
		`"prize":[]`:                                              `unknown field "windows.0.prize"`,
		`"last":"1h",` + podium:                                   "prizes do not go with last",
		`"every":"day","keep":1,` + podium:                        "prizes need keep",
		`"prizes":[` + repeat(`{"name":"a","ranks":[1,1]}`) + `]`: "from 0 to 50",
	} {
		_, _, err := n.PutBoard(t.Context(), "other", ranktest.JSON(`{"windows":[{"name":"w",`+window+`}]}`))
		refused(t, err, rank.CodeInvalid, message)
	}
}

func repeat(item string) (list string) { return strings.Repeat(item+",", 50) + item }
