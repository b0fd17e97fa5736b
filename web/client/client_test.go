package client_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/client"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A proxy stands between a client and a node. It passes a request on by calling next.
type proxy func(w http.ResponseWriter, r *http.Request, next http.Handler)

func direct(w http.ResponseWriter, r *http.Request, next http.Handler) { next.ServeHTTP(w, r) }

// start returns a node with a board called game, and a client that reaches it through a proxy.
func start(t *testing.T, config client.Config, through proxy) (*webtest.Node, *client.Client) {
	t.Helper()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", "{}")
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { through(w, r, node.Parts) }))
	t.Cleanup(front.Close)
	config.URL, config.Key = front.URL+"/", webtest.WriteKey
	c, err := client.New(config)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return node, c
}

func points(player string, n int) client.Score {
	return client.Score{Player: player, Score: client.Int(n)}
}

func rows(entries []client.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, fmt.Sprint(e.Rank, " ", e.Player, " ", e.Score))
	}
	return strings.Join(all, ", ")
}

func TestItImportsNoneOfTheServer(t *testing.T) {
	t.Parallel()
	modules, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}").Output()
	require.NoError(t, err)
	require.Contains(t, string(modules), "/web/client")
	for path := range strings.FieldsSeq(string(modules)) {
		require.Regexp(t, `^github\.com/(coder/websocket|go-json-experiment/json|rankcast/rankcast/web/client$)`, path)
	}
}

func TestScoresAndReadsKeepEveryField(t *testing.T) {
	t.Parallel()
	node, c := start(t, client.Config{}, direct)
	ctx := t.Context()
	node.OK("PUT", "laps", `{"decimals":3,"history":"all","format":{"kind":"time"},"tiebreak":"asc"}`)
	const player, largest = "a/b ?#%", "9007199254740.991"

	first, err := c.Submit(ctx, "laps", client.Score{Player: "bo", Score: "1:23.456", SkipRank: true})
	require.NoError(t, err)
	require.Equal(t, client.Result{ID: first.ID, Player: "bo", Score: "83.456", Tiebreak: client.Numbers{"0"}}, first)
	second, err := c.Submit(ctx, "laps", client.Score{Player: "bo", Score: client.Float(0.544), WithPrevious: true})
	require.NoError(t, err)
	require.Equal(t, []any{84.0, 1, client.Number("83.456")}, []any{second.Score.Float64(), second.Rank, second.Previous.Score})
	require.NoError(t, c.Call(ctx, "DELETE", "/v1/boards/laps/players/bo/scores/"+first.ID, nil, nil), "the id is the server's too")

	_, err = c.Submit(ctx, "laps", client.Score{
		Player: player, Score: largest, Tiebreak: 7, Name: "Ann", Meta: map[string]int{"level": 3}, Segments: []string{"kr"}, At: time.Now(),
	})
	require.NoError(t, err)
	standing, err := c.Player(ctx, "laps", player, client.Query{Around: 1, Fresh: true})
	require.NoError(t, err)
	require.Equal(t, client.Entry{Rank: 1, Player: player, Score: largest, Tiebreak: client.Numbers{"7"}, Name: "Ann", Meta: []byte(`{"level":3}`), Played: 1}, standing.Entry)
	require.Equal(t, []string{"kr"}, standing.Segments)
	require.Len(t, standing.Around, 2)

	page, err := c.Entries(ctx, "laps", client.Query{Limit: 1})
	require.NoError(t, err)
	for _, query := range []client.Query{{After: page.Next}, {Offset: 1}, {Players: []string{"bo"}}, {Other: url.Values{"min_rank": {"2"}}}} {
		page, err = c.Entries(ctx, "laps", query)
		require.NoError(t, err)
		require.Equal(t, "2 bo 0.544", rows(page.Entries), query)
	}
	_, err = c.Player(ctx, "laps", "bo", client.Query{Segment: "kr"})
	require.True(t, client.HasCode(err, "player_not_found"), err)
	_, err = c.Player(ctx, "laps", "..", client.Query{})
	require.True(t, client.HasCode(err, "invalid_request"), err)
}

func TestATryThatGetsNoReplyTimesOut(t *testing.T) {
	t.Parallel()
	_, c := start(t, client.Config{Timeout: 10 * time.Millisecond, Patience: -1}, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		<-withBodyKept(r).Context().Done() // the server notices a closed connection only once it has read the body
	})
	_, err := c.Submit(t.Context(), "game", points("ann", 5))
	require.True(t, client.IsOutage(err), err)
	_, err = c.Entries(t.Context(), "game", client.Query{})
	require.True(t, client.IsOutage(err), err)
}

func TestAScoreCountsOnceThroughEveryKindOfOutage(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	node, c := start(t, client.Config{}, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), withBodyKept(r)) // every try reaches the server
		switch tries.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		case 3:
			fmt.Fprint(w, `{"results":[{"error":{"code":"store_unavailable","message":"down"}}],"failed":1}`)
		default:
			next.ServeHTTP(w, r)
		}
	})
	result, err := c.Submit(t.Context(), "game", points("ann", 5))
	require.NoError(t, err)
	require.True(t, result.Duplicate)
	require.EqualValues(t, 4, tries.Load())
	require.Equal(t, "1 ann 5", webtest.Rows(node.Page("game/entries").Entries))
}

// withBodyKept returns a copy of a request, and leaves the original's body to be read again.
func withBodyKept(r *http.Request) *http.Request {
	body, _ := io.ReadAll(r.Body)
	clone := r.Clone(r.Context())
	r.Body, clone.Body = io.NopCloser(bytes.NewReader(body)), io.NopCloser(bytes.NewReader(body))
	return clone
}

func TestItGivesUpWithTheIDAndNeverRepeatsARefusalOrAnotherWrite(t *testing.T) {
	t.Parallel()
	var tries atomic.Int32
	_, c := start(t, client.Config{}, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if tries.Add(1); strings.Contains(r.URL.Path, "/game/") {
			w.Header().Set("Retry-After", "61") // past the patience
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if r.Method == http.MethodDelete {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	result, err := c.Submit(t.Context(), "game", points("ann", 5))
	require.True(t, client.IsOutage(err), err)
	require.NotEmpty(t, result.ID)
	_, err = c.Submit(t.Context(), "missing", points("ann", 5))
	require.True(t, client.HasCode(err, "board_not_found") && !client.IsOutage(err), err)
	require.True(t, client.IsOutage(c.Call(t.Context(), "DELETE", "/v1/boards/other", nil, nil)))

	outcomes, err := c.SubmitAll(t.Context(), "game", make([]client.Score, 2500))
	require.True(t, client.IsOutage(err) && client.IsOutage(outcomes[2499].Err), err)
	require.EqualValues(t, 4, tries.Load())
}

func TestARedirectCannotTurnAWriteIntoARead(t *testing.T) {
	t.Parallel()
	_, c := start(t, client.Config{}, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if moved, ok := strings.CutSuffix(r.URL.Path, "/old"); ok {
			http.Redirect(w, r, moved+"/game", http.StatusMovedPermanently)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	require.NoError(t, c.Call(t.Context(), "GET", "/v1/boards/old", nil, nil))
	require.ErrorContains(t, c.Call(t.Context(), "DELETE", "/v1/boards/old", nil, nil), "301 Moved")
}

func TestSubmitAllKeepsTheOrderWithinTheServersLimits(t *testing.T) {
	t.Parallel()
	node, c := start(t, client.Config{}, direct)
	node.OK("PUT", "game", `{"operator":"latest"}`)
	scores := make([]client.Score, 1800)
	for i := range scores {
		if scores[i] = points("ann", i); i >= 1100 { // these fill a batch's bytes before its count
			large := map[string]string{"text": strings.Repeat("x", 1000)}
			scores[i].Meta, scores[i].Details = large, large
		}
	}
	scores[3].Score, scores[4].Player = "1.5", "\xff"
	outcomes, err := c.SubmitAll(t.Context(), "game", scores)
	require.ErrorContains(t, err, "whole number")
	for i, outcome := range outcomes {
		if i == 3 || i == 4 {
			require.True(t, client.HasCode(outcome.Err, "invalid_request"), outcome.Err)
		} else {
			require.NoError(t, outcome.Err)
			require.Equal(t, client.Int(i), outcome.Score)
		}
	}
}
