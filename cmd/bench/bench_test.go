package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

func TestMain(m *testing.M) {
	serveHelperIfAsked()
	// The tests build the server, whose dependencies only the main module lists.
	if err := os.Chdir("../.."); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

func TestWithTheRealServer(t *testing.T) {
	t.Parallel()
	server, err := servertest.Build(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Run("every scenario runs at a tiny size", func(t *testing.T) { everyScenario(t, server) })
	t.Run("a wrong board fails the run", func(t *testing.T) { wrongBoard(t, server) })
}

// everyScenario runs each scenario once, on one store. The runs are parallel, because they mostly wait.
func everyScenario(t *testing.T, server string) {
	t.Parallel()
	dir := t.TempDir()
	const tiny = " --connections 4 --duration 20ms --rounds 1 --viewers 20 --write-rates 100 --rewrites 2 --rate 100" +
		" --linger 1ms --shards 2 --boards 5 --soak 1s --owners 20"
	runs := []string{
		"headline fanout write-id busy latency contend memory me --stores redis --players 1500 --chart=" + filepath.Join(dir, "chart.svg"),
		"kept strikes rerank open files windows shapes shards shard-rank wrk transfer queue --stores embedded --players 200",
		"rollover rows leagues teams --stores redis --players 200",
		"quiz reconnect stalled overload features names across --stores redis --players 200",
		"soak --stores embedded --players 200",
		"scale --players 200",
		"tour --stores embedded --players 100",
	}
	reports := make([]strings.Builder, len(runs))
	var group errgroup.Group
	for i, args := range runs {
		group.Go(func() error {
			return run(t.Context(), append(strings.Fields(args+tiny), "--server", server), &reports[i], io.Discard)
		})
	}
	require.NoError(t, group.Wait())

	var report strings.Builder
	for i := range reports {
		report.WriteString(reports[i].String())
	}
	for _, s := range scenarios {
		require.Regexp(t, "\\(`"+s.name+"`\\)\n\n(\\|.*\\|\n){3,}", report.String())
	}
	require.NotRegexp(t, `NaN|Inf`, report.String())

	file, err := os.ReadFile(filepath.Join(dir, "chart.svg"))
	require.NoError(t, err)
	var chart struct {
		Bars []struct{} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal(file, &chart))
	require.Len(t, chart.Bars, 4*2+1, "a store and the hand-written handler for four workloads, and the floor of the top 10")
}

func TestAPeriodEndsJustAfterTheMomentAskedFor(t *testing.T) {
	t.Parallel()
	soonest := time.Now().Add(time.Minute)
	period, end := periodEnding(soonest)
	length, err := time.ParseDuration(period)
	require.NoError(t, err)
	require.Zero(t, end.Unix()%int64(length.Seconds()))
	require.WithinRange(t, end, soonest, soonest.Add(10*time.Second))
	require.True(t, end.Add(-length).Before(time.Now()), "it has begun")
}

func wrongBoard(t *testing.T, server string) {
	t.Parallel()
	r, err := newRunner(options{Server: server, Players: minPlayers}, io.Discard)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.close()) })
	s, err := r.deploy(t.Context(), r.scope, embedded, boardSpec{})
	require.NoError(t, err)
	require.NoError(t, s.board.verify(t.Context(), s.node))

	s.board.scores[15].Add(1)
	require.ErrorContains(t, s.board.verify(t.Context(), s.node), playerID(15))
}

func TestRowsMustBeRankedAndInOrder(t *testing.T) {
	t.Parallel()
	b := &board{scores: make([]atomic.Int64, 3)}
	for player, score := range []int64{5, 5, 9} {
		b.scores[player].Store(score)
	}
	above := entry{playerID(0), 5, 1}
	second := func(row entry) error { return b.check(row, above, 2, []bool{true, false, false}) }
	require.NoError(t, second(entry{playerID(1), 5, 1}))
	require.Error(t, second(entry{playerID(1), 5, 2}), "a tie that is not shared")
	require.Error(t, second(above), "a player twice")
	require.Error(t, second(entry{playerID(2), 9, 2}), "a better score below")
	require.Error(t, second(entry{playerID(3), 0, 2}), "a stranger")

	b.settings = `"ties":"first"`
	require.NoError(t, second(entry{playerID(1), 5, 2}))
	require.Error(t, second(entry{playerID(1), 5, 3}), "a rank that is skipped")
}

func TestAPeerMustBeOnLoopback(t *testing.T) {
	t.Parallel()
	var addr loopback
	require.NoError(t, addr.UnmarshalText([]byte("http://127.0.0.1:8880/")))
	require.EqualValues(t, "127.0.0.1:8880", addr)
	require.ErrorContains(t, addr.UnmarshalText([]byte("http://192.0.2.1:8880")), "loopback")
}

func serve(t *testing.T, handler http.HandlerFunc) (addr string) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestRepliesAreChecked(t *testing.T) {
	t.Parallel()
	send := func(status int, body string) error {
		addr := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
		_, err := runFor(t.Context(), 20*time.Millisecond, stream{oneRank, addr, &board{scores: make([]atomic.Int64, 1)}, 2})
		return err
	}
	require.NoError(t, send(http.StatusOK, strings.Repeat(" ", 10_000)+`{"rank":1}`), "long enough to be chunked")
	require.ErrorContains(t, send(http.StatusServiceUnavailable, `{"rank":1}`), "503")
	require.ErrorContains(t, send(http.StatusOK, `{}`), "0 ranks")
}

func TestAViewerAnswersPingsAndNoticesThatItIsLeftBehind(t *testing.T) {
	t.Parallel()
	addr := serve(t, func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer socket.CloseNow() //nolint:errcheck // the test checks the viewer's side
		ctx := socket.CloseRead(t.Context())
		for _, best := range []int64{10, 12} {
			if socket.Write(ctx, websocket.MessageText, []byte(tenRows(best))) != nil || socket.Ping(ctx) != nil {
				return
			}
		}
	})
	v, err := join(t.Context(), addr, "/live")
	require.NoError(t, err)
	defer v.close()
	require.ErrorContains(t, v.watch(10, 15), "left behind by 3 writes")
}

func TestASkippedWriteCountsAsSeenWithTheNextFrame(t *testing.T) {
	t.Parallel()
	plan := schedule{start: time.Now(), interval: 10, writes: 4}
	v := &viewer{receipts: []receipt{{initialBest + 1, plan.start.Add(5)}, {initialBest + 4, plan.start.Add(100)}}}
	require.Equal(t, []time.Duration{5, 90, 80, 70}, plan.delays([]*viewer{v}))
}

func TestFiguresAndVerdicts(t *testing.T) {
	t.Parallel()
	latencies := make([]time.Duration, 200)
	for i := range latencies {
		latencies[i] = time.Duration(200 - i)
	}
	require.Equal(t, sample{rate: 100, p50: 100, p99: 198, worst: 200}, sampleOf(latencies, 2*time.Second))
	require.Equal(t, "≥ 0.85: **missed**", atLeast(0.849, 0.85, ""))
	require.Equal(t, "≤ 5 s: met", atMost(5, 5, " s"))
}
