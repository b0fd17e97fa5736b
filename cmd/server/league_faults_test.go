package main_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/leagues"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

const (
	leaguePeriod                 = 2 * time.Second
	groupSize, promoted, demoted = 5, 2, 1
	leagueWriters, playersEach   = 4, 6

	pollInterval = 50 * time.Millisecond
)

var leagueTiers = []string{"bronze", "silver", "gold", "diamond"}

// Nodes and Redis are killed as periods end, when results are being recorded and players seated.
func TestALeagueHasOneTrueOutcomeForEachPeriodWhenNodesAreKilled(t *testing.T) {
	t.Parallel()
	t.Run("Redis comes back with its files", func(t *testing.T) {
		t.Parallel()
		redis := redistest.Start(t)
		r := startLeagueRun(t, "--redis", redis.URL())
		r.atRollover(-5*time.Millisecond, func() { redis.Restart() })
		r.atRollover(30*time.Millisecond, func() { r.restart(0) })
		r.atRollover(0, func() {
			r.nodes[0].Kill()
			r.nodes[1].Kill()
			redis.Restart()
			r.restart(0)
			r.restart(1)
		})
		r.whileDelivering(func() { r.restart(0); r.restart(1) })
		r.finish()
	})
	t.Run("Redis comes back empty, beside a database", func(t *testing.T) {
		t.Parallel()
		redis := redistest.Start(t, forgetful...)
		r := startLeagueRun(t, "--redis", redis.URL(), "--database", pgtest.Start(t).URL())
		r.atRollover(0, func() { r.restart(0) })
		r.atRollover(-5*time.Millisecond, func() { redis.Restart() })
		r.atRollover(60*time.Millisecond, func() { r.restart(1) })
		r.atRollover(40*time.Millisecond, func() { redis.Restart() })
		r.finish()
	})
}

// A seat is a player in a group.
type seat struct{ player, tier, group string }

// A leagueRun is a league on two nodes, with writers, a reader of results and a webhook's receiver.
type leagueRun struct {
	t            *testing.T
	nodes        [2]server
	clients      sync.WaitGroup
	stopping     atomic.Bool
	acknowledged atomic.Int64
	retried      atomic.Int64
	hold         chan chan struct{} // a delivery of period.final that takes a channel from it fails once that is closed

	mu         sync.Mutex
	totals     map[string]int      // each player's acknowledged points
	counted    map[seat]int        // those whose reply said where they counted; that of a duplicate does not
	seen       map[string][]string // the different results that were read for each period
	deliveries []feed.Event
}

func startLeagueRun(t *testing.T, args ...string) *leagueRun {
	t.Helper()
	args = append(args, "--webhook-networks", "127.0.0.1")
	r := &leagueRun{
		t: t, nodes: [2]server{serve(t, args...), serve(t, args...)}, hold: make(chan chan struct{}),
		totals: map[string]int{}, counted: map[seat]int{}, seen: map[string][]string{},
	}
	r.nodes[0].admin.OK("PUT", "game", map[string]any{
		"shards": 2, "announce": 1,
		"league": map[string]any{"tiers": leagueTiers, "size": groupSize, "promote": promoted, "demote": demoted},
		"windows": []map[string]any{
			{"name": "round", "every": leaguePeriod.String(), "grace": "0s", "prizes": []results.Prize{{Name: "cup", Ranks: []int{1, 1}}}},
		},
	})
	r.startReceiver()
	t.Cleanup(r.stop)
	for writer := range leagueWriters {
		r.clients.Go(func() { r.write(writer) })
	}
	r.clients.Go(r.readResults)
	return r
}

func (r *leagueRun) stop() {
	r.stopping.Store(true)
	r.clients.Wait()
}

// write posts scores for a writer's own players, and repeats each until it is acknowledged.
func (r *leagueRun) write(writer int) {
	random := rand.New(rand.NewPCG(uint64(writer), 0))
	for n := 0; !r.stopping.Load(); n++ {
		time.Sleep(pollInterval)
		player, points := fmt.Sprint("p", writer*playersEach+random.IntN(playersEach)), 1+random.IntN(3)
		var reply webtest.Reply
		for try := n + writer; ; try++ {
			reply = r.nodes[try%2].admin.Call("POST", "game/scores", map[string]any{"player": player, "score": points, "id": fmt.Sprint(n)})
			if reply.Status != 0 && reply.Status != http.StatusServiceUnavailable {
				break
			}
			if r.retried.Add(1); r.t.Context().Err() != nil {
				return
			}
			time.Sleep(pollInterval)
		}
		var row struct {
			Duplicate bool             `json:"duplicate"`
			League    leagues.Standing `json:"league"`
		}
		if !assert.Equal(r.t, http.StatusOK, reply.Status, reply.Body) || !assert.NoError(r.t, json.Unmarshal([]byte(reply.Body), &row)) {
			return
		}
		r.mu.Lock()
		if r.totals[player] += points; !row.Duplicate {
			r.counted[seat{player, row.League.Tier, row.League.Group}] += points
		}
		r.mu.Unlock()
		r.acknowledged.Add(1)
	}
}

// readResults keeps asking for the last period's results, which also has them recorded as soon as it ends.
func (r *leagueRun) readResults() {
	for n := 0; !r.stopping.Load(); n++ {
		time.Sleep(pollInterval)
		var page results.Page
		reply := r.nodes[n%2].admin.Call("GET", "game/results?period=previous", nil)
		if reply.Status == http.StatusOK && assert.NoError(r.t, json.Unmarshal([]byte(reply.Body), &page)) {
			r.mu.Lock()
			r.seen[page.Period] = slices.Compact(append(r.seen[page.Period], reply.Body))
			r.mu.Unlock()
		}
	}
}

func (r *leagueRun) startReceiver() {
	var verifier atomic.Pointer[standardwebhooks.Webhook]
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		var event feed.Event
		if err != nil || !assert.NoError(r.t, verifier.Load().Verify(body, request.Header)) || !assert.NoError(r.t, json.Unmarshal(body, &event)) {
			w.WriteHeader(http.StatusBadRequest) // err means that the sender was killed
			return
		}
		if event.Type == feed.PeriodFinal {
			select {
			case released := <-r.hold:
				<-released
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			default:
			}
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.deliveries = append(r.deliveries, event)
	}))
	r.t.Cleanup(receiver.Close)
	var made struct {
		Secret string `json:"secret"`
	}
	r.nodes[0].admin.OK("PUT", "game/webhooks/all", map[string]any{"url": receiver.URL}).Into(&made)
	v, err := standardwebhooks.NewWebhook(made.Secret)
	require.NoError(r.t, err)
	verifier.Store(v)
}

// progress returns once more scores have been acknowledged.
func (r *leagueRun) progress() {
	r.t.Helper()
	goal := r.acknowledged.Load() + 40
	require.Eventually(r.t, func() bool { return r.acknowledged.Load() >= goal }, webtest.Patience, pollInterval)
}

// atRollover calls harm at an offset from the end of a period. If it comes late, the run is only less hard.
func (r *leagueRun) atRollover(offset time.Duration, harm func()) {
	r.t.Helper()
	r.progress()
	time.Sleep(time.Until(time.Now().Truncate(leaguePeriod).Add(leaguePeriod + offset)))
	harm()
}

// whileDelivering calls harm while a node waits for the receiver, which never takes that delivery.
func (r *leagueRun) whileDelivering(harm func()) {
	r.t.Helper()
	released := make(chan struct{})
	defer close(released)
	select {
	case r.hold <- released:
		harm()
	case <-time.After(2 * webtest.Patience):
		r.t.Fatal("no period.final was delivered")
	}
}

// restart kills a node, and starts it again once a writer has been refused.
func (r *leagueRun) restart(node int) {
	r.t.Helper()
	before := r.retried.Load()
	r.nodes[node].Kill()
	require.Eventually(r.t, func() bool { return r.retried.Load() > before }, webtest.Patience, pollInterval)
	require.NoError(r.t, r.nodes[node].Restart(r.t.Context()))
}
