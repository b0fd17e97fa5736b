package leagues_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func (n node) resultsOf(player string) []results.PlayerResult {
	n.t.Helper()
	page, err := n.results.OfPlayer(n.t.Context(), "game", player, results.PlayerQuery{})
	require.NoError(n.t, err)
	return page.Results
}

func TestAPlayersListHasTheirResultsFromBeforeAndAfterTheLeagueBegan(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `"shards":3,"windows":[{`+daily+`}]`)
	for i := range 70 { // more than one record of a timeline has
		if i == 2 {
			_, _, err := n.PutBoard(t.Context(), "game", ranktest.JSON("{"+league(2, 1, 0)+"}"))
			require.NoError(t, err)
		}
		n.post("ann", i)
		n.clock.Advance(day)
	}
	n.wait(0)
	list := n.resultsOf("ann")
	require.Len(t, list, 70)
	for i, r := range list {
		require.EqualValues(t, fmt.Sprint(69-i), r.Score)
		require.Equal(t, i < 68, r.Group != "")
	}
}

func TestAScoreDuringAnEraseDoesNotKeepTheNextResultOffThePlayersList(t *testing.T) {
	t.Parallel()
	s := &ranktest.SlowStore{Store: memstore.New()}
	n := newNode(t, s, league(5, 1, 0))
	other := join(t, s.Store, n.clock)
	s.AtEveryCommit(func() { other.post("ann", 2) }, func(arm func()) {
		n.post("ann", 1)
		arm()
		require.NoError(t, n.Erase(t.Context(), "game", "ann", ""))
		other.post("ann", 4)
		other.wait(day)
		require.True(t, slices.ContainsFunc(other.all(), func(r results.Result) bool { return r.Player != nil }))
		require.Len(t, other.resultsOf("ann"), 1)
	})
}
