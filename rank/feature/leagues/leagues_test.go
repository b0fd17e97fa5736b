package leagues_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/leagues"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestTiedPlayersShareAZoneAndAreSeatedRightInTheFirstInstant(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newNode(t, site(), league(5, 2, 2)+`,"windows":[{`+daily+`,"prizes":[{"name":"cup","ranks":[1,1],"tier":"silver"},{"name":"tin","top_percent":40}]}]`)
		n.score("A1 B1 C1 D1 E1")
		n.clock.Advance(day)
		assert.Equal(t, "silver silver silver silver silver bronze", n.score("A50 B40 C40 D20 E10 F7"))
		assert.Equal(t, "1 A 50, 2 B 40, 2 C 40, 4 D 20, 5 E 10", n.group("D", ""))
		page, err := n.leagues.Group(t.Context(), "game", "A", rank.View{Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, leagues.GroupInfo{Tier: "silver", Group: "1772496000-2-1", Size: 5, PromoteTo: 2, DemoteFrom: 4}, page.Features[leagues.Field])
		assert.Equal(t, 5, page.Total)

		n.clock.Advance(day)
		assert.Equal(t, "gold gold gold bronze bronze silver", n.score("A1 B1 C1 D1 E1 F1"), "no task has run")
		n.wait(0)
		assert.Equal(t, "1 A silver promote cup, 2 B silver promote tin, 2 C silver promote tin, 4 D silver demote, 5 E silver demote, "+
			"1 F bronze promote tin", n.outcomes())
	})
}

func TestSeatingSealsThePeriodThatDecidedIt(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	n := newNode(t, s, league(5, 1, 0))
	slow := join(t, s, ranktest.NewClock(t, "2026-03-02T23:59:59.9Z"))
	n.score("A9 B5")
	n.clock.Advance(day)
	assert.Equal(t, "silver", n.score("A1"))
	assert.Equal(t, "bronze", slow.score("B99"), "the late score counts in the new period")
	n.wait(0)
	assert.Equal(t, "1 A bronze promote, 2 B bronze stay", n.outcomes())
}

func TestNewPlayersOnTwoNodesFillOneGroupAtATime(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		first := newNode(t, site(), league(30, 7, 5))
		nodes, sizes := []node{first, join(t, site(), first.clock)}, map[string]int{}
		var all sync.WaitGroup
		var mu sync.Mutex
		for i := range 100 {
			all.Go(func() {
				result, err := nodes[i%2].Submit(t.Context(), "game", rank.Score{Player: rank.ID(fmt.Sprint("p", i)), Score: "1"})
				if assert.NoError(t, err) {
					mu.Lock()
					defer mu.Unlock()
					sizes[standingIn(result.Features).Group]++
				}
			})
		}
		all.Wait()
		assert.Equal(t, []int{10, 30, 30, 30}, slices.Sorted(maps.Values(sizes)))
	})
}

func TestModerationChangesAnOpenGroupAndNeverAnOutcome(t *testing.T) {
	t.Parallel()
	n, ctx := newNode(t, memstore.New(), league(4, 1, 1)), t.Context()
	n.hide("H", true)
	n.score("H99 A9 B5 C3 D1")
	n.hide("A", true)
	require.NoError(t, n.Erase(ctx, "game", "B", ""))
	require.NoError(t, n.Correct(ctx, "game", rank.Table{}, "D", rank.Correction{Score: "4"}))
	assert.Equal(t, "1 D 4, 2 C 3", n.group("C", ""))
	assert.Empty(t, n.group("A", ""))
	n.hide("H", false)
	n.score("B2")
	assert.Equal(t, "1 H 99, 2 B 2", n.group("B", ""), "no seat is given twice")

	n.wait(day)
	n.hide("A", false)
	require.NoError(t, n.Erase(ctx, "game", "H", ""))
	require.NoError(t, n.Correct(ctx, "game", rank.Table{Period: "previous"}, "C", rank.Correction{Score: "50"}))
	assert.Equal(t, "1 C 50, 2 A 9, 3 D 4", n.group("C", "previous"))
	assert.Equal(t, "1 D bronze promote, 2 C bronze stay, 1 - bronze promote, 2 B bronze stay", n.outcomes())
	assert.Equal(t, "bronze bronze bronze silver bronze", n.score("A1 B1 C1 D1 H1"))
}

func TestANewPlayerIsNotSeatedInThePeriodBeforeTheirFirst(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	n := newNode(t, s, league(5, 1, 0))
	slow := join(t, s, ranktest.NewClock(t, "2026-03-02T23:59:59.9Z"))
	n.clock.Advance(day - time.Second)
	n.score("A9")
	n.clock.Advance(time.Second)
	seated := n.post("N", 1)
	assert.Equal(t, seated.Group, slow.post("N", 99).Group, "a promotion from the old period would come too late to count")
	n.wait(0)
	assert.Equal(t, "1 A bronze promote", n.outcomes())
}

func TestAnAbsentPlayerKeepsTheirOutcomeAfterItsPeriodIsDropped(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(2, 1, 1)+`,"windows":[{`+daily+`,"keep":2}]`)
	n.score("A1 B1 C9 D1 E9 F1")
	n.clock.Advance(day)
	n.score("A9 B1")
	n.wait(5 * day)
	b, err := n.LoadBoard(t.Context(), "game")
	require.NoError(t, err)
	tables, err := n.Shard(b, 0).Tables(t.Context(), "zresults/")
	require.NoError(t, err)
	assert.Len(t, tables, 1, "only the window's progress is left")
	assert.Equal(t, "gold bronze silver bronze silver", n.score("A1 B1 C1 D1 E1"))
}

func TestAGroupKeepsTheRulesThatItWasOpenedWith(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(3, 1, 0))
	n.score("A9 B5")
	n.NewBoard(t, "game", `{"league":{"tiers":["wood","stone"],"size":2,"promote":2}}`)
	n.score("C1 D9 E5 F1")
	assert.Equal(t, "1 A 9, 2 B 5, 3 C 1", n.group("A", ""))
	assert.Equal(t, "1 D 9, 2 E 5", n.group("D", ""))

	n.clock.Advance(day)
	assert.Equal(t, "stone wood stone", n.score("A1 B1 E1"))
	n.NewBoard(t, "game", `{"league":null}`)
	n.wait(0)
	assert.Equal(t, "1 A wood promote, 2 B wood stay, 3 C wood stay, 1 D wood promote, 2 E wood promote, 1 F wood promote", n.outcomes())
	assert.Equal(t, leagues.Standing{}, n.post("A", 5))

	n.NewBoard(t, "game", "{"+league(3, 1, 0)+"}")
	assert.Equal(t, "silver", n.score("E1"), "a player keeps the tier that they last played in")
	assert.Equal(t, "1 E 2", n.group("E", ""), "the groups that missed scores are not used")
}

func TestAPeriodWithNoGroupsHasPlainResults(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), "")
	n.score("A9 B5")
	n.NewBoard(t, "game", "{"+league(3, 1, 0)+"}")
	n.wait(day)
	assert.Equal(t, "1 A, 2 B", n.outcomes())
}

func TestAMemberClaimsThePrizeOfTheirGroup(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(2, 1, 0)+`,"shards":3,"windows":[{`+daily+`,"prizes":[{"name":"cup","ranks":[1,1]}]}]`)
	n.score("A1 B2 C3 D4 E5 F6 G7 H8")
	n.wait(day)
	for _, r := range n.all() {
		won, err := n.results.Claim(t.Context(), "game", *r.Player, results.Claim{Period: "previous", ID: "c"})
		if r.Rank > 1 {
			assert.True(t, rank.HasCode(err, results.CodeNoPrize), err)
		} else if assert.NoError(t, err) {
			assert.Equal(t, r, won.Result)
		}
	}
}

func TestRankChangesAreAnnouncedWithinEachGroup(t *testing.T) {
	t.Parallel()
	n, after := newNode(t, memstore.New(), league(2, 1, 0)+`,"announce":1`), ""
	changes := func(d time.Duration) (data []string) {
		n.wait(d)
		page, err := n.feed.Read(t.Context(), "game", after, 0)
		require.NoError(t, err)
		for _, event := range page.Events {
			if event.Type == feed.RankChanged {
				data = append(data, string(event.Data))
			}
		}
		after = page.Next
		return data
	}
	change := func(player, to, from string, group int) string {
		return fmt.Sprintf(`{"board":"game","player":%q,"rank":%s,"previous_rank":%s,"group":"1772409600-1-%d"}`, player, to, from, group)
	}
	n.score("A9 B5 C1")
	assert.ElementsMatch(t, []string{change("A", "1", "null", 1), change("C", "1", "null", 2)}, changes(time.Second))
	n.score("B5")
	assert.ElementsMatch(t, []string{change("B", "1", "null", 1), change("A", "null", "1", 1)}, changes(time.Second))
	assert.ElementsMatch(t, []string{change("B", "null", "1", 1), change("C", "null", "1", 2)}, changes(day))
}

func TestTheSettingIsChecked(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(2, 1, 0))
	for settings, message := range map[string]string{
		`"league":{"tiers":["a"],"window":"week"}`:                                     "league.window must name one of windows",
		`"league":{"tiers":[]}`:                                                        "league.tiers must be from 1 to 50",
		`"league":{"tiers":["a","a"]}`:                                                 "league.tiers.1 must be a name",
		`"league":{"tiers":["a"],"size":1}`:                                            "league.size must be from 2 to 100",
		`"league":{"tiers":["a"],"size":101}`:                                          "league.size must be from 2 to 100",
		`"league":{"tiers":["a"],"promote":31}`:                                        "league.promote must be from 0 to 30",
		`"league":{"tiers":["a"],"demote":-1}`:                                         "league.demote must be from 0 to 30",
		`"league":{"tiers":["a"],"relegate":1}`:                                        `unknown field "league.relegate"`,
		`"windows":[{"name":"day","every":"day"}]`:                                     `league needs window "day" to have every and "grace":"0s"`,
		`"windows":[{"name":"day","every":"day","grace":"1s"}]`:                        `"grace":"0s"`,
		`"windows":[{` + daily + `,"carry":0.5}]`:                                      "league does not go with a carry",
		`"windows":[{` + daily + `,"keep":1}]`:                                         "league needs the keep",
		`"windows":[{` + daily + `,"prizes":[{"name":"a","ranks":[1,1],"tier":"x"}]}]`: "not among the tiers",
	} {
		_, _, err := n.PutBoard(t.Context(), "game", ranktest.JSON("{"+settings+"}"))
		require.ErrorContains(t, err, message)
		assert.True(t, rank.HasCode(err, rank.CodeInvalid))
	}
}

func TestAScoreEvictsOnlyThePagesOfItsOwnGroup(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(2, 1, 0))
	var notice store.Notice
	n.OnCommit(func(own store.Notice) { notice = own })
	n.score("A9 B5 C1")
	b, err := n.LoadBoard(t.Context(), "game")
	require.NoError(t, err)
	const first, second = "1772409600-1-1", "1772409600-1-2"
	pages := map[string]*rank.Page{}
	for name, members := range map[string]int{first: 2, second: 1, "1772409600-1-3": 0, "1772323200-1-1": 0, "1772409600-0-0": 0, "": 0} {
		pages[name], err = n.leagues.GroupNamed(t.Context(), b, name, rank.View{})
		require.NoError(t, err)
		assert.Len(t, pages[name].Entries, members, name)
	}
	for score, want := range map[string][]string{"B99": {first}, "D99": {second}} {
		n.score(score)
		note, err := rank.DecodeNote(notice.Note)
		require.NoError(t, err)
		assert.Equal(t, score == "D99", note.Changed(leagues.MemberChange(score[:1])))
		var evicted []string
		for name, page := range pages {
			if total, survives := page.ReadSet.Survives(&notice, &note, page.ReadSet.Sizes[0]); survives {
				assert.Equal(t, page.Total, total)
			} else {
				evicted = append(evicted, name)
			}
		}
		assert.ElementsMatch(t, want, evicted)
	}
}
