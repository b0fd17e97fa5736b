package rank_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

func TestSettings(t *testing.T) {
	starred := []string{
		`"order":"asc"`, `"operator":"best"`, `"decimals":2`, `"tiebreak":"asc"`, `"ties":"first"`, `"timezone":"Asia/Seoul"`, `"shards":2`,
	}
	scenarios{
		"an empty board can change in every way": {`{}`, func(n *node) {
			other := n.peer()
			other.shows("")
			for _, setting := range starred {
				n.NoError(n.put(`{` + setting + `}`))
			}
			other.add("A:1.5 A:0.25 B:3")
			n.shows("1.A:0.25/0 2.B:3/0")
		}},
		"scores fix the starred settings, hidden ones too": {`{"shards":3}`, func(n *node) {
			n.add("A:1")
			n.NoError(n.hide("A", true))
			before := n.board()
			for _, setting := range starred {
				name := strings.Split(setting, `"`)[1]
				n.fails(n.put(`{`+setting+`}`), fault.HasScores, name)
			}
			n.NoError(n.put(`{"order":"desc","shards":3}`))
			n.Equal(before.Rev, n.board().Rev, "neither a refusal nor a repeat disturbs the writers")
			n.NoError(n.erase("A", ""))
			n.NoError(n.put(`{"order":"asc","shards":1}`))
		}},
		"scores fix a window's rule, but not its spelling, keep or grace": {`{"windows":[{"name":"w","every":"60m"}]}`, func(n *node) {
			n.add("A:1")
			n.fails(n.put(`{"windows":[{"name":"w","every":"day"}]}`), fault.HasScores, `"w"`)
			n.fails(n.put(`{"windows":[{"name":"w","every":"1h","carry":0.5}]}`), fault.HasScores, `"w"`)
			n.fails(n.put(`{"windows":[{"name":"other"}]}`), fault.HasScores, "DELETE")
			n.NoError(n.put(`{"title":"Cup","windows":[{"name":"new"},{"name":"w","every":"1h","keep":3,"grace":"1m"}]}`))
			n.shows("")
			n.shows("1.A:1", "w")
		}},
		"a window made again starts empty": {`{"windows":[{"name":"a"},{"name":"b"}]}`, func(n *node) {
			n.add("A:1")
			n.NoError(n.DeleteWindow(ctx, n.name, "b"))
			n.fails(n.DeleteWindow(ctx, n.name, "b"), fault.NoWindow, `"b"`)
			n.fails(n.DeleteWindow(ctx, n.name, "a"), fault.Invalid, "windows")
			n.NoError(n.put(`{"windows":[{"name":"a"},{"name":"b"}]}`))
			n.shows("", "b")
		}},
		"a board made again starts clean, on every node": {`{"shards":3}`, func(n *node) {
			other, old := n.peer(), n.board()
			other.add("A:100", `"id":"x"`)
			n.NoError(n.DeleteBoard(ctx, n.name))
			n.Empty(n.tables(old, ""))
			n.fails(n.DeleteBoard(ctx, n.name), fault.NoBoard, n.name)
			n.NoError(n.put(`{}`))
			other.add("B:5 A:1", `"id":"x"`)
			n.shows("1.B:5 2.A:1")
		}},
		"an answered change binds every write": {`{"shards":3,"events":{"tick":0}}`, func(n *node) {
			const last = 10
			var answered atomic.Int64
			nodes := []*node{n, n.peer(), n.peer()}
			together(len(nodes), func(i int) {
				for turn := 1; answered.Load() < last && !n.t.Failed(); turn++ {
					if least := answered.Load(); i == 0 {
						assert.NoError(n.t, n.put(fmt.Sprintf(`{"events":{"tick":%d}}`, turn)))
						answered.Add(1)
					} else if row, err := nodes[i].try(fmt.Sprint(i, "-", turn), `"event":"tick"`); assert.NoError(n.t, err) {
						worth, _ := n.board().Decimals.Parse("score", row.Score, false)
						assert.GreaterOrEqual(n.t, worth, least)
					}
				}
			})
		}},
		"changes at once all take effect": {`{}`, func(n *node) {
			n.name += "-new"
			patches := []string{`{"public":true}`, `{"title":"Cup"}`, `{"shards":2}`, `{"history":4}`}
			nodes := []*node{n, n.peer(), n.peer(), n.peer()}
			together(len(patches), func(i int) { assert.NoError(n.t, nodes[i].put(patches[i])) })
			b := n.board()
			n.Equal([]any{true, "Cup", 2, 4}, []any{b.Public, b.Title, b.Shards, int(b.History)})
		}},
		"a lost shard is made again": {`{"shards":2}`, func(n *node) {
			n.NoError(n.Store().Destroy(n.t.Context(), n.board().Target(1).Shard))
			n.shows("")
		}},
		"standings are replaced at one instant": {`{"shards":3,` + everyWindow + `}`, func(n *node) {
			other, old := n.peer(), n.board()
			other.add("A:1")
			n.NoError(n.Replace(ctx, n.name, func(draft *rank.Draft) error {
				n.NoError(draft.Submit(ctx, rank.Score{Player: "B", Score: "7"}))
				n.NoError(other.put(`{"title":"Cup"}`))
				other.shows("1.A:1")
				return nil
			}))
			other.shows("1.B:7", "carried")
			n.Equal("Cup", n.board().Title)
			n.Empty(n.tables(old, ""))
		}},
		"a replacement that fails changes nothing": {`{}`, func(n *node) {
			failure := errors.New("bad line")
			n.ErrorIs(n.Replace(ctx, n.name, func(draft *rank.Draft) error {
				return errors.Join(draft.Submit(ctx, rank.Score{Player: "B", Score: "7"}), failure)
			}), failure)
			n.fails(n.Replace(ctx, n.name, func(draft *rank.Draft) error {
				return errors.Join(draft.Submit(ctx, rank.Score{Player: "B", Score: "7"}), n.put(`{"order":"asc"}`))
			}), fault.Overloaded, "rules changed")
			n.shows("")
		}},
	}.run(t)
}

// fill gives a player 7 points under the given settings, with no retry.
func (n *node) fill(b *board.Board, player input.ID) error {
	op, err := n.Prepare(b, &rank.Score{Player: player, Score: "7"}, rank.Nothing)
	if err != nil {
		return err
	}
	return n.Do(ctx, b, op)
}

func TestBoardsAreListedByName(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := idleNode(t, site, ranktest.NewClock(t, noon), "")
		for _, n.name = range []string{"c", "a", "d", "b"} {
			n.NoError(n.put(`{"public":true}`))
		}
		n.NoError(n.put(`{"public":false}`))
		n.NoError(n.DeleteBoard(ctx, "d"))
		list := func(after string, limit int, onlyPublic bool) (names string) {
			boards, err := n.Boards(ctx, rank.BoardFilter{After: after, Limit: limit, PublicOnly: onlyPublic})
			n.NoError(err)
			for _, b := range boards.Boards {
				names += b.Name
			}
			return names
		}
		n.Equal([]string{"abc", "ac", "b"}, []string{list("", 9, false), list("", 9, true), list("a", 1, false)})
	})
}

func TestAStarredSettingNeverChangesUnderAScore(t *testing.T) {
	for _, setting := range []string{`"order":"asc"`, `"shards":2`} {
		t.Run(setting, func(t *testing.T) {
			atEveryCall(t, `{}`, func(n *node, interrupt interruption) {
				other := n.peer()
				other.shows("")
				var scoredUnder *board.Board
				err := interrupt(func() error { return n.put(`{` + setting + `}`) }, delayed, func() {
					other.add("A:5")
					scoredUnder = other.board()
				})
				n.True(err == nil || fault.Is(err, fault.HasScores), err)
				n.Equal(scoredUnder.Settings, n.board().Settings)
				n.shows("1.A:5")
			})
		})
	}
}

func TestAnAbandonedChangeHealsAndLeavesNoShards(t *testing.T) {
	for name, change := range map[string]func(*node) error{
		"settings": func(n *node) error { return n.put(`{"title":"Cup"}`) },
		"delete":   func(n *node) error { return n.DeleteBoard(ctx, n.name) },
		"replace": func(n *node) error {
			return n.Replace(ctx, n.name, func(draft *rank.Draft) error { return draft.Submit(ctx, rank.Score{Player: "A", Score: "7"}) })
		},
	} {
		for _, outcome := range []callOutcome{requestLost, replyLost} {
			t.Run(fmt.Sprint(name, outcome), func(t *testing.T) {
				atEveryCall(t, `{"shards":2}`, func(n *node, interrupt interruption) {
					other := n.peer()
					n.add("A:7")
					other.shows("1.A:7")
					_ = interrupt(func() error { return change(n) }, outcome, func() {})

					want := []store.Shard{catalog.Shard}
					if _, err := other.try("A", `"score":1`); name != "delete" || !fault.Is(err, fault.NoBoard) {
						n.NoError(err)
						n.shows("1.A:8")
						want = append(want, n.board().Target(n.board().ShardOf("A")).Shard)
					}
					n.clock.Advance(time.Hour)
					n.NoError(other.RunDueTasks(n.t.Context()))
					n.ElementsMatch(want, n.shards())
				})
			})
		}
	}
}

func TestASlowChangeDoesNotReviveOldStandings(t *testing.T) {
	atEveryCall(t, `{}`, func(n *node, interrupt interruption) {
		admin, writer := n.peer(), n.peer()
		post := sync.OnceFunc(func() {
			_, err := writer.try("A", `"score":1`)
			assert.NoError(n.t, err)
		})
		var replaced bool
		n.OnCommit(func(store.Notice) {
			if replaced {
				post() // with the settings from before, and straight after the slow node's next commit
			}
		})
		n.NoError(interrupt(func() error { return n.put(`{"history":1}`) }, delayed, func() {
			n.NoError(admin.put(`{"title":"Cup"}`))
			writer.shows("")
			n.NoError(admin.Replace(ctx, admin.name, func(*rank.Draft) error { return nil }))
			replaced = true
		}))
		post()
		n.shows("1.A:1")
	})
}

func TestAnAmendmentCommitsWithItsRecordsOrNotAtAll(t *testing.T) {
	scenarios{"": {`{}`, func(n *node) {
		notes := store.Table{Name: catalog.OwnedBy(n.board()) + "notes"}
		amend := func(note string, outcome error) error {
			_, err := n.Amend(ctx, n.name, func(record *board.Record) (func(*batch.Tx) error, error) {
				record.Title = note
				return func(tx *batch.Tx) error {
					tx.Put(notes, "last", note)
					return outcome
				}, nil
			})
			return err
		}
		last := func() string {
			answers, _, err := n.Catalog().ReadOrStale(ctx, store.Query{Op: store.Get, Table: notes, ID: "last"})
			n.NoError(err)
			return answers[0].Value
		}
		n.NoError(amend("first", nil))
		n.fails(amend("second", fault.Closed.New("called off")), fault.Closed, "called off")
		n.Equal([]string{"first", "first"}, []string{n.board().Title, last()})
		n.NoError(n.fill(n.board(), "A"), "the board is not left fenced")
		n.NoError(n.DeleteBoard(ctx, n.name))
		n.Empty(last())
	}}}.run(t)
}
