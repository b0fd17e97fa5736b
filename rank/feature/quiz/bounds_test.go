package quiz_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestQuizPointsAreExemptFromBounds(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{"bounds":{"min":1,"max":2}}`)
	r.ask()
	require.Equal(t, onlyA, r.rows())
	r.ok(r.regrade("q", 1))
	require.Equal(t, onlyB, r.rows())

	selfPaced := quiz.Spec{Prompt: "?", Choices: []string{"a", "b"}, Answer: new(0), Points: "5", Attempts: 1}
	_, _, err := r.Put(t.Context(), r.board, "self-paced", selfPaced)
	require.NoError(t, err)
	r.ok(r.Answer(t.Context(), r.board, "self-paced", quiz.Contestant{ID: "c"}, new(0)))
	require.Equal(t, "1 b 10, 2 c 5, 3 a 0", r.rows())
}
