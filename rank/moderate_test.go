package rank_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

func TestModeration(t *testing.T) {
	scenarios{
		"a hidden player holds no rank, and loses nothing": {`{"shards":3,` + everyWindow + `}`, func(n *node) {
			n.add("A:40 B:20", `"segments":["kr"]`, n.ago(day))
			n.NoError(n.hide("A", true))
			n.Equal(rank.Result{Player: "A", Score: "42"}, n.post("A", `"score":2`))
			n.shows("1.B:20", "daily", "previous", "kr")
			_, err := n.standing(table(), "A", 0)
			n.fails(err, fault.NoPlayer, "A")
			n.clock.Advance(day)
			n.shows("1.B:5", "carried")
			n.NoError(n.hide("A", false))
			n.shows("1.A:11 2.B:5", "carried")
			n.shows("1.A:40 2.B:20", "sum", "", "kr")
		}},
		"a player can be hidden before they score": {`{}`, func(n *node) {
			n.NoError(n.hide("A", true))
			n.Nil(n.post("A", `"score":1`).Rank)
			n.shows("")
		}},
		"hidden players are listed, until they are shown or erased": {`{"shards":3}`, func(n *node) {
			n.add("A:1 B:1 C:1 D:1 E:1", `"name":"Rude"`)
			for _, player := range []string{"F", "E", "D", "C", "A"} {
				n.NoError(n.hide(player, true))
			}
			n.NoError(n.hide("C", false))
			n.NoError(n.erase("E", ""))
			rude := board.Profile{Name: "Rude"}
			for after, want := range map[string]rank.HiddenPlayers{
				"":  {Total: 3, Players: []rank.HiddenPlayer{{Player: "A", Profile: rude}, {Player: "D", Profile: rude}}, Next: "D"},
				"D": {Total: 3, Players: []rank.HiddenPlayer{{Player: "F"}}},
			} {
				list, err := n.Hidden(ctx, n.board().Name, after, 2)
				n.NoError(err)
				n.Equal(want, *list)
			}
		}},
		"erasing reaches as many tables as the longest quiz has": {`{}`, func(n *node) {
			n.NoError(n.Do(ctx, n.board(), &rank.PlayerOp{Player: "A", Run: func(p *ledger.PlayerTx) error {
				for i := range 2100 {
					p.Put(board.PerPlayer(store.Table{Name: fmt.Sprint(i)}), "A", "text")
				}
				return nil
			}}))
			n.NoError(n.erase("A", ""))
			n.Empty(n.tables(n.board(), ""))
		}},
		"erasing closes the ranks, and leaves no trace": {`{"history":5,` + everyWindow + `}`, func(n *node) {
			n.add("A:3000000000 B:2 C:1", `"segments":["kr"]`, `"name":"Ann"`, n.ago(20*day))
			n.add("A:1", n.ago(day))
			n.NoError(n.Do(ctx, n.board(), &rank.PlayerOp{Player: "A", Run: func(p *ledger.PlayerTx) error {
				p.Put(board.PerPlayer(store.Table{Name: "feature", Kind: store.Keyed, KeyLen: 3}), "A", "key")
				return p.LimitRate()
			}}))
			n.NoError(n.settle())
			n.NoError(n.erase("A", ""))
			n.Empty(n.traces("A"))
			n.shows("1.B:2 2.C:1")
			n.fails(n.erase("A", ""), fault.NoPlayer, "A")
			n.Empty(n.traces("A"))
		}},
		"leaving a segment leaves the rest": {`{}`, func(n *node) {
			n.add("A:3", `"segments":["kr","red"]`)
			n.NoError(n.erase("A", "kr"))
			n.fails(n.erase("A", "kr"), fault.NoPlayer, "A")
			n.shows("", "", "", "kr")
			standing, err := n.standing(table("", "", "red"), "A", -1)
			n.NoError(err)
			n.Equal([]string{"red"}, standing.Segments)
		}},
		"a segment's carry can outlive the whole board's": {`{"windows":[{"name":"d","every":"day","carry":1}]}`, func(n *node) {
			n.add("A:5", `"segments":["kr"]`, n.ago(40*day))
			n.add("A:-5", n.ago(40*day))
			n.shows("1.A:5", "d", "previous", "kr")
			n.NoError(n.hide("A", true))
			n.Empty(n.tables(n.board(), n.board().Windows[0].RowPrefixes()[1]), "with no help from a task")
		}},
		"a correction changes one table, and what rests on it": {`{` + everyWindow + `}`, func(n *node) {
			n.add("A:100", `"segments":["kr"]`, n.ago(day))
			n.NoError(n.settle())
			n.NoError(n.correct(table("daily", "previous"), "A", rank.Correction{Score: "10"}))
			n.NoError(n.correct(table("carried", "previous"), "A", rank.Correction{Score: "20"}))
			n.shows("1.A:10", "sum")
			n.shows("1.A:10", "carried")
			n.shows("1.A:100", "sum", "", "kr")
			n.shows("1.A:100", "all")
			n.fails(n.correct(table("daily"), "A", rank.Correction{Score: "1"}), fault.NoPlayer, "A")
			n.fails(n.correct(table(), "A", rank.Correction{}), fault.Invalid, "score")
			n.fails(n.correct(table("sum"), "A", rank.Correction{Score: "1"}), fault.Invalid, `correct its source, window "daily"`)
		}},
		"history has the last scores and corrections": {`{"tiebreak":"asc","events":{"win":3}}`, func(n *node) {
			_, err := n.History(ctx, n.board().Name, "A")
			n.fails(err, fault.Invalid, "history")
			n.NoError(n.put(`{"history":2}`))
			n.add("A:1")
			for range 2 {
				n.post("A", `"event":"win","id":"x","tiebreak":4,"segments":["kr"],`+n.ago(time.Hour))
			}
			n.NoError(n.correct(table(), "A", rank.Correction{Score: "9", Tiebreak: "7"}))
			n.shows("1.A:9/7")
			history, err := n.History(ctx, n.board().Name, "A")
			n.NoError(err)
			n.Len(history, 2)
			n.JSONEq(`{"received":"`+noon+`","at":"`+noon+`","score":9,"tiebreak":7,"corrects":{"window":"all"}}`, string(history[0]))
			n.JSONEq(`{"received":"`+noon+`","at":"2026-03-10T11:00:00Z","score":3,"tiebreak":4,"event":"win","id":"x","segments":["kr"]}`, string(history[1]))
		}},
	}.run(t)
}

// atEveryCall runs a scenario repeatedly, in memory and on a fake clock. In each run, interrupt
// pauses a node's work at a later call to the store, until there are no more calls.
func atEveryCall(t *testing.T, settings string, play func(*node, interruption)) {
	t.Helper()
	t.Parallel()
	for call, reached := 1, true; reached && !t.Failed(); call++ {
		t.Run(fmt.Sprint("call ", call), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := newIdleBoard(t, inMemory(), settings)
				play(n, func(work func() error, outcome callOutcome, meanwhile func()) (err error) {
					if reached, err = n.store.interrupt(work, call, outcome, meanwhile); !reached {
						meanwhile()
					}
					return err
				})
			})
		})
	}
}

// An interruption is flakyStore.interrupt at a call that is already chosen.
type interruption = func(work func() error, outcome callOutcome, meanwhile func()) error

func TestLeavingASegmentDoesNotCutAHideShort(t *testing.T) {
	atEveryCall(t, `{`+everyWindow+`}`, func(n *node, interrupt interruption) {
		n.add("A:8", `"segments":["kr","red"]`, n.ago(day))
		n.NoError(interrupt(func() error { return n.hide("A", true) }, delayed, func() { n.NoError(n.peer().erase("A", "kr")) }))
		n.shows("", "all")
		n.shows("", "daily", "previous", "red")
		n.NoError(n.hide("A", false))
		n.shows("1.A:8", "daily", "previous", "red")
	})
}

func TestAScoreFromASlowClockIsErasedWholeOrNotAtAll(t *testing.T) {
	atEveryCall(t, `{`+everyWindow+`}`, func(n *node, interrupt interruption) {
		slow := idleNode(n.t, n.site, ranktest.NewClock(n.t, noon), n.name)
		slow.add("A:8")
		n.clock.Advance(day)
		n.NoError(interrupt(func() error { return n.erase("A", "") }, delayed, func() { slow.add("A:1") }))
		n.shows(formatEntries(n.page(view{}).Entries), "daily", "previous")
	})
}

func TestAHiddenPlayerIsErasedUnderALongCarry(t *testing.T) {
	atEveryCall(t, `{"windows":[{"name":"d","every":"day","carry":1}]}`, func(n *node, interrupt interruption) {
		n.NoError(n.hide("A", true))
		n.add("A:8", n.ago(90*day))
		other := n.peer()
		n.NoError(interrupt(func() error { return n.erase("A", "") }, delayed, func() { n.NoError(other.settle()) }))
		n.NoError(other.settle())
		n.Equal([]string{n.board().Windows[0].Progress().Name}, n.tables(n.board(), ""))
	})
}

func TestAnEraseLeavesNothingOfALongCarryForATaskToRemove(t *testing.T) {
	for name, task := range map[string]func(*node){"alone": func(*node) {}, "beside a task": func(n *node) { n.NoError(n.peer().settle()) }} {
		t.Run(name, func(t *testing.T) {
			atEveryCall(t, `{"windows":[{"name":"d","every":"day","carry":1}]}`, func(n *node, interrupt interruption) {
				n.add("A:8", `"segments":["kr"]`, n.ago(60*day))
				n.NoError(interrupt(func() error { return n.erase("A", "") }, delayed, func() { task(n) }))
				n.Equal([]string{n.board().Windows[0].Progress().Name}, n.tables(n.board(), ""))
			})
		})
	}
}

func TestWhatIsWrittenDuringAnEraseGoesOrStaysWithItsScore(t *testing.T) {
	atEveryCall(t, `{"history":5,"submit":"scores",`+everyWindow+`}`, func(n *node, interrupt interruption) {
		n.add("A:8", n.ago(day))
		n.NoError(interrupt(func() error { return n.erase("A", "") }, delayed, func() {
			_, err := n.peer().submit(&rank.Score{Player: "A", Score: "1", Own: true})
			n.NoError(err)
		}))
		if n.page(view{}).Total == 0 {
			n.Empty(n.tables(n.board(), board.PerPlayerPrefix))
			return
		}
		history, err := n.History(ctx, n.board().Name, "A")
		n.NoError(err)
		n.Len(history, 1)
	})
}

func TestAScoreQueuedJustAheadOfAnEraseLeavesNoTableBehind(t *testing.T) {
	atEveryCall(t, `{"history":5}`, func(n *node, interrupt interruption) {
		b := n.board()
		var queued sync.WaitGroup
		err := interrupt(func() error { return n.Erase(ctx, b.Name, "A", "") }, delayed, func() {
			for _, write := range []func() error{
				func() error { // holds the shard until all else has queued
					return n.Shard(b, 0).Write(ctx, &batch.Op{Cells: batch.MaxCells, Run: func(*batch.Tx) error {
						time.Sleep(time.Millisecond)
						return nil
					}})
				},
				func() error {
					return n.Do(ctx, b, &rank.PlayerOp{Player: "A", Run: func(p *ledger.PlayerTx) error { return p.Add(&ledger.Points{}) }})
				},
			} {
				queued.Go(func() { assert.NoError(n.t, write()) })
				synctest.Wait()
			}
		})
		if queued.Wait(); !fault.Is(err, fault.NoPlayer) { // or the score came after
			n.NoError(err)
			n.Empty(n.tables(b, ""))
		}
	})
}

func TestAPlayerInManySegmentsIsHiddenAndErasedInSmallCommits(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{"windows":[{"name":"all"},{"name":"d","every":"day"},{"name":"w","sum":"d","periods":30}]}`)
	for i := range 64 {
		n.add("A:1", fmt.Sprintf(`"segments":["a%d","b%[1]d"]`, i), n.ago(day))
	}
	n.NoError(n.settle())
	n.store.largest.Store(0)
	for _, hidden := range []bool{true, false} {
		n.NoError(n.hide("A", hidden))
		for _, segment := range []string{"a0", "b63", "b9"} {
			n.shows(map[bool]string{false: "1.A:1"}[hidden], "w", "", segment)
		}
	}
	n.NoError(n.erase("A", "a0"))
	n.fails(n.erase("A", "a0"), fault.NoPlayer, "A")
	n.NoError(n.erase("A", ""))
	n.Empty(n.traces("A"))
	n.LessOrEqual(n.store.largest.Load(), int64(2*batch.MaxCells))
}

func TestAScoreInASegmentThatAnEraseHasLeftGoesOrStaysWhole(t *testing.T) {
	atEveryCall(t, `{"windows":[{"name":"all"},{"name":"d","every":"day"},{"name":"w","sum":"d","periods":100}]}`, func(n *node, interrupt interruption) {
		n.add("A:8", `"segments":["a","b","c"]`)
		n.NoError(interrupt(func() error { return n.erase("A", "") }, delayed, func() { n.peer().add("A:1", `"segments":["a","c"]`) }))
		whole := formatEntries(n.page(view{}).Entries)
		n.Contains([]string{"", "1.A:1"}, whole)
		for segment, want := range map[string]string{"a": whole, "b": "", "c": whole} {
			n.shows(want, "all", "", segment)
		}
	})
}

func TestAShownPlayerIsNotPassedOverByASum(t *testing.T) {
	atEveryCall(t, `{"windows":[{"name":"w","sum":"d","periods":1},{"name":"d","every":"day","keep":2}]}`, func(n *node, interrupt interruption) {
		n.add("A:8", n.ago(day))
		n.NoError(n.settle())
		n.NoError(n.hide("A", true))
		n.clock.Advance(day)
		n.NoError(n.Settle(n.t.Context(), n.board().Windows[1]))
		n.NoError(interrupt(n.settle, delayed, func() { n.NoError(n.peer().hide("A", false)) }))
		n.shows("")
	})
}

func TestWhatASettlingWindowSays(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newIdleBoard(t, inMemory(), `{"shards":2,"windows":[{"name":"d","every":"day","carry":1}]}`)
		b, rival := n.board(), "B"
		for b.ShardOf(rival) == b.ShardOf("A") {
			rival += "B"
		}
		n.add("A:50", n.ago(20*day))
		n.True(n.post(rival, `"score":1`).Settling, "the other shard has a row to come")
		_, err := n.standing(table(), "A", 0)
		n.fails(err, fault.NoPlayer, "settling")
		n.fails(n.correct(table(), "A", rank.Correction{Score: "1"}), fault.Overloaded, "settling")
		n.NoError(n.settle())
		n.shows("1.A:50 2." + rival + ":1")
	})
}
