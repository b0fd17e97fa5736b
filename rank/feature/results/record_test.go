package results_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A dyingStore applies so many commits, loses the reply to the last, and refuses all others.
type dyingStore struct {
	store.Store
	left atomic.Int64
}

var errDead = errors.New("the node is dead")

func (s *dyingStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	left := s.left.Add(-1)
	if left < 0 {
		return store.Receipt{}, errDead
	}
	receipt, err := s.Store.Commit(ctx, shard, batch)
	if left == 0 {
		err = errDead
	}
	return receipt, err
}

func TestResultsAreTheSameWhereverTheRecordingNodeDies(t *testing.T) {
	t.Parallel()
	var want string
	for commits := int64(1); ; commits++ {
		s := memstore.New()
		n := newNode(t, s, `{"shards":2,"windows":[{`+daily+`,"prizes":[{"name":"all","top_percent":100}]}]}`)
		n.crowd(210)
		n.clock.Advance(day)
		dying := &dyingStore{Store: s}
		dying.left.Store(commits)
		survived := join(t, dying, n.clock).RunDueTasks(t.Context()) == nil

		// Either the results do not depend on the player any more, or the hide is refused.
		hid := n.hide("p205", true) == nil
		n.wait(time.Minute)
		if hid {
			require.NoError(t, n.hide("p205", false))
		}
		got := n.rows(monday)
		if want == "" {
			want = got
			require.True(t, strings.HasSuffix(want, "209 p208 2 all, 210 p209 1 all"))
		}
		require.Equal(t, want, got, "after %d commits", commits)
		require.Len(t, n.events(), 1, "after %d commits", commits)
		if survived {
			require.Greater(t, commits, int64(10))
			return
		}
	}
}

func TestResultsAgreeWithANaiveModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 18))
		ties, shards := []string{"shared", "dense", "first"}[seed%3], 1+random.IntN(3)
		if ties == "dense" {
			shards = 1
		}
		first, tenths := 1+random.IntN(700), 1+random.IntN(400)
		last := first + random.IntN(50)
		n := newNode(t, memstore.New(), fmt.Sprintf(`{"ties":%q,"shards":%d,"windows":[{%s,"prizes":[{"name":"win","ranks":[1,3]},`+
			`{"name":"lucky","ranks":[%d,%d]},{"name":"top","top_percent":%d.%d}]}]}`, ties, shards, daily, first, last, tenths/10, tenths%10))

		points, spread := make([]int, 1+random.IntN(900)), []int{3, 300, 5000}[random.IntN(3)]
		scores := make([]rank.Score, len(points))
		for i := range points {
			points[i] = 1 + random.IntN(spread)
			at := &rank.Time{Time: n.clock.Now().Add(time.Duration(i-1000) * time.Second)}
			scores[i] = rank.Score{Player: rank.ID(fmt.Sprintf("p%03d", i)), Score: rank.Number(fmt.Sprint(points[i])), At: at, SkipRank: true}
		}
		n.submit(scores...)
		n.wait(day)

		var want []results.Result
		for i, own := range points {
			better := map[int]bool{}
			for j, other := range points {
				if ties == "dense" && other > own {
					better[other] = true
				} else if ties != "dense" && (other > own || ties == "first" && other == own && j < i) {
					better[j] = true
				}
			}
			r := results.Result{Rank: len(better) + 1, Player: new(string(scores[i].Player)), Score: scores[i].Score}
			switch {
			case r.Rank <= 3:
				r.Prize = "win"
			case first <= r.Rank && r.Rank <= last:
				r.Prize = "lucky"
			case (r.Rank-1)*1000 < len(points)*tenths:
				r.Prize = "top"
			}
			if r.Rank <= 100 || r.Prize != "" {
				want = append(want, r)
			}
		}
		slices.SortStableFunc(want, func(a, b results.Result) int { return a.Rank - b.Rank })
		require.Equal(t, format(want), format(n.all(results.Query{Period: monday, Limit: 1 + random.IntN(300)})), "seed %d", seed)

		some := want[random.IntN(len(want))]
		own, err := n.results.OfPlayer(t.Context(), "game", *some.Player, results.PlayerQuery{})
		require.NoError(t, err)
		require.Len(t, own.Results, 1)
		assert.Equal(t, some, own.Results[0].Result)
	}
}

func TestAnotherTableIsRecordedOnceItIsFinal(t *testing.T) {
	t.Parallel()
	n, settled := newNode(t, memstore.New(), `{"windows":[{`+daily+`,`+podium+`}]}`), false
	n.results.AddTable(results.Table{
		Name: "teams", Has: func(*rank.Window) bool { return true },
		Page: func(context.Context, *rank.Board, *rank.View) (*rank.Page, error) {
			return &rank.Page{Summary: rank.Summary{Total: 1, Final: settled}, Entries: []rank.Entry{{Rank: 1, Player: "A", Score: "14"}}}, nil
		},
	})
	n.score("A9 B5")
	n.wait(day)
	refused(t, n.readMonday(), results.CodeNoResults, "being recorded")
	settled = true
	n.wait(time.Second)
	require.NoError(t, n.Erase(t.Context(), "game", "A", ""))
	assert.Equal(t, "1 A 14 gold", format(n.all(results.Query{Period: monday, Of: "teams"})), "a team is not the player of the same id")
}
