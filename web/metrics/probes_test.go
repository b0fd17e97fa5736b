package metrics_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

// gauges returns the values of some series, named without their prefix. Each must exist.
func gauges(t *testing.T, node *webtest.Node, names ...string) (values []float64) {
	t.Helper()
	series := scrape(t, node)
	for _, name := range names {
		require.Contains(t, series, "rankcast_"+name)
		values = append(values, series["rankcast_"+name])
	}
	return values
}

func TestTasksThatWaitOrFailAreCounted(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
		node := webtest.Start(t, site(), webtest.Idle, webtest.At(clock))
		host := node.Parts.Host
		host.HandleTask("broken", func(context.Context, rank.Task) (time.Time, error) { return time.Time{}, errors.New("broken") })
		require.NoError(t, host.Catalog().Update(t.Context(), func(tx *rank.Tx) error {
			for _, age := range []time.Duration{-time.Hour, time.Second, time.Second + 1, 2 * time.Minute} {
				tx.Schedule("broken", age.String(), clock.Now().Add(-age))
			}
			return nil
		}))
		require.Equal(t, []float64{1, 1, 3, 1, 0}, gauges(t, node, "store_up", "clock_ok", "task_backlog", "tasks_overdue", "task_failures_total"))

		stop := ranktest.Background(t, node.Parts.Engine.Run)
		require.Eventually(t, func() bool { return host.TaskFailures() == 3 }, webtest.Patience, time.Millisecond)
		stop()
		require.Equal(t, []float64{0, 0, 3}, gauges(t, node, "task_backlog", "tasks_overdue", "task_failures_total"))
	})
}

func TestTheBacklogOfWebhooksIsSummedOverBoards(t *testing.T) {
	t.Parallel()
	var working atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !working.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(receiver.Close)
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, ranktest.Embedded(t)(), webtest.Idle, webtest.At(clock), func(o *webtest.Options) { o.WebhookNetworks = []string{"127.0.0.1"} })
	pass := func(seconds int) {
		for range seconds / 5 {
			clock.Advance(5 * time.Second)
			require.NoError(t, node.Parts.Engine.RunDueTasks(t.Context()))
		}
	}
	for _, board := range []string{"a", "b", "idle"} {
		node.OK("PUT", board, `{"announce":3}`)
		node.OK("PUT", board+"/webhooks/push", map[string]string{"url": receiver.URL})
	}
	pass(5)
	node.OK("POST", "/v1/scores", `{"scores":[{"board":"a","player":"ann","score":2},{"board":"a","player":"bo","score":1},{"board":"b","player":"ann","score":1}]}`)
	pass(60)
	require.Equal(t, []float64{3, 2, 1}, gauges(t, node, "webhook_backlog", "webhooks_failing", "database_up"))
	node.OK("DELETE", "b", nil)
	require.Equal(t, []float64{2, 1}, gauges(t, node, "webhook_backlog", "webhooks_failing"))
	working.Store(true)
	pass(150)
	require.Equal(t, []float64{0, 0}, gauges(t, node, "webhook_backlog", "webhooks_failing"))
}
