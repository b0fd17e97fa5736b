package main_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

// A writerGroup is 16 writers, who each add to a player of their own and to one that they all share. They resend each
// score, with the same id, until some node acknowledges it.
type writerGroup struct {
	t            *testing.T
	writers      sync.WaitGroup
	stopping     atomic.Bool
	acknowledged atomic.Int64
	retried      atomic.Int64
	totals       [16]int
}

func startWriters(t *testing.T, nodes ...webtest.Client) *writerGroup {
	nodes[0].OK("PUT", "game", `{"public":true}`)
	c := &writerGroup{t: t}
	t.Cleanup(c.stop)
	for w := range c.totals {
		c.writers.Go(func() {
			for !c.stopping.Load() && c.post(nodes, w, fmt.Sprint("p", w)) && c.post(nodes, w, "shared") {
				c.totals[w]++
			}
		})
	}
	return c
}

func (c *writerGroup) post(nodes []webtest.Client, writer int, player string) bool {
	score := fmt.Sprintf(`{"player":%q,"score":1,"id":"%d-%d"}`, player, writer, c.totals[writer])
	for try := writer; c.t.Context().Err() == nil; try++ {
		switch reply := nodes[try%len(nodes)].Call("POST", "game/scores", score); reply.Status {
		case http.StatusOK:
			c.acknowledged.Add(1)
			return true
		case 0, http.StatusBadGateway, http.StatusServiceUnavailable:
			c.retried.Add(1)
			time.Sleep(20 * time.Millisecond)
		default:
			c.t.Errorf("%s: %d %s", score, reply.Status, reply.Body)
			return false
		}
	}
	return false
}

// progress returns once more scores have been acknowledged.
func (c *writerGroup) progress() {
	c.t.Helper()
	goal := c.acknowledged.Load() + 100
	require.Eventually(c.t, func() bool { return c.acknowledged.Load() >= goal }, webtest.Patience, time.Millisecond)
}

func (c *writerGroup) stop() {
	c.stopping.Store(true)
	c.writers.Wait()
}

// check stops the writers, and returns the rows of the board once it has found each score there exactly once.
func (c *writerGroup) check(reader webtest.Client) string {
	c.t.Helper()
	c.progress()
	c.stop()
	want, got, all := map[string]string{}, map[string]string{}, 0
	for w, total := range c.totals {
		if all += total; total > 0 {
			want[fmt.Sprint("p", w)] = fmt.Sprint(total)
		}
	}
	want["shared"] = fmt.Sprint(all)
	entries := reader.Page("game/entries?limit=100&fresh=true").Entries
	for _, e := range entries {
		got[e.Player] = string(e.Score)
	}
	require.Equal(c.t, want, got)
	return webtest.Rows(entries)
}

func TestKillingTheEmbeddedServerLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s := serve(t)
	writers := startWriters(t, s.admin)
	for range 4 {
		writers.progress()
		require.NoError(t, s.Restart(t.Context()))
	}
	writers.check(s.admin)
	require.Positive(t, writers.retried.Load())
}

func TestKillingANodeLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	a, b := serve(t, "--redis", redis.URL()), serve(t, "--redis", redis.URL())
	writers := startWriters(t, a.admin, b.admin)
	viewer := b.admin.Watch("game/live?limit=100")
	for range 3 {
		writers.progress()
		require.NoError(t, a.Restart(t.Context()))
	}
	writers.progress()
	a.Kill()
	viewer.Shows(writers.check(b.admin))
	require.Positive(t, writers.retried.Load())
}

func TestKillingRedisLosesAndDoublesNothingAndKeepsSockets(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	a, b := serve(t, "--redis", redis.URL()), serve(t, "--redis", redis.URL())
	writers := startWriters(t, a.admin, b.admin)
	viewer := b.admin.Watch("game/live?limit=100")
	for range 3 {
		writers.progress()
		retried := writers.retried.Load()
		redis.Kill()
		require.Eventually(t, func() bool { return writers.retried.Load() > retried }, webtest.Patience, time.Millisecond)
		redis.Restart()
	}
	viewer.Shows(writers.check(a.admin))
}

func TestWithRedisAwayWritesAreRefusedAndReadsSayStale(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]struct{ begin, end func(*redistest.Server) }{
		"dead":   {(*redistest.Server).Kill, func(s *redistest.Server) { s.Restart() }},
		"frozen": {(*redistest.Server).Pause, (*redistest.Server).Resume},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis := redistest.Start(t)
			c := serve(t, "--redis", redis.URL()).admin
			c.OK("PUT", "game", nil)
			c.OK("POST", "game/scores", `{"player":"ann","score":1}`)
			viewer := c.Watch("game/live?me=bo")
			viewer.Shows("1 ann 1")

			outage.begin(redis)
			// If these waited for Redis one after another, the last would time out.
			const score = `{"player":"bo","score":2,"id":"once"}`
			var callers sync.WaitGroup
			for range 20 {
				for _, call := range [][3]string{{"POST", "game/scores", score}, {"GET", "game/entries?limit=5"}} {
					callers.Go(func() {
						reply := c.Call(call[0], call[1], call[2])
						assert.Equal(t, http.StatusServiceUnavailable, reply.Status, reply.Body)
						assert.Contains(t, reply.Body, rank.CodeUnavailable)
						assert.NotEmpty(t, reply.Header.Get("Retry-After"))
					})
				}
			}
			callers.Wait()
			viewer.Until(func(f webtest.Frame) bool { return f.Stale })
			page := c.Page("game/entries")
			require.True(t, page.Stale)
			require.Equal(t, "1 ann 1", webtest.Rows(page.Entries))
			c.Watch("game/live").Until(func(f webtest.Frame) bool { return f.Stale })
			c.OK("GET", "/readyz", nil)

			outage.end(redis)
			require.Eventually(t, func() bool { return c.Call("POST", "game/scores", score).Status == http.StatusOK }, webtest.Patience, 20*time.Millisecond)
			ranked, shown := false, false
			viewer.Until(func(f webtest.Frame) bool {
				ranked = ranked || f.Text == `{"type":"me","player":"bo","rank":1,"score":2}`
				shown = shown || !f.Stale && webtest.Rows(f.Entries) == "1 bo 2, 2 ann 1"
				return ranked && shown
			})
		})
	}
}

func TestANodeRefusesScoresWhileRedisIsUnsafeAndReportsALoss(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	node := serve(t, "--redis", redis.URL())
	awaitLog := func(text string) {
		t.Helper()
		require.Eventually(t, func() bool { return strings.Contains(node.Logs(), text) }, webtest.Patience, 20*time.Millisecond, "waiting for %q", text)
	}
	const score = `{"player":"ann","score":1}`
	node.admin.OK("PUT", "game", nil)
	node.admin.OK("POST", "game/scores", score)

	require.NoError(t, redis.Client().ConfigSet(t.Context(), "appendonly", "no").Err())
	awaitLog("writes are refused while Redis is unsafe")
	node.admin.Call("POST", "game/scores", score).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)

	require.NoError(t, redis.Client().ConfigSet(t.Context(), "appendonly", "yes").Err())
	awaitLog("Redis is safe again")
	require.Eventually(t, func() bool { return node.admin.Call("POST", "game/scores", score).Status == http.StatusOK }, webtest.Patience, 20*time.Millisecond)
	require.Equal(t, "1 ann 2", webtest.Rows(node.admin.Page("game/entries?fresh=true").Entries))

	require.NotContains(t, node.Logs(), "lost a shard")
	require.NoError(t, redis.Client().FlushAll(t.Context()).Err())
	awaitLog("Redis has gone back or lost a shard")
}
