package activity_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/activity"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	start = "2026-03-01T17:00:00Z" // New York's clocks change a week later
	daily = `{"shards":%d,"timezone":"America/New_York","windows":[{"name":"daily","every":"day"%s}]}`
)

// startStrict starts a node that fails the test if it logs a warning. A wrong index is
// rebuilt with a warning, so the answers alone would not show the fault.
func startStrict(t *testing.T, site ranktest.Site, clock *ranktest.Clock) *webtest.Node {
	return webtest.Start(t, site(), webtest.At(clock), func(o *webtest.Options) { o.Log = slog.New(slog.NewTextHandler(failOnWrite{t}, nil)) })
}

type failOnWrite struct{ t *testing.T }

func (f failOnWrite) Write(line []byte) (int, error) {
	f.t.Errorf("the node logged %s", line)
	return len(line), nil
}

func date(day int) time.Time { return time.Date(2026, 3, 1+day, 17, 0, 0, 0, time.UTC) }

func path(from, to int) string {
	return fmt.Sprintf("game/activity?from=%s&to=%s", date(from).Format(time.DateOnly), date(to).Format(time.DateOnly))
}

func score(player string, points, day int) map[string]any {
	return map[string]any{"player": player, "score": points, "at": date(day)}
}

func post(n *webtest.Node, scores ...map[string]any) {
	n.OK("POST", "game/scores/batch?rank=false", map[string]any{"scores": scores})
}

func get(n *webtest.Node, path string) (report activity.Report) {
	n.OK("GET", path, nil).Into(&report)
	return report
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(webtest.Patience); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the condition was never met")
	}
}

func settled(t *testing.T, n *webtest.Node, path string) (report activity.Report) {
	t.Helper()
	eventually(t, func() bool {
		report = get(n, path)
		return !report.Settling
	})
	return report
}

// A model has the days on which each player scored.
type model struct {
	days   map[string]map[int]bool
	hidden map[string]bool
}

func newModel() model { return model{map[string]map[int]bool{}, map[string]bool{}} }

func (m model) score(player string, points, day int) map[string]any {
	if m.days[player] == nil {
		m.days[player] = map[int]bool{}
	}
	m.days[player][day] = true
	return score(player, points, day)
}

func (m model) report(from, to int) activity.Report {
	r := activity.Report{InAll: new(0), InAny: new(0)}
	for day := from; day <= to; day++ {
		r.Periods = append(r.Periods, activity.Period{Period: date(day).Format(time.DateOnly)})
	}
	for player, days := range m.days {
		active := 0
		for i := range r.Periods {
			if days[from+i] && !m.hidden[player] {
				r.Periods[i].Players++
				active++
			}
		}
		*r.InAll, *r.InAny = *r.InAll+active/len(r.Periods), *r.InAny+min(active, 1)
	}
	return r
}

func TestActivityAgreesWithAModelThroughLateScoresHidingAndErasing(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock, random, m := ranktest.NewClock(t, start), rand.New(rand.NewPCG(5, 6)), newModel()
		nodes := []*webtest.Node{startStrict(t, site, clock), startStrict(t, site, clock)}
		nodes[0].OK("PUT", "game", fmt.Sprintf(daily, 2, ""))
		for today, step := 0, 0; step < 500; step++ {
			n, player := nodes[random.IntN(2)], fmt.Sprint("p", random.IntN(10))
			switch roll := random.IntN(100); {
			case roll < 3:
				clock.Advance(24 * time.Hour)
				today++
			case roll < 6 && m.days[player] != nil:
				n.OK("DELETE", "game/players/"+player, nil)
				delete(m.days, player)
				delete(m.hidden, player)
			case roll < 12:
				m.hidden[player] = random.IntN(3) == 0
				n.OK("PATCH", "game/players/"+player, map[string]bool{"hidden": m.hidden[player]})
			case roll < 70:
				post(n, m.score(player, random.IntN(3), today), m.score(player, 1, today-random.IntN(8)))
			default:
				to := today + 1 - random.IntN(6)
				from := to - random.IntN(6)
				require.Equal(t, m.report(from, to), get(n, path(from, to)), "step %d", step)
			}
		}
	})
}

// postManyScores has 2,500 players score on most of three days.
func postManyScores(n *webtest.Node, m model) {
	random := rand.New(rand.NewPCG(1, 2))
	for first := 0; first < 2500; first += 250 {
		var scores []map[string]any
		for i := range 750 {
			if random.IntN(5) > 0 {
				scores = append(scores, m.score(fmt.Sprint("p", first+i/3), random.IntN(50), -(i%3)))
			}
		}
		post(n, scores...)
	}
}

// inspect reads the position of the board's one shard, and how many timelines its index has.
func inspect(t *testing.T, n *webtest.Node) (store.Position, int) {
	t.Helper()
	b, err := n.Parts.Host.LoadBoard(ctx, "game")
	require.NoError(t, err)
	answers, head, err := n.Parts.Host.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Size, Table: store.Table{Name: b.Windows[0].Prefix() + "n"}})
	require.NoError(t, err)
	return head.Position, answers[0].Count
}

func timelines(t *testing.T, n *webtest.Node) int {
	t.Helper()
	_, count := inspect(t, n)
	return count
}

func TestALargeRangeSettlesOnceInTheBackgroundOnAnyNode(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock, m := ranktest.NewClock(t, start), newModel()
		first, second := startStrict(t, site, clock), startStrict(t, site, clock)
		first.OK("PUT", "game", fmt.Sprintf(daily, 1, ""))
		postManyScores(first, m)
		require.Equal(t, activity.Report{Periods: m.report(-2, 0).Periods, Settling: true}, get(first, path(-2, 0)))
		eventually(t, func() bool { return timelines(t, second) > 0 })
		first.Stop()
		require.Equal(t, m.report(-2, 0), settled(t, second, path(-2, 0)))

		before, _ := inspect(t, second)
		for _, r := range [][2]int{{-2, 0}, {-1, 0}, {-2, -1}, {-9, 3}} {
			require.Equal(t, m.report(r[0], r[1]), get(second, path(r[0], r[1])))
		}
		after, _ := inspect(t, second)
		require.Equal(t, before, after, "no range of these periods needs more work")
	})
}

func TestRowsThatJumpPastTheScanAreCounted(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock, m := ranktest.NewClock(t, start), newModel()
		a, b := startStrict(t, site, clock), startStrict(t, site, clock)
		a.OK("PUT", "game", fmt.Sprintf(daily, 1, ""))
		postManyScores(a, m)
		require.True(t, get(a, path(-2, 0)).Settling)
		var writers sync.WaitGroup
		for day := -2; day <= 0; day++ {
			var scores []map[string]any
			for i := range 400 {
				scores = append(scores, m.score(fmt.Sprint("p", 7*i), 1000, day))
			}
			writers.Go(func() {
				assert.Equal(t, 200, b.Call("POST", "game/scores/batch?rank=false", map[string]any{"scores": scores}).Status)
			})
		}
		writers.Wait()
		require.Equal(t, m.report(-2, 0), settled(t, b, path(-2, 0)))
	})
}

func TestTheIndexDropsPeriodsAndPlayersThatAreGone(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock, m := ranktest.NewClock(t, start), newModel()
		n := webtest.Start(t, site(), webtest.At(clock))
		n.OK("PUT", "game", fmt.Sprintf(daily, 1, `,"keep":3`))
		post(n, score("ann", 1, 0), score("bo", 1, 0))
		require.Len(t, get(n, "game/activity").Periods, 3)
		dropOld := func() {
			require.NoError(t, n.Parts.Engine.RunDueTasks(t.Context()))
		}

		clock.Advance(3 * 24 * time.Hour)
		dropOld()
		n.Call("GET", path(0, 3), nil).Refused(404, rank.CodeNoPeriod)
		n.Call("DELETE", "game/players/ann", nil).Refused(404, rank.CodeNoPlayer)
		advanceUntil(t, clock, func() bool { return timelines(t, n) == 1 })

		n.OK("PUT", "game", fmt.Sprintf(daily, 1, `,"keep":4`))
		post(n, m.score("cy", 1, 3))
		settled(t, n, path(3, 3))
		require.Equal(t, m.report(0, 3), settled(t, n, path(0, 3)), "a period that was dropped is empty")

		clock.Advance(9 * 24 * time.Hour)
		dropOld()
		post(n, m.score("di", 1, 12))
		require.Equal(t, m.report(11, 12), settled(t, n, path(11, 12)))
		require.Equal(t, 1, timelines(t, n))
	})
}

func TestRangesHaveDefaultsAndLimits(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New(), webtest.At(ranktest.NewClock(t, start)))
	n.OK("PUT", "game", `{"windows":[{"name":"daily","every":"day"},{"name":"monthly","every":"month"},{"name":"all"},{"name":"carried","every":"day","carry":0.5}]}`)
	post(n, score("ann", 1, 0), score("ann", 1, -5), score("bo", 0, -9))
	require.Len(t, get(n, "game/activity").Periods, 30)
	require.Len(t, get(n, path(-365, 0)).Periods, 366)
	require.JSONEq(t, `{"periods":[{"period":"2026-02","players":2},{"period":"2026-03","players":1}],"in_all":1,"in_any":2}`,
		n.OK("GET", "game/activity?window=monthly&from=previous", nil).Body)
	for _, bad := range []string{path(-366, 0), path(0, -1), "game/activity?from=soon", "game/activity?window=all", "game/activity?window=carried"} {
		n.Call("GET", bad, nil).Refused(400, rank.CodeInvalid)
	}
}
