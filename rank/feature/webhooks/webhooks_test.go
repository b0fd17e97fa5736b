package webhooks_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const day = 24 * time.Hour

var loopback = webhooks.Options{Networks: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}

// A node is an engine with a feed and webhooks, and a board called "game".
type node struct {
	ranktest.Node
	t     *testing.T
	feed  *feed.Feature
	hooks *webhooks.Feature
	clock *ranktest.Clock
}

func newNode(t *testing.T, s store.Store, options webhooks.Options) node {
	t.Helper()
	n := node{t: t, feed: feed.New(feed.Options{MaxRankChanges: 3}), clock: ranktest.NewClock(t, "2026-03-02T12:00:00Z")}
	n.hooks = webhooks.New(n.feed, options)
	t.Cleanup(n.hooks.Close)
	n.Node = ranktest.NewNode(s, rank.Options{Now: n.clock.Now, Log: ranktest.Quiet}, n.feed, n.hooks)
	n.NewBoard(t, "game", `{}`)
	return n
}

// append adds an event about each player.
func (n node) append(board string, t feed.Type, players ...string) {
	n.t.Helper()
	for _, player := range players {
		require.NoError(n.t, n.WithBoard(n.t.Context(), board, func(b *rank.Board) error {
			return n.feed.Append(n.t.Context(), b, t, player, func() (any, error) { return map[string]string{"player": player}, nil })
		}))
	}
}

func (n node) put(board, name string, spec webhooks.Spec) *webhooks.Status {
	n.t.Helper()
	status, _, err := n.hooks.Put(n.t.Context(), board, name, spec)
	require.NoError(n.t, err)
	return status
}

func (n node) status() *webhooks.Status {
	n.t.Helper()
	status, err := n.hooks.Get(n.t.Context(), "game", "hook")
	require.NoError(n.t, err)
	return status
}

func (n node) wait(d time.Duration) {
	n.t.Helper()
	n.clock.Advance(d)
	require.NoError(n.t, n.RunDueTasks(n.t.Context()))
}

// A delivery is a request that a receiver has verified.
type delivery struct {
	ID     string         `json:"id"`
	Type   string         `json:"type"`
	Data   jsontext.Value `json:"data"`
	Missed int            `json:"missed"`
}

// A receiver is a backend on loopback. It answers with the statuses that it was given, and then with 204.
type receiver struct {
	*httptest.Server
	mu       sync.Mutex
	secret   string
	statuses []int
	got      []delivery
}

// receive starts a receiver, and makes it the webhook called "hook".
func (n node) receive(types ...feed.Type) *receiver {
	r := new(receiver)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		var d delivery
		body, _ := io.ReadAll(request.Body)
		verifier, err := standardwebhooks.NewWebhook(r.secret)
		if assert.NoError(n.t, err) && assert.NoError(n.t, verifier.Verify(body, request.Header)) && assert.NoError(n.t, json.Unmarshal(body, &d)) {
			assert.Equal(n.t, d.ID, request.Header.Get("Webhook-Id"))
		}
		r.got, r.statuses = append(r.got, d), append(r.statuses, http.StatusNoContent)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(r.statuses[0])
		r.statuses = r.statuses[1:]
	}))
	n.t.Cleanup(r.Close)
	r.trust(n.put("game", "hook", webhooks.Spec{URL: r.URL, Types: types}).Secret)
	return r
}

func (r *receiver) trust(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.secret = secret
}

func (r *receiver) answer(statuses ...int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses = statuses
}

// take returns the deliveries since the last call.
func (r *receiver) take() (got []delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	got, r.got = r.got, nil
	return got
}

// players is take, with each delivery written as its player and any count of missed events.
func (r *receiver) players() (players []string) {
	for _, d := range r.take() {
		player := string(d.Data[len(`{"player":`) : len(d.Data)-1])
		if d.Missed > 0 {
			player += fmt.Sprint(" missed ", d.Missed)
		}
		players = append(players, player)
	}
	return players
}

func TestAReceiverThatFailsThreeTimesGetsEveryEventInOrder(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newNode(t, site(), loopback)
		n.append("game", feed.PeriodFinal, "before")
		r := n.receive()
		r.answer(500, 429, 307)
		n.append("game", feed.PeriodFinal, "ann")
		n.append("game", feed.RankChanged, "bo")
		n.append("game", feed.PeriodFinal, "cy")
		page, err := n.feed.Read(t.Context(), "game", "", 0)
		require.NoError(t, err)

		n.wait(0)
		for i, pause := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			n.wait(pause / 2)
			status := n.status()
			assert.Equal(t, i+1, status.Failures)
			assert.EqualValues(t, 3, status.Backlog)
			assert.Equal(t, page.Events[1].ID, status.LastError.Event)
			n.wait(pause / 2)
		}
		var want []delivery
		for _, i := range []int{1, 1, 1, 1, 2, 3} {
			want = append(want, delivery{ID: page.Events[i].ID, Type: string(page.Events[i].Type), Data: page.Events[i].Data})
		}
		assert.Equal(t, want, r.take())
		status := n.status()
		assert.Zero(t, status.Backlog)
		assert.Zero(t, status.Failures)
		assert.Empty(t, status.Secret)
		assert.Equal(t, "the receiver answered 307, and redirects are not followed", status.LastError.Message)
	})
}

func TestAnEventIsGivenUpAfterThreeDays(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), loopback)
	r := n.receive()
	r.answer(500, 500, 500)
	n.append("game", feed.PeriodFinal, "ann", "bo", "cy")
	n.wait(0)
	n.wait(3*day - time.Minute)
	assert.EqualValues(t, 3, n.status().Backlog)
	n.wait(time.Minute)
	n.wait(time.Minute)
	assert.Equal(t, []string{`"ann"`, `"ann"`, `"ann"`, `"bo" missed 1`, `"cy"`}, r.players())
	assert.EqualValues(t, 1, n.status().Missed)
}

func TestAWebhookIsToldOnlyOfTheDroppedEventsThatItWanted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		types []feed.Type
		want  []string
	}{
		{nil, []string{`"ann" missed 2`, `"3"`, `"4"`, `"5"`, `"bo"`}},
		{[]feed.Type{feed.PeriodFinal}, []string{`"ann"`, `"bo"`}},
	} {
		n := newNode(t, memstore.New(), loopback)
		r := n.receive(c.types...)
		r.answer(500, 500, 500)
		n.append("game", feed.PeriodFinal, "ann")
		n.wait(0)
		n.wait(time.Second)
		n.append("game", feed.RankChanged, "1", "2", "3", "4", "5")
		n.append("game", feed.PeriodFinal, "bo")
		n.wait(2 * time.Second)
		assert.Len(t, r.take(), 3, "a new event does not cut a pause short")
		assert.EqualValues(t, len(c.want), n.status().Backlog)
		n.wait(4 * time.Second)
		assert.Equal(t, c.want, r.players())
	}
}

func TestAnEraseReachesAnEventThatIsWaiting(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), loopback)
	r := n.receive()
	r.answer(500)
	n.append("game", feed.RankChanged, "ann")
	n.wait(0)
	require.NoError(t, n.Erase(t.Context(), "game", "ann", ""))
	require.NoError(t, n.Reset(t.Context(), "game"))
	n.wait(time.Second)
	assert.Equal(t, []string{`"ann"`, `null`}, r.players())
}

func TestPutKeepsTheBacklogAndTheSecretAndDeleteEndsThem(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), loopback)
	r := n.receive(feed.PeriodFinal)
	r.answer(500)
	n.append("game", feed.RankChanged, "unwanted")
	n.append("game", feed.PeriodFinal, "ann")
	n.wait(0)
	assert.Empty(t, n.put("game", "hook", webhooks.Spec{URL: r.URL + "/fixed"}).Secret)
	n.append("game", feed.RankChanged, "bo")
	n.wait(0)
	assert.Equal(t, []string{`"ann"`, `"ann"`, `"bo"`}, r.players())

	r.trust(n.put("game", "hook", webhooks.Spec{URL: r.URL, NewSecret: true}).Secret)
	outcome, err := n.hooks.Test(t.Context(), "game", "hook")
	require.NoError(t, err)
	assert.Equal(t, webhooks.Outcome{Delivered: true, Status: 204}, outcome)
	assert.Equal(t, "webhook.test", r.take()[0].Type)

	n.append("game", feed.RankChanged, "cy")
	require.NoError(t, n.hooks.Delete(t.Context(), "game", "hook"))
	n.wait(time.Minute)
	assert.Empty(t, r.take())
	require.ErrorContains(t, n.hooks.Delete(t.Context(), "game", "hook"), "no webhook")
}

func TestABoardListsALimitedNumberOfWebhooks(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), loopback)
	spec := webhooks.Spec{URL: n.receive().URL}
	for i := range webhooks.MaxPerBoard - 1 {
		n.put("game", fmt.Sprint("w", i), spec)
	}
	_, _, err := n.hooks.Put(t.Context(), "game", "extra", spec)
	require.ErrorContains(t, err, "may have 20 webhooks")
	n.put("game", "hook", spec)
	all, err := n.hooks.List(t.Context(), "game")
	require.NoError(t, err)
	assert.Len(t, all, webhooks.MaxPerBoard)
	assert.True(t, slices.ContainsFunc(all, func(s *webhooks.Status) bool { return s.Name == "hook" && s.Secret == "" }))

	require.NoError(t, n.DeleteBoard(t.Context(), "game"))
	n.NewBoard(t, "game", `{}`)
	all, err = n.hooks.List(t.Context(), "game")
	require.NoError(t, err)
	assert.Empty(t, all)
}
