package rank_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

// everyWindow has a window of each kind.
const everyWindow = `"windows":[{"name":"all"},{"name":"daily","every":"day"},{"name":"carried","every":"day","carry":0.5},
	{"name":"sliding","last":"3d","step":"1d"},{"name":"decay","decay":0.5,"per":"1d"},{"name":"sum","sum":"daily","periods":2}]`

func (n *node) goTo(instant string) {
	at, err := time.Parse(time.RFC3339, instant)
	n.NoError(err)
	n.clock.Advance(at.Sub(n.clock.Now()))
}

func (n *node) decayed(window, player string) float64 {
	n.t.Helper()
	standing, err := n.standing(table(window), player, -1)
	n.NoError(err)
	n.True(standing.AsOf.Equal(n.clock.Now()))
	score, err := strconv.ParseFloat(string(standing.Score), 64)
	n.NoError(err)
	return score
}

func TestPeriods(t *testing.T) {
	scenarios{
		"days follow the clocks": {`{"timezone":"America/New_York","windows":[{"name":"d","every":"day"}]}`, func(n *node) {
			for midnight, length := range map[string]time.Duration{"2026-03-08T00:00:00-05:00": 23 * time.Hour, "2026-11-01T00:00:00-04:00": 25 * time.Hour} {
				n.goTo(midnight)
				n.add("A:1")
				n.clock.Advance(length - time.Second)
				n.add("A:1")
				page := n.page(view{})
				n.Equal(midnight[:10], page.Period)
				n.Equal(length, page.EndsAt.Sub(page.StartsAt))
				n.clock.Advance(time.Second)
				n.shows("")
				n.shows("1.A:2", "d", "previous")
			}
		}},
		"periods have labels": {`{"windows":[{"name":"w","every":"week"},{"name":"m","every":"month"},
			{"name":"s","every":"10s"},{"name":"c","every":"0 9 * * MON"}]}`, func(n *node) {
			n.add("A:1", `"at":"2024-12-31T10:00:07Z"`)
			for window, label := range map[string]string{"w": "2025-W01", "m": "2024-12", "s": "2024-12-31T10:00:00Z", "c": "2024-12-30T09:00:00Z"} {
				n.shows("1.A:1", window, label)
				list, err := n.Standings().Periods(ctx, n.board(), window, "", 10)
				n.NoError(err)
				n.Len(list.Periods, 2)
				n.Equal(label, list.Periods[1].Period)
			}
		}},
		"a period is final after its grace": {`{"windows":[{"name":"all"},{"name":"d","every":"day","grace":"1h"}]}`, func(n *node) {
			const yesterday = `"at":"2026-03-10T23:59:59Z"`
			n.goTo("2026-03-11T00:59:59Z")
			n.add("A:1", yesterday, `"id":"x"`)
			n.False(n.page(view{Table: table("d", "previous")}).Final)
			n.clock.Advance(time.Second)
			n.refuses("A", `"score":1,`+yesterday, fault.Closed, "2026-03-10")
			n.True(n.post("A", `"score":1,"id":"x",`+yesterday).Duplicate, "a retry is still told that it counted")
			n.True(n.page(view{Table: table("d", "previous")}).Final)
			n.shows("1.A:1")
		}},
		"with no grace, a period is final as it ends": {`{"windows":[{"name":"d","every":"day","grace":"0s"}]}`, func(n *node) {
			n.goTo("2026-03-10T23:59:59Z")
			n.add("A:1")
			n.False(n.page(view{}).Final)
			n.clock.Advance(time.Second)
			n.True(n.page(view{Table: table("d", "previous")}).Final)
			n.refuses("A", `"score":1,`+n.ago(time.Second), fault.Closed, "2026-03-10")
			n.add("A:2")
			n.shows("1.A:2")
			for _, rule := range []string{`"every":"day","grace":"-1s"`, `"every":"0s"`, `"last":"0s"`, `"last":"1h","step":"0s"`, `"decay":0.5,"per":"0d"`} {
				n.fails(n.put(`{"windows":[{"name":"d","every":"day"},{"name":"w",`+rule+`}]}`), fault.Invalid, "")
			}
		}},
		"only so many periods are kept": {`{"windows":[{"name":"d","every":"day","keep":2},{"name":"all"}]}`, func(n *node) {
			n.add("A:1", n.ago(day))
			n.shows("1.A:1", "d", "2026-03-09")
			n.clock.Advance(day)
			_, err := n.read(view{Table: table("d", "2026-03-09")})
			n.fails(err, fault.NoPeriod, "keeps 2")
			n.Nil(n.post("A", `"score":1,`+n.ago(5*day)).Rank)
			n.shows("1.A:2", "all")
		}},
		"a board opens and closes by the score's date": {`{"opens_at":"2026-03-10T13:00:00Z","closes_at":"2026-03-10T14:00:00Z"}`, func(n *node) {
			n.refuses("A", `"score":1`, fault.Closed, "opens_at")
			n.clock.Advance(time.Hour)
			n.add("A:1")
			n.clock.Advance(time.Hour)
			n.refuses("A", `"score":1`, fault.Closed, "closes_at")
			n.add("A:1", n.ago(time.Second))
			n.NoError(n.peer().put(`{"closes_at":null}`))
			n.add("A:1")
			n.shows("1.A:3")
		}},
		"a date just ahead is now": {`{"windows":[{"name":"s","every":"10s"}]}`, func(n *node) {
			n.add("A:1", n.ago(-time.Minute))
			n.shows("1.A:1")
			n.refuses("A", `"score":1,`+n.ago(-time.Minute-time.Second), fault.Invalid, "future")
			n.refuses("A", `"score":1,"at":"1969-12-31T23:59:59Z"`, fault.Invalid, "1970")
		}},
	}.run(t)
}

func TestDerivedWindows(t *testing.T) {
	carry := func(share string) string { return `{"windows":[{"name":"d","every":"day","carry":` + share + `}]}` }
	decays := func(rate string, want map[int]float64) scenario {
		return scenario{`{"windows":[{"name":"t","decay":` + rate + `,"per":"24h"}]}`, func(n *node) {
			for days, score := range want {
				n.add(fmt.Sprint(days, ":100"), n.ago(time.Duration(days)*day))
				n.InDelta(score, n.decayed("t", fmt.Sprint(days)), min(0.05, score/4))
			}
		}}
	}
	scenarios{
		"a period opens with its carry": {carry("0.3"), func(n *node) {
			n.add("A:1000 B:800 C:600")
			n.clock.Advance(day)
			n.shows("1.A:300 2.B:240 3.C:180")
		}},
		"scores add to the carry": {carry("0.1"), func(n *node) {
			n.add("A:1000 B:600")
			n.clock.Advance(day)
			n.add("A:10 B:60")
			n.shows("1.B:120 2.A:110")
		}},
		"a carry of zero makes no row": {carry("0.5"), func(n *node) {
			n.add("A:1 B:-7")
			n.clock.Advance(2 * day)
			n.shows("1.B:-1")
			n.clock.Advance(day)
			n.shows("")
		}},
		"a late score is carried however far": {carry("1"), func(n *node) {
			n.True(n.post("A", `"score":5,`+n.ago(50*day)).Settling)
			n.shows("1.A:5")
		}},
		"decay by 0.9":  decays("0.9", map[int]float64{1: 90, 3: 72.9, 7: 47.8}),
		"decay by 0.99": decays("0.99", map[int]float64{1: 99, 7: 93.2, 30: 74}),
		"decay by 0.7":  decays("0.7", map[int]float64{1: 70, 7: 8.2, 30: 0.002}),
		"decay outlasts a double, and filters go by the decayed score": {`{"windows":[{"name":"t","decay":0.5,"per":"1m"}]}`, func(n *node) {
			n.add("A:1 B:2")
			n.clock.Advance(30 * day)
			n.add("C:8 D:80", n.ago(0))
			n.clock.Advance(time.Minute)
			n.shows("1.D:40 2.C:4 3.B:0 4.A:0")
			n.views("2.C:4", view{MinScore: "3", MaxScore: "5"})
		}},
		"a window slides with no write": {`{"windows":[{"name":"s","last":"3m"}]}`, func(n *node) {
			for _, minute := range []string{"A:20 B:16 C:5", "A:15 B:25 C:20", "A:19 B:5 C:15"} {
				n.clock.Advance(time.Minute)
				n.add(minute)
			}
			n.shows("1.A:54 2.B:46 3.C:40")
			n.clock.Advance(time.Minute)
			n.shows("1.C:35 2.A:34 3.B:30")
		}},
		"an idle window empties, but a sum of zero stays": {`{"windows":[{"name":"s","last":"168h"}]}`, func(n *node) {
			n.add("A:3 A:-3")
			n.shows("1.A:0")
			n.clock.Advance(8 * day)
			n.shows("")
		}},
		"best slides too": {`{"operator":"best","windows":[{"name":"s","last":"3m"}]}`, func(n *node) {
			n.add("A:9")
			n.clock.Advance(time.Minute)
			n.add("A:4")
			n.shows("1.A:9")
			n.clock.Advance(2 * time.Minute)
			n.shows("1.A:4")
		}},
		"a sum weighs closed periods": {`{"windows":[{"name":"w","sum":"d","weights":[1,2,1]},{"name":"d","every":"day"}]}`, func(n *node) {
			for _, score := range []string{"A:10", "A:20", "A:30"} {
				n.add(score)
				n.clock.Advance(day)
			}
			n.add("A:1000")
			n.shows("1.A:80")
			n.add("A:5", n.ago(2*day))
			n.shows("1.A:90")
		}},
		"a refund cancels in every window": {`{"events":{"sale":40},` + everyWindow + `}`, func(n *node) {
			sale := `"event":"sale","segments":["kr"],` + n.ago(time.Hour)
			n.add("A:8", `"segments":["kr"]`)
			n.post("A", sale)
			n.clock.Advance(day)
			n.shows("1.A:48", "sum")
			n.post("A", sale+`,"count":-1`)
			for _, segment := range []string{"", "kr"} {
				for window, want := range map[string]string{"all": "8", "carried": "4", "sliding": "8", "decay": "4", "sum": "8"} {
					n.shows("1.A:"+want, window, "", segment)
				}
				n.shows("1.A:8", "daily", "previous", segment)
			}
		}},
	}.run(t)
}

func TestATotalPastTheLimitIsRefusedWhole(t *testing.T) {
	all := scenarios{
		"a tie-break": {`{"tiebreak":"asc"}`, func(n *node) {
			n.add("A:1", `"tiebreak":`+most)
			n.refuses("A", `"score":1,"tiebreak":1`, fault.Invalid, "tiebreak")
		}},
		"a count of events": {`{"events":{"win":3}}`, func(n *node) {
			n.refuses("A", `"event":"win","count":-`+most, fault.Invalid, "count")
		}},
		"what a carry leads to": {`{"windows":[{"name":"d","every":"day","carry":1}]}`, func(n *node) {
			n.add("A:" + most)
			n.refuses("A", `"score":1,`+n.ago(2*day), fault.Invalid, "carry")
			n.shows("", "d", "previous")
		}},
		"what is left when a bucket expires": {`{"windows":[{"name":"s","last":"3m"}]}`, func(n *node) {
			n.add("A:-9", n.ago(2*time.Minute))
			n.add("A:"+most, n.ago(time.Minute))
			n.refuses("A", `"score":1`, fault.Invalid, most)
		}},
		"what a sum could come to": {`{"windows":[{"name":"d","every":"day"},{"name":"w","sum":"d","weights":[1,-2]}]}`, func(n *node) {
			n.add("A:3002399751580330")
			n.refuses("A", `"score":1`, fault.Invalid, "window w")
		}},
	}
	for kind, rule := range map[string]string{
		"all time": "", "fixed": `,"every":"day"`, "carried": `,"every":"day","carry":0.5`,
		"sliding": `,"last":"1h"`, "decaying": `,"decay":0.9,"per":"1d"`,
	} {
		all[kind] = scenario{`{"windows":[{"name":"w"` + rule + `}]}`, func(n *node) {
			n.add("A:" + most + " B:-" + most)
			n.NoError(n.put(`{"windows":[{"name":"new"},{"name":"w"` + rule + `}]}`))
			n.refuses("A", `"score":100000,"id":"x","name":"Ann"`, fault.Invalid, most)
			n.refuses("B", `"score":-100000`, fault.Invalid, most)
			n.shows("", "new")
			n.False(n.post("A", `"score":-1,"id":"x"`).Duplicate, "a refused score does not use up its id")
			n.Empty(n.page(view{}).Entries[0].Name)
		}}
	}
	all.run(t)
}
