package rank_test

import (
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/ranktest"
)

const finalAtMidnight = `{"windows":[{"name":"daily","every":"day","grace":"0s"}]}`

// straddle posts a score just before a time, and has it held up at each of its calls in turn
// while another node reads a view just after. It passes on what the reader saw, and the score's error.
func straddle(t *testing.T, settings, fields string, v view, check func(n *node, seen *rank.Page, err error)) {
	t.Helper()
	t.Parallel()
	for call := 1; ; call++ {
		reader := newBoard(t, inMemory(), settings)
		reader.goTo("2026-03-10T23:59:59.999Z")
		reader.add("ann:5")
		writer := reader.peer()
		writer.board()

		var seen *rank.Page
		post := func() error { _, err := writer.try("bob", `"score":9`+fields); return err }
		reached, err := writer.store.interrupt(post, call, delayed, func() {
			reader.clock.Advance(2 * time.Millisecond)
			seen = reader.page(v)
		})
		if !reached {
			reader.Greater(call, 2, "the score was held up at its read and at its commit")
			return
		}
		check(reader, seen, err)
	}
}

var yesterday = view{Table: rank.Table{Period: "previous"}}

func TestAScoreThatWaitedPastMidnightCountsInTheNextDay(t *testing.T) {
	straddle(t, finalAtMidnight, "", yesterday, func(n *node, seen *rank.Page, err error) {
		n.NoError(err)
		n.True(seen.Final)
		n.Equal("1.ann:5", formatEntries(seen.Entries))
		n.views("1.ann:5", yesterday)
		n.shows("1.bob:9")
	})
}

func TestADatedScoreThatWaitedPastMidnightIsRefused(t *testing.T) {
	straddle(t, finalAtMidnight, `,"at":"2026-03-10T23:00:00Z"`, yesterday, func(n *node, seen *rank.Page, err error) {
		n.fails(err, fault.Closed, "final")
		n.True(seen.Final)
		n.views("1.ann:5", yesterday)
		n.shows("")
	})
}

func TestAScoreThatWaitedPastTheCloseIsRefused(t *testing.T) {
	straddle(t, `{"closes_at":"2026-03-11T00:00:00Z"}`, "", view{}, func(n *node, seen *rank.Page, err error) {
		n.fails(err, fault.Closed, "closes_at")
		n.Equal("1.ann:5", formatEntries(seen.Entries))
		n.shows("1.ann:5")
	})
}

func TestSeals(t *testing.T) {
	const lateScore = `"score":9,"at":"2026-03-10T13:00:00Z"`
	staysFinal := func(grace string, read bool) scenario {
		return scenario{finalAtMidnight, func(n *node) {
			if read {
				n.add("ann:5")
			}
			n.clock.Advance(day)
			n.Equal(read, read && n.page(yesterday).Final)
			for _, settings := range []string{`{"windows":[{"name":"daily","every":"day"` + grace + `}]}`, `{"title":"Later"}`} {
				n.NoError(n.put(settings))
				n.peer().refuses("bob", lateScore, fault.Closed, "final")
				n.True(n.page(yesterday).Final)
			}
			n.clock.Advance(day)
			n.post("bob", `"score":1,`+n.ago(day))
			n.False(n.page(yesterday).Final, "the new grace holds for later periods")
		}}
	}
	scenarios{
		"raising grace reopens nothing":                staysFinal(`,"grace":"30d"`, true),
		"removing grace reopens nothing":               staysFinal("", true),
		"nor a period that nobody scored in, nor read": staysFinal(`,"grace":"30d"`, false),
		"a board that is opened again takes scores again": {`{"closes_at":"2026-03-11T00:00:00Z"}`, func(n *node) {
			n.clock.Advance(day)
			n.shows("")
			n.post("ann", lateScore)
			n.NoError(n.put(`{"closes_at":"2026-04-01T00:00:00Z"}`))
			n.add("bob:1")
			n.shows("1.ann:9 2.bob:1")
		}},
	}.run(t)
}

func TestAPeriodIsSealedWithNoReader(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, `{"windows":[{"name":"daily","every":"day","grace":"2d"}]}`)
		n.add("ann:5")
		n.clock.Advance(day)
		n.add("bob:5")
		for _, period := range []string{"2026-03-10", "2026-03-11"} {
			n.clock.Advance(day)
			if period == "2026-03-10" {
				n.clock.Advance(day / 2)
			}
			n.NoError(n.RunDueTasks(ctx))
			page, err := n.read(view{Table: rank.Table{Period: period}}) // an idle node cannot hurry
			n.NoError(err)
			n.True(page.Final, period)
		}
	})
}

func TestNoPeriodIsSealedJustAfterAJumpOfTheClock(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), finalAtMidnight)
	jumpy, set := n.settable(n.site(), 0)
	jumpy.add("ann:5")
	set(3 * day)
	jumpy.works()
	set(0)
	jumpy.add("bob:1")
	jumpy.shows("1.ann:5 2.bob:1")
}

func TestANodeThatStartsAYearAheadSealsNothing(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), finalAtMidnight)
	n.add("ann:5")
	n.works()
	fast, _ := n.settable(n.site(), 365*day)
	fast.works()
	n.add("bob:1")
	n.shows("1.ann:5 2.bob:1")
}

func TestAPeriodIsFinalOnlyOnceEveryShardIsSealed(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, `{"shards":4,"windows":[{"name":"daily","every":"day","grace":"1h"}]}`)
		n.add("ann:5")
		n.goTo("2026-03-11T00:59:59Z")
		n.False(n.page(yesterday).Final)
		n.goTo("2026-03-11T01:00:00Z")

		n.NoError(n.RunDueTasks(ctx)) // only ann's shard has one, and an idle node cannot hurry the others
		page, err := n.read(yesterday)
		n.NoError(err)
		n.Equal([]bool{false, true}, []bool{page.Final, page.Settling})

		ranktest.Background(t, n.Run)
		n.True(n.page(yesterday).Final)
		periods, err := n.Periods(ctx, n.name, "", "", 0)
		n.NoError(err)
		n.Equal([]bool{false, true}, []bool{periods.Periods[0].Final, periods.Periods[1].Final})
	})
}
