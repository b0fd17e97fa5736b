package redisstore_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestReceiptsThatNameAnErasedPlayerGoWithoutAnotherWrite(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	state := func() string {
		return fmt.Sprint(server.Client().HGetAll(t.Context(), "rankcast:1:{board.0}:state").Val())
	}

	// The node that erases never listens, as if it had crashed straight afterwards.
	s := open(t, server.URL())
	scoring, erasing := putting(score("annabel", 1)), putting(store.Cell{Table: scores, ID: "annabel"})
	scoring.Changes[0].Then = []store.Query{{Op: store.Range, Table: scores, Limit: 1}}
	erasing.Purpose, erasing.Changes[0].Drop = store.Erasure, []string{"votes of annabel"}
	scored, erased := commit(t, s, scoring), commit(t, s, erasing)
	require.Equal(t, scored, commit(t, s, scoring), "a resend within the window gets its receipt")
	require.Equal(t, erased, commit(t, s, erasing))
	require.Equal(t, 2, strings.Count(state(), "annabel"))

	other := open(t, server.URL())
	other.SetResendWindow(time.Second)
	listen(t, other)
	require.Eventually(t, func() bool { return server.Client().Exists(t.Context(), "rankcast:1:erasures").Val() == 0 }, waitTimeout, poll)
	require.NotContains(t, state(), "annabel")

	heads, err := s.Heads(t.Context(), []store.Shard{shard})
	require.NoError(t, err)
	require.Equal(t, erased.Notice.Head, heads[0])
}
