package quiz_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAQuizsPointsAreKeptScores(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{"history":"all"}`)
	r.ask()
	r.configure(`{"windows":[{"name":"daily","every":"day"}]}`)
	require.Equal(t, "1 a 10, 2 b 0, 2 c 0", r.rows())
	r.ok(r.engine.Strike(t.Context(), r.board, rank.ScoreRef{Player: "a", ID: "question:q"}))
	r.ok(r.regrade("q", 1))
	require.Equal(t, "1 b 10, 2 c 0", r.rows(), "a has no points left to take back")
}

// The board "twin" has the right answer from the start. Both first had another question with the same id.
func TestARegradeOfKeptScoresIsExactUnderEveryRule(t *testing.T) {
	for _, rule := range []string{
		`"ties":"first"`, `"operator":"best"`, `"operator":"latest"`, `"operator":"average"`, `"count_best":1`, `"min_scores":2`,
		`"tiebreak":"asc","shards":3`, `"windows":[{"name":"hourly","every":"hour","keep":2,"carry":0.9}]`, `"closes_at":"2026-03-08T11:00:00Z"`,
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			settings := `{"history":"all",` + rule + `}`
			r, twin := newRoom(t, memstore.New(), settings), newRoom(t, memstore.New(), settings)
			for answer, each := range []room{r, twin} {
				each.askWith(2)
				require.NoError(t, each.Delete(t.Context(), each.board, "q"))
				each.wait(time.Minute)
				each.askWith(answer)
				each.wait(3 * time.Hour)
			}
			require.NotEqual(t, twin.entries("", ""), r.entries("", ""))
			r.ok(r.regrade("q", 0, 2))
			r.ok(r.regrade("q", 1))
			require.Equal(t, twin.entries("", ""), r.entries("", ""))
		})
	}
}

func TestARegradeLeavesAnEditedScoreAndFinalPeriods(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{"history":"all","windows":[{"name":"all"},{"name":"hourly","every":"hour","grace":"0s"}]}`)
	r.ask()
	r.wait(time.Hour)
	r.ok(r.engine.PutScore(t.Context(), r.board, rank.Score{Player: "c", ID: "question:q", Score: "3"}, false))
	r.ok(r.regrade("q", 1, 2))
	require.Equal(t, "1 b 10, 2 c 3, 3 a 0", r.rows())
	require.Equal(t, onlyA, webtest.Rows(r.entries("hourly", "previous")))
}
