package metrics_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestRequestsAreCountedByRouteAndStatusWithNoUsersText(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", nil)
	for i := range 3 {
		node.OK("POST", "game/scores", `{"player":"ann","score":1}`)
		node.Call("GET", fmt.Sprintf("game/players/secret%d", i), nil)
		node.Call("GET", fmt.Sprint("/secret", i), nil)
		node.Call(fmt.Sprint("SECRET", i), "game", nil)
	}
	node.OK("GET", "/b/game", nil)
	require.NoError(t, node.Watch("game/live").CloseNow())

	const socket = `{method="GET",route="/v1/boards/{board}/live",status="101"}`
	want := map[string]float64{
		`{method="PUT",route="/v1/boards/{board}",status="201"}`:                  1,
		`{method="POST",route="/v1/boards/{board}/scores",status="200"}`:          3,
		`{method="GET",route="/v1/boards/{board}/players/{player}",status="404"}`: 3,
		`{method="GET",route="/b/{board}",status="200"}`:                          1,
		`{method="other",route="other",status="404"}`:                             3,
		`{method="other",route="other",status="405"}`:                             3,
		socket: 1,
	}
	var series map[string]float64
	counts := map[string]float64{}
	for began := time.Now(); !maps.Equal(counts, want) && time.Since(began) < webtest.Patience; time.Sleep(10 * time.Millisecond) { // a request is counted after its reply
		series = scrape(t, node)
		for name, value := range series {
			if labels, ok := strings.CutPrefix(name, "rankcast_requests_total"); ok && !strings.Contains(labels, "/metrics") {
				counts[labels] = value
			}
		}
	}
	require.Equal(t, want, counts)
	require.Positive(t, series[`rankcast_request_duration_seconds_sum{method="PUT",route="/v1/boards/{board}",status="201"}`])
	require.NotContains(t, series, "rankcast_request_duration_seconds_count"+socket)
}

func BenchmarkAnswered(b *testing.B) {
	m := webtest.Start(b, memstore.New(), webtest.Idle).Parts.Metrics
	b.ReportAllocs()
	for b.Loop() {
		began := time.Now()
		m.Answered("POST", "/v1/boards/:board/scores", 200, time.Since(began))
	}
}
