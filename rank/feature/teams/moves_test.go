package teams_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestOnlyANewerTokenMovesAPlayer(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), `{"teams":{},"submit":"scores"}`)
	start := n.clock.Now()
	at := func(ms int) time.Time { return start.Add(time.Duration(ms) * time.Millisecond) }
	n.wait(1500 * time.Millisecond)
	use := func(team string, issued time.Time) any {
		t.Helper()
		result, err := n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "1", Own: true, ClaimedTeam: team, ClaimedAt: issued})
		require.NoError(t, err)
		return result.Features["team"]
	}
	assert.Equal(t, "red", use("red", at(10)))
	assert.Equal(t, "blue", use("blue", at(20)), "it was issued later, though before the other was used")
	assert.Equal(t, "blue", use("red", at(10)))
	assert.Equal(t, "blue", use("green", at(15)), "an older token that was never used")
	assert.Equal(t, "red", use("red", at(30)), "a new token leads back")

	n.patch("ann", `{"team":null}`)
	assert.Nil(t, use("red", at(30)))
	assert.Nil(t, use("red", at(1000)), "the same second, and a team that she left")
	assert.Equal(t, "green", use("green", at(1000)))
	assert.Equal(t, "green", use("blue", time.Time{}), "no date, and a team that she left")
	assert.Equal(t, "gold", use("gold", time.Time{}))

	assert.Equal(t, "red", use("red", at(60_001)))
	n.post("ann 1 blue")
	assert.Equal(t, "blue", use("red", at(60_001)), "a key outdates a token from a clock that is ahead")
}

// postForManyTeams gives ann a score for each of 100 teams, with ids from prefix+"0" on.
func (n node) postForManyTeams(prefix string) {
	n.t.Helper()
	scores := make([]rank.Score, 100)
	for i := range scores {
		id := rank.ID(fmt.Sprint(prefix, i))
		scores[i] = rank.Score{Player: "ann", Score: "1", ID: id, Team: id}
	}
	n.submit(scores...)
}

func (n node) countTeams(table rank.Table) int {
	n.t.Helper()
	table.OfTeams = true
	page, err := n.Page(n.t.Context(), "game", rank.View{Table: table})
	require.NoError(n.t, err)
	return page.Total
}

func TestNoChangeToKeptScoresPassesTheLimitOfTeams(t *testing.T) {
	t.Parallel()
	const days = `{"name":"day","every":"day"}`
	n := newNode(t, memstore.New(), `{"history":"all","teams":{},"windows":[`+days+`]}`)
	edit := func(id, team rank.ID) error {
		_, err := n.PutScore(t.Context(), "game", rank.Score{Player: "ann", ID: id, Score: "7", Team: team}, false)
		return err
	}
	n.submit(rank.Score{Player: "ann", Score: "1", ID: "first", Team: "t5"})
	n.postForManyTeams("t")
	require.ErrorContains(t, edit("first", "more"), "at most 100 teams")
	require.ErrorContains(t, edit("t5", "more"), "at most 100 teams")
	assert.Equal(t, "ann 101", n.rows(rank.Table{}))
	require.NoError(t, edit("t6", "more"), "t6 has no other score")
	assert.Equal(t, "ann 7", n.rows(rank.Table{Team: "more"}))
	assert.Empty(t, n.rows(rank.Table{Team: "t6"}))

	n.wait(day)
	n.postForManyTeams("u")
	require.NoError(t, n.set(`{"windows":[`+days+`,{"name":"all"}]}`))
	n.wait(time.Second)
	assert.Equal(t, 100, n.countTeams(rank.Table{Window: "all"}))
	_, err := n.Strike(t.Context(), "game", rank.ScoreRef{Player: "ann", ID: "t0"})
	require.NoError(t, err)
	assert.Equal(t, "ann 1", n.rows(rank.Table{Window: "all", Team: "u0"}), "the next team takes the free place")
}

// A measuredStore notes the most cells that a commit has compared.
type measuredStore struct {
	store.Store
	largest atomic.Int64
}

func (s *measuredStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	cells := 0
	for _, change := range batch.Changes {
		cells += len(change.Expect)
	}
	s.largest.Store(max(s.largest.Load(), int64(cells)))
	return s.Store.Commit(ctx, shard, batch)
}

func TestCommitsStaySmallForAPlayerOfManyTeams(t *testing.T) {
	t.Parallel()
	s := &measuredStore{Store: memstore.New()}
	n := newNode(t, s, `{"history":"all","teams":{},"windows":[{"name":"all"},{"name":"day","every":"day"}]}`)
	for _, prefix := range []string{"t", "u", "v"} {
		n.wait(day)
		scores := make([]rank.Score, 100)
		for i := range scores {
			scores[i] = rank.Score{Player: "ann", Score: "1", ID: rank.ID(fmt.Sprint(prefix, i)), Team: rank.ID(fmt.Sprint("t", i)), Segments: []rank.ID{"a", "b", "c"}}
		}
		n.submit(scores...)
	}
	step := func(name string, teams int, do func()) {
		s.largest.Store(0)
		do()
		assert.Less(t, s.largest.Load(), int64(1000), name)
		for _, table := range []rank.Table{{}, {Window: "day", Segment: "b"}, {Window: "day", Period: "previous"}} {
			assert.Equal(t, teams, n.countTeams(table), name, table)
		}
	}
	step("hide", 0, func() { n.patch("ann", `{"hidden":true}`) })
	step("show", 100, func() { n.patch("ann", `{"hidden":false}`) })
	step("strike", 100, func() {
		_, err := n.Strike(t.Context(), "game", rank.ScoreRef{Player: "ann", ID: "t3"})
		require.NoError(t, err)
	})
	step("rank again", 100, func() {
		require.NoError(t, n.set(`{"operator":"best"}`))
		n.wait(time.Second)
	})
	step("erase", 0, func() { require.NoError(t, n.Erase(t.Context(), "game", "ann", "")) })
}
