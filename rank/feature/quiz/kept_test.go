package quiz_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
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
