package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAWindowsTitleChangesWhileItHasScores(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "game", nil)
	admin.OK("POST", "game/scores", `{"player":"ann","score":5}`)
	for _, windows := range []string{`"windows":[{"name":"all","title":"Hall of fame"}]`, `"windows":[{"name":"all"}]`} {
		admin.OK("PUT", "game", "{"+windows+"}")
		require.Contains(t, admin.OK("GET", "game", nil).Body, windows)
		require.Equal(t, "1 ann 5", freshRows(admin.Client))
	}
	refusal := admin.Call("PUT", "game", `{"windows":[{"name":"all","title":"a\nb"}]}`).Refused(400, rank.CodeInvalid)
	require.Contains(t, refusal, `window "all": title must not hold control characters`)
}

func TestQuartersAndYearsWorkWhereverPeriodsDo(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New(), webtest.At(ranktest.NewClock(t, "2026-05-10T12:00:00Z")))
	admin.OK("PUT", "game", `{"timezone":"Asia/Seoul","windows":[{"name":"q","every":"quarter"},{"name":"y","every":"year","keep":10000},
		{"name":"carried","every":"quarter","carry":0.5},{"name":"sum","sum":"q","periods":4}]}`)
	admin.OK("POST", "game/scores", `{"player":"ann","score":40,"at":"2025-12-31T14:59:59Z"}`)
	admin.OK("POST", "game/scores", `{"player":"ann","score":8,"at":"2025-12-31T15:00:00Z"}`) // midnight in Seoul

	for query, want := range map[string]string{
		"q&period=2025-Q4": "2025-Q4: 1 ann 40", "q&period=previous": "2026-Q1: 1 ann 8", "y": "2026: 1 ann 8", "y&period=2025": "2025: 1 ann 40",
		"carried": "2026-Q2: 1 ann 14", "sum": "2026-Q1: 1 ann 48",
	} {
		page := admin.Watch("game/live?window=" + query).Until(func(f webtest.Frame) bool { return f.Type == "snapshot" && !f.Settling })
		require.Equal(t, want, page.Period+": "+webtest.Rows(page.Entries))
	}
	require.Regexp(t, `"2026-Q2".*"2026-Q1","starts_at":"2026-01-01T00:00:00\+09:00","ends_at":"2026-04-01T00:00:00\+09:00".*"2025-Q4"`,
		admin.OK("GET", "game/periods", nil).Body)
	require.Contains(t, admin.OK("GET", "game/activity?window=y&from=2025", nil).Body, `[{"period":"2025","players":1},{"period":"2026","players":1}]`)
	require.Contains(t, admin.OK("GET", "game/export?period=2026-Q1", nil).Body, "1,ann,8,2025-12-31T15:00:00Z")
}
