package hub_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestQuietSocketsGetPingsAndHeartbeats(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{Ping: 20 * time.Millisecond})
	beating := n.Watch("game/live?heartbeat=true")
	beating.Shows("")
	for range 3 {
		require.Equal(t, "heartbeat", next(t, beating).Type)
	}

	pings := 0
	ctx, enough := context.WithTimeout(t.Context(), webtest.Patience)
	defer enough()
	quiet, _, err := websocket.Dial(ctx, n.URL+"/v1/boards/game/live", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		OnPingReceived: func(context.Context, []byte) bool {
			if pings++; pings == 3 {
				enough()
			}
			return true
		},
	})
	require.NoError(t, err)
	defer quiet.CloseNow() //nolint:errcheck // it is closed either way
	_, _, err = quiet.Read(ctx)
	require.NoError(t, err)
	_, text, _ := quiet.Read(ctx)
	require.Empty(t, text, "no heartbeat was asked for")
	require.GreaterOrEqual(t, pings, 3)
}

func TestAViewerWhoAnswersNoPingIsDropped(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{Ping: 20 * time.Millisecond, Stall: 50 * time.Millisecond})
	viewer := n.Watch("game/live")
	awaitStats(t, n, 0, 0, 1)
	require.EqualValues(t, -1, viewer.Closed())
}

var bulky = object{"bio": strings.Repeat("x", 1000)}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// This test is not parallel, because it measures the heap.
func TestStalledViewersDelayNobodyAndQueueNothing(t *testing.T) {
	n := alone(t, hub.Options{Ping: time.Hour, Stall: time.Hour})
	fill(n, 100, bulky)
	stalled := make([]webtest.Socket, 20)
	for i := range stalled {
		stalled[i] = n.Watch("game/live?limit=100")
	}
	reading, before := n.Watch("game/live?limit=100"), heap()
	const rounds = 50 // of 100 KB each: a queue would hold 100 MB
	leads := func(score int) func(webtest.Frame) bool {
		return func(f webtest.Frame) bool { return string(f.Entries[0].Score) == fmt.Sprint(score) }
	}
	for i := range rounds {
		add(n, "p0", 1)
		reading.Until(leads(1001 + i))
	}
	require.Less(t, heap()-before, int64(8<<20))

	frames := 0
	stalled[0].Until(func(f webtest.Frame) bool {
		frames++
		return leads(1000 + rounds)(f)
	})
	require.Less(t, frames, rounds/2, "one who reads again skips to the newest board")
}

func TestAViewerWhoMissedADeltaGetsASnapshot(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{Ping: time.Hour, Stall: time.Hour})
	fill(n, 100, bulky)
	stalled, reading := n.Watch("game/live?limit=100&delta=true"), n.Watch("game/live?limit=100&delta=true")
	want := next(t, reading).Page
	for range 20 {
		fill(n, 100, bulky)
		want = apply(t, want, next(t, reading))
	}
	page, snapshots, last := next(t, stalled).Page, 0, encoded(t, n.Page("game/entries?limit=100"))
	for encoded(t, page) != last {
		frame := next(t, stalled)
		if page = apply(t, page, frame); frame.Type == "snapshot" {
			snapshots++
		}
	}
	require.Positive(t, snapshots)
}

func TestAViewerWhoStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{Ping: time.Hour, Stall: 100 * time.Millisecond})
	fill(n, 100, bulky)
	n.Watch("game/live?limit=100")
	require.Eventually(t, func() bool {
		n.Call("POST", "game/scores", `{"player":"p0","score":1}`)
		_, _, dropped := n.Parts.Hub.Stats()
		return dropped > 0
	}, webtest.Patience, 10*time.Millisecond)
	awaitStats(t, n, 0, 0, 1)
}

func TestLimitsRefuseWithTheCureAndAreGivenBack(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{MaxViewers: 3, MaxViews: 2})
	n.Call("GET", "game/live?window=none", nil).Refused(http.StatusNotFound, rank.CodeNoWindow)
	n.Call("GET", "game/live", nil).Refused(http.StatusUpgradeRequired, rank.CodeUpgradeRequired)
	awaitStats(t, n, 0, 0, 0)

	n.Watch("game/live?limit=1")
	second := n.Watch("game/live?limit=2")
	require.Contains(t, n.Call("GET", "game/live?limit=3", nil).Refused(http.StatusServiceUnavailable, rank.CodeTooManyViews), "--max-views")
	n.Watch("game/live?limit=1&me=ann&delta=true")
	full := n.Call("GET", "game/live?limit=1", nil)
	require.Contains(t, full.Refused(http.StatusServiceUnavailable, rank.CodeTooManyViewers), "--max-viewers")
	require.NotEmpty(t, full.Header.Get("Retry-After"))

	require.NoError(t, second.Close(websocket.StatusNormalClosure, ""))
	awaitStats(t, n, 2, 1, 0)
	n.Watch("game/live?limit=3").Shows("")
}

func TestEachCloseCodeHasItsCause(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		code  websocket.StatusCode
		cause func(*webtest.Node, webtest.Socket)
	}{
		"the node stops":        {1012, func(n *webtest.Node, _ webtest.Socket) { n.Stop() }},
		"the client speaks":     {1003, func(_ *webtest.Node, s webtest.Socket) { _ = s.Write(t.Context(), websocket.MessageText, []byte("hi")) }},
		"the window is deleted": {4400, func(n *webtest.Node, _ webtest.Socket) { n.OK("DELETE", "game/windows/b", nil) }},
		"the board is private":  {4401, func(n *webtest.Node, _ webtest.Socket) { n.OK("PUT", "game", `{"public":false}`) }},
		"the board is deleted":  {4404, func(n *webtest.Node, _ webtest.Socket) { n.OK("DELETE", "game", nil) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := alone(t, hub.Options{})
			n.OK("PUT", "game", `{"windows":[{"name":"a"},{"name":"b"}]}`)
			viewer := n.As("").Watch("game/live?window=b&me=ann")
			viewer.Shows("")
			c.cause(n, viewer)
			require.Equal(t, c.code, viewer.Closed())
			awaitStats(t, n, 0, 0, 0)
		})
	}
}

func TestASocketEndsWithItsToken(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New(), func(o *webtest.Options) { o.Secrets[access.TokenSecret], o.Hub.Ping = nil, 50*time.Millisecond })
	n.OK("PUT", "game", nil)
	watch := func(life time.Duration) webtest.Socket {
		token, err := n.Parts.Keys.Sign(access.Grant{Boards: []string{"game"}, Expires: time.Now().Add(life)})
		require.NoError(t, err)
		return n.As("").Watch("game/live?token=" + token)
	}
	require.EqualValues(t, 4401, watch(3*time.Second).Closed())

	viewer := watch(time.Hour)
	viewer.Shows("")
	n.OK("POST", "/v1/keys/rotate", nil)
	require.EqualValues(t, 4401, viewer.Closed())
}

func TestNothingWrittenAfterABoardTurnsPrivateIsSent(t *testing.T) {
	onTwoNodes(t, `{}`, func(t *testing.T, writer, watched *webtest.Node) {
		keyed := watched.Watch("game/live?limit=1") // shares the view, and keeps it fresh
		for round := range 10 {
			writer.OK("PUT", "game", `{"public":true}`)
			secret := fmt.Sprint("secret", round)
			viewers := []webtest.Socket{watched.As("").Watch("game/live?limit=1&me=" + secret), watched.As("").Watch("game/live?player=" + secret)}
			writer.OK("PUT", "game", `{"public":false}`)
			add(writer, secret, 7770+round)
			watched.OK("GET", "game/entries?limit=1", nil)
			for _, viewer := range viewers {
				frame, err := viewer.Next()
				for ; err == nil; frame, err = viewer.Next() {
					require.NotContains(t, frame.Text, fmt.Sprint(7770+round))
				}
				require.EqualValues(t, 4401, websocket.CloseStatus(err))
			}
			keyed.Shows(fmt.Sprint("1 ", secret, " ", 7770+round))
		}
	})
}

func TestABoardMadeAgainIsAnotherBoard(t *testing.T) {
	onTwoNodes(t, `{"public":true}`, func(t *testing.T, writer, watched *webtest.Node) {
		add(writer, "A", 100)
		old := watched.As("").Watch("game/live")
		old.Shows("1 A 100")
		writer.OK("DELETE", "game", nil)
		writer.OK("PUT", "game", `{"public":true}`)
		add(writer, "B", 5)

		_, err := old.Next()
		require.EqualValues(t, 4404, websocket.CloseStatus(err))
		require.Equal(t, 1, watched.As("").Watch("game/live").Shows("1 B 5").Total)
	})
}

func TestViewersWhoComeAndGoLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{Ping: 10 * time.Millisecond})
	var visitors sync.WaitGroup
	for i := range 8 {
		visitors.Go(func() {
			for visit := range 25 {
				viewer := n.Watch(fmt.Sprintf("game/live?limit=%d&me=p%d", 1+visit%2, i%3))
				if add(n, fmt.Sprint("p", visit%3), 1); visit%5 == 0 {
					n.OK("PUT", "game", object{"title": fmt.Sprint(i, visit)})
				}
				if visit%2 == 0 {
					viewer.Until(func(f webtest.Frame) bool { return f.Type == "me" })
				}
				_ = viewer.CloseNow()
			}
		})
	}
	visitors.Wait()
	awaitStats(t, n, 0, 0, 0)
}

func TestNegativeOptionsTakeTheDefaults(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{MaxViewers: -1, MaxViews: -1, Ping: -1, Stall: -1})
	viewer := n.Watch("game/live?limit=1")
	add(n, "ann", 5)
	viewer.Shows("1 ann 5")
}
