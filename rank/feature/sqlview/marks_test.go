package sqlview_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// contents lists the id of every cell in a shard.
func (s *site) contents(shard rank.Shard) (ids string) {
	tables, err := shard.Tables(ctx, "")
	require.NoError(s, err)
	for _, table := range tables {
		answers, err := shard.Read(ctx, store.Query{Op: store.Scan, Table: store.Table{Name: table}, Limit: 1000})
		require.NoError(s, err)
		ids += fmt.Sprintln(table, answers[0].Rows)
	}
	return ids
}

func (s *site) gameShard() rank.Shard {
	b, err := s.engine.LoadBoard(ctx, "game")
	require.NoError(s, err)
	return s.engine.Shard(b, 0)
}

func TestABoardIsRefreshedAtMostOnceAnInterval(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.post("game", score("ann", 1))
	s.after(59*time.Second, ranking, "1 ann 1")
	s.after(time.Second, ranking, "1 ann 2")

	s.pass(time.Minute)
	s.post("game", score("ann", 1))
	s.after(0, ranking, "1 ann 3")
}

func TestASlowRefreshIsFollowedByAsLongAPause(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.restart(time.Second)
	s.post("game", score("ann", 1))
	s.store.afterNextPage(func() error { s.clock.Advance(3 * time.Second); return nil })
	s.after(time.Minute, ranking, "1 ann 2")
	s.post("game", score("ann", 1))
	s.after(2*time.Second, ranking, "1 ann 2")
	s.after(time.Second, ranking, "1 ann 3")
}

func TestQuartersAndYearsAreLabelledInTheBoardsZone(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	s.put("game", `{"timezone":"Pacific/Kiritimati","windows":[{"name":"q","every":"quarter"},{"name":"y","every":"year"}]}`)
	s.post("game", `{"player":"ann","score":1,"at":"2025-12-31T09:59:59Z"}`, `{"player":"ann","score":2,"at":"2025-12-31T10:00:00Z"}`)
	s.after(0, everyRow, "game q 2025-Q4 - 1 ann 1, game q 2026-Q1 - 1 ann 2, game y 2025 - 1 ann 1, game y 2026 - 1 ann 2")
}

func TestAPeriodIsCopiedWhenItBecomesFinal(t *testing.T) {
	t.Parallel()
	const late = `{"player":"ann","score":1,"at":"2026-03-08T10:00:00Z"}`
	s := onSQLite(t)
	s.clock.Advance(14 * time.Hour)
	s.put("game", `{"windows":[{"name":"daily","every":"day","grace":"10s"}]}`)
	s.post("game", late)
	s.after(0, ranking, "1 ann 1")
	s.post("game", late)
	s.after(9*time.Second, ranking, "1 ann 1")
	s.pass(time.Second)
	s.after(time.Second, ranking, "1 ann 2")
}

func TestAWriteDuringACopyMarksItsTableAgain(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	other := s.engine
	s.restart(time.Minute)
	s.post("game", score("ann", 1))
	s.store.afterNextPage(func() error { return postTo(other, "game", score("ann", 1)) })
	s.after(time.Minute, ranking, "1 ann 2")
	s.after(time.Minute, ranking, "1 ann 3")
}

func TestAnIdleBoardCostsNothing(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.pass(time.Hour)
	require.NotContains(t, s.contents(s.engine.Catalog()), "sqlview-refresh")
	require.NotContains(t, s.contents(s.gameShard()), "sqlview")
}

func TestAMarkedTableCostsABatchOneCell(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	cost := func(node ranktest.Node) (cells, calls int64) {
		for range 2 { // the first makes the mark
			cells, calls = s.store.cells.Load(), s.store.boardCalls.Load()
			require.NoError(t, postTo(node, "game", score("ann", 1), score("bo", 1), `{"player":"cy","score":1,"name":"Cy"}`))
		}
		return s.store.cells.Load() - cells, s.store.boardCalls.Load() - calls
	}
	cellsWithout, callsWithout := cost(s.newNode())
	cells, calls := cost(s.engine)
	require.Equal(t, cellsWithout+1, cells)
	require.Equal(t, callsWithout, calls)
}

func TestNoMarkKeepsAnErasedPlayersID(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.post("game", `{"player":"secret","score":1,"name":"Bo"}`)
	require.Regexp(t, "sqlview.*secret", s.contents(s.gameShard()))
	require.NoError(t, s.engine.Erase(ctx, "game", "secret", ""))
	require.NotContains(t, s.contents(s.gameShard())+s.contents(s.engine.Catalog()), "secret")
}

func TestTooManyMarksBecomeOneForEveryTable(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.store.fullOfMarks.Store(true)
	s.post("game", `{"player":"ann","score":1,"name":"Ann","segments":["kr"]}`)
	require.NotRegexp(t, "sqlview.*(ann|kr)", s.contents(s.gameShard()))
	s.after(time.Minute, `SELECT segment, score, name FROM standings ORDER BY 1`, "- 2 Ann, kr 1 Ann")
}

func TestAReplaceIsCopiedOnceItIsComplete(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	require.NoError(t, s.engine.Replace(ctx, "game", func(draft *rank.Draft) error {
		var bo rank.Score
		require.NoError(t, rank.DecodeJSON([]byte(score("bo", 5)), &bo))
		require.NoError(t, draft.Submit(ctx, bo))
		pages := s.store.pages.Load()
		s.after(time.Minute, ranking, "1 ann 1")
		require.Equal(t, pages, s.store.pages.Load(), "opening a draft changes no table")
		return nil
	}))
	s.after(0, ranking, "1 bo 5")
}
