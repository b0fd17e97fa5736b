package main_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/web/webtest"
)

// awaitPromotion follows the player of the printed link until they have gone up a tier, with a prize.
func awaitPromotion(t *testing.T, s server) {
	t.Helper()
	require.Contains(t, s.Stdout(), s.URL()+"/b/league?me=bot-00\n")
	visitor, frames := s.admin.As(""), 0
	visitor.Watch("league/live?group_of=bot-00").Until(func(f webtest.Frame) bool {
		frames++
		require.Less(t, frames, 500, "several rounds have passed with no promotion")
		return strings.Contains(f.Text, `"tier":"Silver"`)
	})
	visitor.Watch("league/live?of=teams").Until(func(f webtest.Frame) bool { return f.Total == 4 })
	require.Eventually(t, func() bool {
		body := visitor.Call("GET", "league/players/bot-00/results", nil).Body
		return strings.Contains(body, `"outcome":"promote"`) && strings.Contains(body, " coins")
	}, webtest.Patience, pollInterval)
}
