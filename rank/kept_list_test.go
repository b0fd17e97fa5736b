package rank_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

func TestListsOfKeptScores(t *testing.T) {
	scenarios{
		"the board's list merges its shards": {keeping(`"shards":4`), func(n *node) {
			var want []string
			n.postMany("", 300, func(s *rank.Score) {
				s.Player = rank.ID(fmt.Sprint("p", len(want)%7))
				want = append([]string{fmt.Sprint(s.Player, ":", s.Score)}, want...)
			})
			n.strike("p0", "s1")
			n.Equal(strings.Join(want[:299], " "), n.scoreList(rank.ScoreFilter{Limit: 130}))
			n.Equal(strings.Join(want, " "), n.scoreList(rank.ScoreFilter{Limit: 30, Struck: true}))
			n.Len(n.allScores(), 300)
			_, err := n.Scores(ctx, n.name, rank.ScoreFilter{After: "nonsense"})
			n.fails(err, fault.Invalid, "after")
		}},
		"a history has pages": {keeping(), func(n *node) {
			n.postMany("A", 150, nil)
			n.strike("A", "s150")
			want := 149
			for filter := (rank.ScoreFilter{Limit: 40}); want > 0; {
				page, err := n.HistoryPage(ctx, n.name, "A", filter)
				n.NoError(err)
				n.Len(page.History, min(want, 40))
				for _, text := range page.History {
					n.Contains(string(text), fmt.Sprintf(`"id":"s%d"`, want))
					want--
				}
				filter.After = page.Next
				n.Equal(want == 0, page.Next == "")
			}
		}},
		"an erase leaves nothing": {keeping(threeWindows), func(n *node) {
			n.postMany("A", 300, func(s *rank.Score) { s.Import = "file" })
			n.strike("A", "s7")
			n.NoError(n.erase("A", ""))
			n.Empty(n.tables(n.board(), ""))
			n.False(n.post("A", `"score":1,"id":"s1"`).Duplicate)
			n.NoError(n.Reset(ctx, n.name))
			n.Empty(n.allScores())
		}},
		"striking an import frees its ids": {keeping(`"shards":2`, threeWindows), func(n *node) {
			n.add("A:1000")
			n.postMany("A", 120, func(s *rank.Score) { s.Import = "first" })
			n.postMany("B", 2, func(s *rank.Score) { s.Import = "first" })
			n.postMany("C", 2, func(s *rank.Score) { s.Import = "second" })
			b, total := n.board(), 0
			for shard := range b.Shards {
				for done := false; !done; {
					struck, finished, err := n.StrikeImport(ctx, b, shard, "first")
					n.NoError(err)
					total, done = total+struck, finished
				}
			}
			n.Equal(122, total)
			n.shows("1.A:1000 2.C:3", "recent")
			n.Equal("C:2 C:1 A:1000", n.scoreList(rank.ScoreFilter{Limit: 10, Struck: true}))
			n.False(n.post("B", `"score":9,"id":"s1"`).Duplicate)
			n.NoError(n.erase("A", ""))
			n.Equal(rank.Number("9"), n.edit("B", "s1", `"score":9`).Score)
		}},
		"a restore checks what it is given": {keeping(), func(n *node) {
			for text, reason := range map[string]string{
				`{"player":"A"}`: "give a score", `{"player":"A","score":1e30}`: "within", `{"player":"A","score":1,"by":"me"}`: "by",
				`{"player":"A","score":1,"at":"2030-01-01T00:00:00Z"}`: "at must", `{"player":"A","score":1,"corrects":{"window":""}}`: "window",
			} {
				var score rank.KeptScore
				n.NoError(json.Unmarshal([]byte(text), &score))
				n.fails(n.Replace(ctx, n.name, func(d *rank.Draft) error { return d.Restore(ctx, score) }), fault.Invalid, reason)
			}
		}},
	}.runOnTwo(t)
}

func TestAFeatureKeepsAFieldAndHearsOfRewrites(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), keeping())
	var heard string
	n.OnKeep(func(_ *rank.PlayerTx, e *rank.LogEntry) { e.Fields = map[string]string{"team": "red"} })
	n.OnRewrite(func(_ *rank.PlayerTx, before, after *rank.LogEntry) {
		heard = fmt.Sprint(before.Score, after.Score, after.Struck)
	})
	n.postMany("A", 2, nil)
	n.edit("A", "s1", `"score":5`)
	n.Equal(fmt.Sprint(rank.Number("1"), rank.Number("5"), false), heard)
	n.strike("A", "s2")
	var seen []string
	n.NoError(n.EachEntry(ctx, n.board(), "A", func(e *rank.LogEntry) { seen = append(seen, string(e.Score)+e.Fields["team"]) }))
	n.Equal([]string{"5red"}, seen)
}

// Each score is large enough to fill a chunk, so that a few make a log that takes several reads.
func TestALongLogIsChangedInSmallCommits(t *testing.T) {
	t.Parallel()
	const scores, sum = 600, 600 * 601 / 2
	n := newIdleBoard(t, inMemory(), keeping())
	details := fmt.Appendf(nil, `{"d":%q}`, strings.Repeat("x", 300))
	n.postMany("A", scores, func(s *rank.Score) { s.Details = details })

	reached, err := n.store.interrupt(func() error {
		_, err := n.Strike(ctx, n.name, rank.ScoreRef{Player: "A", ID: "s1"})
		return err
	}, 3, delayed, func() {
		n.peer().postMany("A", scores, func(s *rank.Score) { s.ID, s.Details = "", details })
	})
	n.NoError(err)
	n.True(reached)
	n.shows(fmt.Sprint("1.A:", 2*sum-1))

	n.NoError(n.put(`{"operator":"best"}`))
	n.shows(fmt.Sprint("1.A:", scores))
	n.NoError(n.erase("A", ""))
	n.Empty(n.allScores())
	n.LessOrEqual(n.store.largest.Load(), int64(batch.MaxCells))
}
