package rank_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// A ruledScore is a score of a board with two tie-breaks: the first descending, and the second ascending.
type ruledScore struct {
	player string
	ledger.Points
}

// randomScore posts a score that is dated in the last three days.
func (n *node) randomScore(random *rand.Rand, serial int) ruledScore {
	s := ruledScore{string(rune('A' + random.IntN(5))), ledger.Points{Units: random.Int64N(7) - 3, Details: fmt.Sprintf(`{"n":%d}`, serial)}}
	s.At = n.clock.Now().Add(-time.Duration(random.IntN(72))*time.Hour - time.Duration(serial)*time.Microsecond)
	if len(n.board().Tiebreak) > 0 {
		s.Tiebreak = board.TiebreakUnits{random.Int64N(2), random.Int64N(2)}
	}
	if random.IntN(4) == 0 {
		s.Status = fmt.Sprint("S", serial)
	}
	if random.IntN(2) == 0 {
		s.Segments = []string{"kr"}
	}
	n.NoError(n.Do(ctx, n.board(), &rank.PlayerOp{Player: s.player, Run: func(p *rank.PlayerTx) error { return p.Add(&s.Points) }}))
	return s
}

// naiveRow computes a player's row from all their scores in a table. Its first three numbers sort ascending.
func naiveRow(b *board.Board, scores []ruledScore) (order [3]int64, text string, ranked bool) {
	sign := map[board.Order]int64{board.Asc: 1, board.Desc: -1}[b.Order]
	orderOf := func(s ruledScore) []int64 { return []int64{sign * s.Units, -s.Tiebreak[0], s.Tiebreak[1]} }
	byTime := slices.SortedFunc(slices.Values(scores), func(s, t ruledScore) int { return s.At.Compare(t.At) })
	status := ""
	for _, s := range byTime {
		status = cmp.Or(s.Status, status)
	}
	if b.Operator == board.Latest {
		scores = byTime
		slices.Reverse(scores)
	} else {
		slices.SortStableFunc(scores, func(s, t ruledScore) int { return slices.Compare(orderOf(s), orderOf(t)) })
	}
	scores = slices.DeleteFunc(scores, func(s ruledScore) bool { return s.Status != "" })
	played, details := len(scores), ""
	if played == 0 {
		return [3]int64{math.MaxInt64}, "0x0" + status, false
	}
	if b.PicksOne() {
		scores, details = scores[:1], scores[0].Details
	} else if b.CountBest > 0 {
		scores = scores[:min(played, b.CountBest)]
	}
	var total ruledScore
	for _, s := range scores {
		total.Units, total.Tiebreak[0], total.Tiebreak[1] = total.Units+s.Units, total.Tiebreak[0]+s.Tiebreak[0], total.Tiebreak[1]+s.Tiebreak[1]
	}
	if b.Operator == board.Average {
		total.Units = int64(math.Round(float64(total.Units) / float64(len(scores))))
	}
	if ranked = played >= b.MinScores; ranked {
		status = ""
	}
	return [3]int64(orderOf(total)), fmt.Sprintf("%d/[%d,%d]x%d%s%s", total.Units, total.Tiebreak[0], total.Tiebreak[1], played, status, details), ranked
}

// naiveTable returns what node.listed should.
func naiveTable(b *board.Board, scores []ruledScore) string {
	type row struct {
		order        [3]int64
		player, text string
	}
	byPlayer, rows := map[string][]ruledScore{}, map[bool][]row{}
	for _, s := range scores {
		byPlayer[s.player] = append(byPlayer[s.player], s)
	}
	for player, own := range byPlayer {
		order, text, ranked := naiveRow(b, own)
		rows[ranked] = append(rows[ranked], row{order, player, text})
	}
	var words []string
	for _, ranked := range []bool{true, false} {
		slices.SortFunc(rows[ranked], func(r, s row) int {
			return cmp.Or(slices.Compare(r.order[:], s.order[:]), cmp.Compare(r.player, s.player))
		})
		for _, r := range rows[ranked] {
			place := 0
			if ranked {
				place = 1 + slices.IndexFunc(rows[ranked], func(s row) bool { return s.order == r.order })
			}
			words = append(words, fmt.Sprintf("%d.%s:%s", place, r.player, r.text))
		}
	}
	return strings.Join(words, " ")
}

func TestRulesAgreeWithANaiveModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(32) {
		random := rand.New(rand.NewPCG(seed, 1))
		operator, countBest := []string{"add", "average", "best", "latest"}[seed%4], 0
		if seed%4 < 2 {
			countBest = random.IntN(4)
		}
		n := newIdleBoard(t, inMemory(), fmt.Sprintf(`{"history":"all","operator":%q,"order":%q,"count_best":%d,"min_scores":%d,"shards":%d,
			"tiebreak":[{"name":"a","order":"desc"},{"name":"b","order":"asc"}],"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`,
			operator, []string{"asc", "desc"}[random.IntN(2)], countBest, random.IntN(4), 1+random.IntN(3)))
		var scores []ruledScore
		for serial := range 40 {
			scores = append(scores, n.randomScore(random, serial))
		}
		n.NoError(n.hide("A", true))
		n.NoError(n.hide("B", true))
		n.NoError(n.hide("B", false))
		for _, where := range []standings.Table{table("all"), table("all", "", "kr"), table("daily", "2026-03-09"), table("daily", "2026-03-10", "kr")} {
			want := naiveTable(n.board(), slices.DeleteFunc(slices.Clone(scores), func(s ruledScore) bool {
				return s.player == "A" || where.Segment != "" && s.Segments == nil || where.Period != "" && s.At.UTC().Format(time.DateOnly) != where.Period
			}))
			n.Equal(want, n.listed(where), "seed %d, table %v", seed, where)

			snapshot, err := n.Snapshot(ctx, n.board(), where, rank.FullSpeed)
			n.NoError(err)
			var copied []standings.Entry
			n.NoError(snapshot.EachWithUnranked(ctx, n.clock.Now(), func(e standings.Entry, _ string) error {
				copied = append(copied, e)
				return nil
			}))
			snapshot.Close()
			n.Equal(want, formatExtras(copied...), "the snapshot of seed %d, table %v", seed, where)
		}
	}
}

// foldedSlots returns every slot that a score of the last three days reaches.
func (n *node) foldedSlots() (slots []board.Slot) {
	for _, w := range n.board().Windows {
		for days := 3; days >= 0; days-- {
			if whole := w.Current(n.clock.Now().Add(-time.Duration(days) * day)); days == 0 || w.HasPeriods() {
				slots = append(slots, whole, whole.In("kr"))
			}
		}
	}
	return slots
}

func (n *node) allListed() (tables []string) {
	n.NoError(n.settle())
	for _, slot := range n.foldedSlots() {
		tables = append(tables, slot.Name+" "+n.listed(table(slot.Name, slot.Label(), slot.Segment)))
	}
	return tables
}

func TestFoldingScoresEqualsPostingThem(t *testing.T) {
	t.Parallel()
	const sliding = `{"name":"all"},{"name":"daily","every":"day"},{"name":"recent","last":"48h"}`
	for seed, settings := range []string{
		`"ties":"first","windows":[` + sliding + `,{"name":"carried","every":"day","carry":0.5},{"name":"hot","decay":0.5,"per":"24h"},{"name":"sum","sum":"daily","periods":2}]`,
		`"operator":"best","windows":[` + sliding + `]`,
		`"operator":"best","ties":"first","windows":[` + sliding + `]`,
		`"operator":"latest","windows":[` + sliding + `]`,
		`"operator":"average","count_best":3,"min_scores":4,"ties":"first"`,
	} {
		settings = `{"history":"all",` + settings + `}`
		posted, folded := newIdleBoard(t, inMemory(), settings), newIdleBoard(t, inMemory(), settings)
		random, byPlayer := rand.New(rand.NewPCG(uint64(seed), 2)), map[string][]ruledScore{}
		for serial := range 60 {
			s := posted.randomScore(random, serial)
			byPlayer[s.player] = append(byPlayer[s.player], s)
			folded.randomScore(random, serial) // other scores, which the folds must replace
		}
		folded.NoError(folded.settle())
		for player := range strings.SplitSeq("ABCDE", "") {
			slots := folded.foldedSlots()
			folded.NoError(folded.Do(ctx, slots[0].Board, &rank.PlayerOp{Player: player, Run: func(p *rank.PlayerTx) (err error) {
				for _, slot := range slots {
					f := ledger.NewFold(p, slot)
					for _, s := range byPlayer[player] {
						f.Add(&s.Points, p.Now)
					}
					err = cmp.Or(err, f.Store())
				}
				return err
			}}))
		}
		posted.Equal(posted.allListed(), folded.allListed(), settings)
	}
}

func TestFoldingACorrectionEqualsMakingIt(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{
		`"operator":"average"`, `"count_best":1`, `"operator":"best"`, `"windows":[{"name":"w","last":"1h"}]`,
		`"windows":[{"name":"w","decay":0.5,"per":"1h"}]`, `"windows":[{"name":"w","every":"day","carry":0.5}]`,
	} {
		n := newIdleBoard(t, inMemory(), `{"history":"all",`+settings+`}`)
		slot, start := n.board().Windows[0].Current(n.clock.Now()), n.clock.Now()
		n.add("A:4 A:6")
		n.NoError(n.correct(table(), "A", rank.Correction{Score: "20"}))
		n.clock.Advance(time.Minute)
		n.add("A:8")
		want := n.listed(table())

		n.add("A:100") // which the fold leaves out
		n.NoError(n.Do(ctx, slot.Board, &rank.PlayerOp{Player: "A", Run: func(p *rank.PlayerTx) error {
			f := ledger.NewFold(p, slot)
			f.Add(&ledger.Points{Units: 4}, start)
			f.Add(&ledger.Points{Units: 6}, start)
			f.Correct(&ledger.Correction{Units: 20, At: start})
			f.Add(&ledger.Points{Units: 8}, p.Now)
			return f.Store()
		}}))
		n.lists(want)
	}
}
