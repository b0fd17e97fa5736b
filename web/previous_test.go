package web_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestPreviousIsWhatAReadJustBeforeWouldGive(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		for i, settings := range []string{`{}`, `{"ties":"dense"}`, `{"ties":"first"}`, `{"shards":3}`, `{"operator":"best","order":"asc"}`} {
			board, random := fmt.Sprint("b", i), rand.New(rand.NewPCG(uint64(i), 1))
			n.OK("PUT", board, settings)
			for range 50 {
				player := fmt.Sprint("p", random.IntN(6))
				var want *rank.Previous
				for _, e := range n.Page(board + "/entries?player=" + player).Entries {
					want = &rank.Previous{Score: e.Score, Rank: &e.Rank}
				}
				var got rank.Result
				n.OK("POST", board+"/scores?previous=true", map[string]any{"player": player, "score": random.IntN(6) - 2}).Into(&got)
				require.Equal(t, want, got.Previous, settings)
			}
		}
	})
}

func TestEachScoreOfABatchHasItsOwnPrevious(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "game", nil)
	require.JSONEq(t, `{"failed":0,"results":[
		{"player":"ann","score":5,"rank":1,"previous":null},
		{"player":"bo","score":7,"rank":1,"previous":null},
		{"player":"ann","score":9,"rank":1,"previous":{"score":5,"rank":2}},
		{"player":"ann","score":9,"rank":1,"previous":{"score":9,"rank":1},"duplicate":true}]}`,
		n.OK("POST", "game/scores/batch?previous=true", `{"scores":[{"player":"ann","score":5},{"player":"bo","score":7},
			{"player":"ann","score":4,"id":"x"},{"player":"ann","score":4,"id":"x"}]}`).Body)
	require.JSONEq(t, `{"player":"bo","score":8,"rank":null,"previous":{"score":7,"rank":null}}`,
		n.OK("POST", "game/scores?previous=true&rank=false", `{"player":"bo","score":1}`).Body)
	n.OK("PATCH", "game/players/bo", `{"hidden":true}`)
	require.JSONEq(t, `{"player":"bo","score":9,"rank":null,"previous":{"score":8,"rank":null}}`,
		n.OK("POST", "game/scores?previous=true", `{"player":"bo","score":1}`).Body)
}
