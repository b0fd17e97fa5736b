package rank_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const keepsThreeDays = `{"windows":[{"name":"daily","every":"day","keep":3}]}`

// fillSegments puts player A in 256 segments whose names have a prefix.
func (n *node) fillSegments(prefix string) {
	n.t.Helper()
	for i := range 32 {
		score := &rank.Score{Player: "A", Score: "1"}
		for j := range 8 {
			score.Segments = append(score.Segments, input.ID(fmt.Sprint(prefix, 8*i+j)))
		}
		_, err := n.submit(score)
		n.NoError(err)
	}
}

// newSweptBoard makes a board on an idle node that has had its first sweep, before which it would drop nothing.
func newSweptBoard(t *testing.T, s store.Store, settings string) *node {
	t.Helper()
	n := idleNode(t, func() store.Store { return s }, ranktest.NewClock(t, noon), "cup")
	n.NoError(n.RunDueTasks(t.Context()))
	n.NoError(n.put(settings))
	return n
}

// pass lets time go by, and does the tasks.
func (n *node) pass(d time.Duration) {
	n.t.Helper()
	n.clock.Advance(d)
	n.NoError(n.settle())
}

// storedSegments returns those of player A that hiding and erasing would visit.
func (n *node) storedSegments() []string {
	n.t.Helper()
	record, err := n.Standings().Cell(ctx, n.board(), board.States, "A")
	n.NoError(err)
	return board.ParseState(record).Segments
}

// isIn checks each reply that has player A's segments.
func (n *node) isIn(want ...string) {
	n.t.Helper()
	for _, around := range []int{-1, 1} {
		standing, err := n.standing(table(), "A", around)
		n.NoError(err)
		n.ElementsMatch(want, standing.Segments)
	}
	patched, err := n.patch("A", rank.Patch{})
	n.NoError(err)
	n.ElementsMatch(want, patched.Segments)
}

// undate deletes player A's segment dates, which release 0.1.0 did not store.
func (n *node) undate() {
	n.t.Helper()
	n.NoError(n.Shard(n.board(), 0).Update(ctx, func(tx *batch.Tx) error {
		tx.Put(board.SegmentDates, "A", "")
		return nil
	}))
}

func TestAnEmptySegmentDoesNotCountTowardTheLimit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		windows string
		days    int // until nothing is left
	}{
		"keep":    {`{"name":"w","every":"day","keep":3}`, 3},
		"sliding": {`{"name":"w","last":"2d","step":"1d"}`, 2},
		"carried": {`{"name":"w","every":"day","keep":2,"carry":0.1}`, 3},
		"summed":  {`{"name":"w","every":"day","keep":3},{"name":"s","sum":"w","periods":2}`, 3},
		"longest": {`{"name":"w","every":"day","keep":1},{"name":"s","last":"4d","step":"1d"}`, 4},
	} {
		for _, dated := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", dated ", dated), func(t *testing.T) {
				t.Parallel()
				n := newSweptBoard(t, memstore.New(), `{"windows":[`+c.windows+`]}`)
				if n.fillSegments("old"); !dated {
					n.undate()
				}
				n.pass(time.Duration(c.days-1) * day)
				n.refuses("A", `"score":1,"segments":["more"]`, fault.Invalid, "256")
				n.pass(day)
				n.fillSegments("new")
				n.refuses("A", `"score":1,"segments":["more"]`, fault.Invalid, "256")
			})
		}
	}
}

func TestEachStoreFreesSegmentsThatKeepHasDropped(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newSweptBoard(t, site(), keepsThreeDays)
		n.fillSegments("old")
		n.pass(3 * day)
		n.add("A:1", `"segments":["new"]`)
		n.isIn("new")
	})
}

func TestSegmentsOverTime(t *testing.T) {
	t.Parallel()
	for name, scenario := range (scenarios{
		"replies leave out a segment once its last score has expired": {`{"ties":"dense",` + keepsThreeDays[1:], func(n *node) {
			n.add("A:1", `"segments":["once","twice"]`)
			n.add("A:1", `"segments":["late"]`, n.ago(day))
			n.add("A:1", `"segments":["too late"]`, n.ago(3*day))
			n.isIn("late", "once", "twice")
			n.pass(2 * day)
			n.add("A:1", `"segments":["twice"]`)
			n.add("A:1", `"segments":["twice"]`, n.ago(2*day))
			n.isIn("once", "twice")
			n.pass(day)
			n.add("A:1")
			n.isIn("twice")
		}},
		"a window that keeps everything keeps its segments": {`{"windows":[{"name":"d","every":"day","keep":1},{"name":"all"}]}`, func(n *node) {
			n.add("A:1", `"segments":["old"]`)
			n.pass(9 * day)
			n.add("A:1", `"segments":["new"]`)
			n.isIn("new", "old")
		}},
		"a carry keeps its segment": {`{"windows":[{"name":"d","every":"day","keep":1,"carry":1}]}`, func(n *node) {
			n.add("A:7", `"segments":["old"]`)
			for range 3 {
				n.clock.Advance(5 * day) // no task has carried the row yet
				n.add("A:1", `"segments":["new"]`)
				n.NoError(n.settle())
			}
			n.isIn("new", "old")
			n.shows("1.A:7", "d", "", "old")
		}},
		"a period that comes back before it is dropped is still hidden": {keepsThreeDays, func(n *node) {
			n.add("A:1 B:1", `"segments":["old"]`)
			n.clock.Advance(5 * day)
			n.add("A:1", `"segments":["new"]`)
			n.NoError(n.put(strings.Replace(keepsThreeDays, "3", "9", 1)))
			n.NoError(n.hide("A", true))
			n.shows("1.B:1", "daily", "2026-03-10", "old")
		}},
		"scores that came under other settings keep their segment": {keepsThreeDays, func(n *node) {
			n.add("A:1", `"segments":["old"]`)
			n.NoError(n.put(`{"windows":[{"name":"daily","every":"day","keep":3},{"name":"all"}]}`))
			n.pass(9 * day)
			n.add("A:1", `"segments":["old"]`)
			n.NoError(n.DeleteWindow(ctx, n.name, "all"))
			n.add("A:1", `"segments":["new"]`)
			n.isIn("new", "old")
		}},
		"a late score that counts while expiry is held keeps its segment": {`{"windows":[{"name":"l","last":"2d","step":"1d"}]}`, func(n *node) {
			jumpy, set := n.settable(n.site(), 0)
			set(5 * day)
			jumpy.add("A:1", `"segments":["late"]`, n.ago(0))
			n.Equal([]string{"late"}, n.storedSegments())
		}},
		"another node scores in a segment just as it is left": {keepsThreeDays, func(n *node) {
			n.add("A:1", `"segments":["old"]`)
			n.pass(9 * day)
			slow := &ranktest.SlowStore{Store: n.store}
			slow.AtCommit(1, func() { n.add("A:1", `"segments":["old"]`, n.ago(day)) })
			n.peerOn(slow, day).add("A:1", `"segments":["new"]`)
			n.Equal([]string{"new", "old"}, n.storedSegments())
		}},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario.play(newSweptBoard(t, memstore.New(), scenario.settings))
		})
	}
}

func TestTheCostOfAScoreDoesNotGrowWithItsPlayersSegments(t *testing.T) {
	t.Parallel()
	n := newSweptBoard(t, memstore.New(), `{"windows":[{"name":"daily","every":"day","keep":50}]}`)
	var expiring int64
	for i := range 70 {
		score := &rank.Score{Player: "A", Score: "1", Segments: []input.ID{input.ID(fmt.Sprint("day", i))}}
		if _, queries := n.cost(day, score); i >= 50 {
			expiring = max(expiring, queries)
		}
		reads, queries := n.cost(day, score)
		n.EqualValues([]int64{1, 6}, []int64{reads, queries}, "the state, the dates, two rows, the window's task and its epoch")
		n.pass(day)
	}
	n.Len(n.storedSegments(), 50)
	n.Less(expiring, int64(20), "leaving a segment must not look at every kept period")
}

// segmentsWithCells returns the segments in whose tables player A has any cell.
func (n *node) segmentsWithCells() (segments []string) {
	n.t.Helper()
	b := n.board()
	for _, w := range b.Windows {
		for _, prefix := range w.SlotPrefixes() {
			for _, name := range n.tables(b, prefix) {
				slot := w.SlotOf(name)
				var queries []store.Query
				for _, table := range []store.Table{slot.Rows(false), slot.Rows(true), slot.Parts()} {
					queries = append(queries, store.Query{Op: store.Get, Table: table, ID: "A"})
				}
				answers, _, err := n.Shard(b, 0).ReadOrStale(ctx, queries...)
				if n.NoError(err); slot.Segment != "" && slices.ContainsFunc(answers, func(a store.Answer) bool { return a.Value != "" }) {
					segments = append(segments, slot.Segment)
				}
			}
		}
	}
	return segments
}

func TestNoSegmentIsLeftWhileThePlayerHasACellInIt(t *testing.T) {
	t.Parallel()
	windows := []string{
		`{"name":"d","every":"day","keep":3},{"name":"s","sum":"d","periods":2}`,
		`{"name":"c","every":"day","keep":2,"carry":0.1}`,
		`{"name":"l","last":"3d","step":"1d"},{"name":"d","every":"day","keep":1}`,
	}
	for seed := range uint64(9) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			n := newSweptBoard(t, memstore.New(), `{"windows":[`+windows[seed%3]+`]}`)
			rng := rand.New(rand.NewPCG(seed, 0))
			for range 120 {
				switch rng.IntN(12) {
				case 0, 1, 2:
					n.clock.Advance(time.Duration(rng.IntN(60)) * time.Hour)
				case 3, 4:
					n.pass(0)
				case 5:
					n.NoError(n.hide("A", rng.IntN(2) == 0))
				case 6:
					n.undate()
				default:
					n.add(fmt.Sprint("A:", rng.IntN(500)), fmt.Sprintf(`"segments":[%d]`, rng.IntN(12)), n.ago(time.Duration(rng.IntN(5))*day))
					n.Subset(n.storedSegments(), n.segmentsWithCells())
				}
			}
			n.pass(30 * day)
			n.add("A:1", `"segments":["last"]`)
			n.Equal([]string{"last"}, n.storedSegments())
		})
	}
}
