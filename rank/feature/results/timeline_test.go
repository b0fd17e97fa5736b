package results_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A countingStore counts the queries that it answers.
type countingStore struct {
	store.Store
	queries atomic.Int64
}

func (s *countingStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	s.queries.Add(int64(len(queries)))
	return s.Store.Read(ctx, shard, queries)
}

func (n node) periodsOf(player string, q results.PlayerQuery) (periods []string) {
	n.t.Helper()
	for {
		page, err := n.results.OfPlayer(n.t.Context(), "game", player, q)
		require.NoError(n.t, err)
		for _, r := range page.Results {
			periods = append(periods, r.Period)
		}
		if q.After = page.Next; q.After == "" {
			return periods
		}
	}
}

func TestAPlayersResultsCostNothingForOtherPeriods(t *testing.T) {
	t.Parallel()
	s := &countingStore{Store: memstore.New()}
	n := newNode(t, s, `{"shards":2,"windows":[{`+daily+`,"keep":160,"prizes":[{"name":"gold","ranks":[1,1]}]}]}`)
	for _, scores := range []string{"A9 B1", "A9 B1", "A1 B9"} {
		n.score(scores)
		n.clock.Advance(day)
	}
	for range 150 {
		n.score("B1")
		n.clock.Advance(day)
	}
	n.wait(time.Second)
	_, err := n.results.Claim(t.Context(), "game", "A", results.Claim{Period: "2026-03-03", ID: "x"})
	require.NoError(t, err)

	s.queries.Store(0)
	assert.Equal(t, []string{monday}, n.periodsOf("A", results.PlayerQuery{Unclaimed: true}))
	assert.Empty(t, n.periodsOf("C", results.PlayerQuery{}))
	assert.Equal(t, []string{monday}, n.periodsOf("B", results.PlayerQuery{Window: "day", Period: monday}))
	assert.Less(t, s.queries.Load(), int64(60))
	assert.Len(t, n.periodsOf("B", results.PlayerQuery{Window: "day", Limit: 7}), 153)
	assert.Len(t, n.periodsOf("B", results.PlayerQuery{Unclaimed: true}), 151)

	n.wait(70 * day)
	n.wait(time.Hour)
	assert.Len(t, n.periodsOf("B", results.PlayerQuery{}), 89)
	assert.Empty(t, n.periodsOf("A", results.PlayerQuery{}))
	require.NoError(t, n.Erase(t.Context(), "game", "B", ""))
	assert.NotContains(t, strings.Join(n.tables(), " "), "timeline")
}
