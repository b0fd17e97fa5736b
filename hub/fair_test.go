package hub_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// A site is a node behind a proxy, with a public board called game and a private one called other.
type proxiedNode struct {
	*webtest.Node
	t *testing.T
}

func startSite(t *testing.T, options hub.Options) proxiedNode {
	t.Helper()
	options.Ping = time.Hour
	n := webtest.Start(t, memstore.New(), func(o *webtest.Options) { o.Hub, o.Proxies = options, []string{"127.0.0.1"} })
	n.OK("PUT", "game", `{"public":true,"guests":true,"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
	n.OK("PUT", "other", nil)
	return proxiedNode{n, t}
}

// dial connects as if from an address. It returns the socket, or else the body of the error reply.
func (s proxiedNode) dial(address, path string) (conn *websocket.Conn, refusal string) {
	s.t.Helper()
	conn, response, err := websocket.Dial(s.t.Context(), s.URL+"/v1/boards/"+path, &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		HTTPHeader: http.Header{"X-Forwarded-For": {address}},
	})
	if err != nil {
		require.NotNil(s.t, response, err)
		body, _ := io.ReadAll(response.Body)
		return nil, string(body)
	}
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn, ""
}

func (s proxiedNode) admits(address, path string) *websocket.Conn {
	s.t.Helper()
	conn, refusal := s.dial(address, path)
	require.Empty(s.t, refusal)
	return conn
}

func (s proxiedNode) refuses(address, path string, code rank.Code) {
	s.t.Helper()
	_, refusal := s.dial(address, path)
	require.Contains(s.t, refusal, code)
}

func (s proxiedNode) guestToken() string {
	var guest struct {
		Token string `json:"token"`
	}
	s.As("").OK("POST", "game/guests", `{"name":"Guest"}`).Into(&guest)
	return guest.Token
}

const greedy, modest = "192.0.2.1", "192.0.2.2"

func TestACallerWithEveryViewGivesWayToOthers(t *testing.T) {
	t.Parallel()
	s := startSite(t, hub.Options{MaxViews: 6})
	s.admits(greedy, "game/live?window=daily")
	popular := s.As("").Watch("game/live?window=daily")
	for i := range 5 {
		s.admits(greedy, fmt.Sprint("game/live?segment=none", i))
	}
	s.refuses(greedy, "game/live?segment=more", rank.CodeTooManyViews)
	s.admits(greedy, "game/live")
	require.Zero(t, s.Parts.Hub.Shed(), "a default view takes nobody's place")

	ann := s.AsPlayer("ann", "other")
	ann.Watch("other/live?limit=5").Shows("")
	ann.Watch("other/live?limit=6").Shows("")
	s.admits(modest, "game/live?segment=mine")
	require.EqualValues(t, 3, s.Parts.Hub.Shed())
	s.refuses(greedy, "game/live?segment=more", rank.CodeTooManyViews)

	add(s.Node, "A", 1)
	popular.Shows("1 A 1")
}

func TestAViewerWhoIsShedIsToldToComeBack(t *testing.T) {
	t.Parallel()
	s := startSite(t, hub.Options{MaxViewers: 2})
	closed := make(chan error, 2)
	for range 2 {
		viewer := s.As("").Watch("game/live")
		go func() {
			var err error
			for err == nil {
				_, err = viewer.Next()
			}
			closed <- err
		}()
	}
	s.Watch("other/live").Shows("")
	cause, _ := errors.AsType[websocket.CloseError](<-closed)
	require.Equal(t, websocket.CloseError{Code: 1013, Reason: string(rank.CodeTooManyViewers)}, cause)
	s.refuses(modest, "game/live", rank.CodeTooManyViewers) // equals do not take each other's places
	awaitStats(t, s.Node, 2, 2, 0)
}

func TestGuestTokensAndAnIPv6NetworkAreOneCaller(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		address func(i int) string
		token   func(proxiedNode) string
	}{
		"guests":              {func(int) string { return greedy }, proxiedNode.guestToken},
		"a /64":               {func(i int) string { return fmt.Sprint("2001:db8::", i) }, nil},
		"one player's tokens": {func(i int) string { return fmt.Sprint("198.51.100.", i) }, func(s proxiedNode) string { return s.AsPlayer("ann", "game").Credential }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startSite(t, hub.Options{MaxViewers: 3})
			path := func() string {
				if c.token == nil {
					return "game/live"
				}
				return "game/live?token=" + c.token(s)
			}
			for i := range 3 {
				s.admits(c.address(i), path())
			}
			s.refuses(c.address(3), path(), rank.CodeTooManyViewers)
			s.admits("2001:db8:0:1::1", "game/live")
		})
	}
}

func TestEverySpellingOfAViewIsOneView(t *testing.T) {
	t.Parallel()
	s := startSite(t, hub.Options{})
	day := time.Now().UTC().Format(time.DateOnly)
	for i, period := range []string{day, day + "T00:00:00.001Z", day + "t12:00:00%2B01:00"} {
		s.admits(greedy, "game/live?window=daily&period="+period+"&min_score="+[]string{"50", "5e1", "50.00"}[i])
	}
	awaitStats(t, s.Node, 3, 1, 0)
}

// This test is not parallel, because it measures the heap.
func TestLargeViewsAreBoundedInBytes(t *testing.T) {
	s := startSite(t, hub.Options{MaxViews: 300})
	fill(s.Node, 200, bulky)
	small, before := s.As("").Watch("game/live?limit=1"), heap()
	for offset := range 100 { // over 30 MB, as rows, entries and frames
		s.dial(greedy, fmt.Sprint("game/live?limit=100&min_rank=", 1+offset))
	}
	require.Less(t, heap()-before, int64(12<<20))
	s.refuses(greedy, "game/live?limit=100&min_rank=101", rank.CodeTooManyViews)
	s.admits(modest, "game/live?limit=100")

	add(s.Node, "A", 9000)
	small.Shows("1 A 9000")
}

func TestWhatWaitsForStalledViewersIsBoundedInBytes(t *testing.T) {
	t.Parallel()
	s := startSite(t, hub.Options{MaxViews: 1, Stall: time.Hour})
	fill(s.Node, 100, bulky)
	for range 300 {
		s.admits(greedy, "game/live?limit=100")
	}
	other := s.Watch("other/live")
	require.Eventually(t, func() bool {
		s.Call("POST", "game/scores", `{"player":"p0","score":1}`)
		return s.Parts.Hub.Shed() > 0
	}, webtest.Patience, 50*time.Millisecond)
	s.OK("POST", "other/scores", `{"player":"A","score":1}`)
	other.Shows("1 A 1")
}

func TestFriendsViewsDoNotHoldUpRanks(t *testing.T) {
	t.Parallel()
	const views = 300 // six seconds of look-ups
	s := startSite(t, hub.Options{})
	var friends strings.Builder
	for i := range 99 {
		fmt.Fprint(&friends, "&player=p", i)
	}
	for i := range views {
		s.admits(greedy, fmt.Sprint("game/live?player=x", i, friends.String()))
	}
	followers := map[string]webtest.Socket{"game": s.Watch("game/live?me=ann"), "other": s.Watch("other/live?me=ann")}
	for _, follower := range followers {
		sends(follower, `{"type":"me","player":"ann","rank":null,"score":0}`)
	}

	s.Parts.Hub.Overspend(time.Second) // so that all are waiting when the first is served
	_, before := s.Parts.Cache.Stats()
	add(s.Node, "p0", 1)
	require.Eventually(t, func() bool { _, refills := s.Parts.Cache.Stats(); return refills > before+5 }, webtest.Patience, time.Millisecond)
	for name, follower := range followers {
		s.OK("POST", name+"/scores", `{"player":"ann","score":5}`)
		sends(follower, `{"type":"me","player":"ann","rank":1,"score":5}`)
	}
	_, after := s.Parts.Cache.Stats()
	require.Less(t, after-before, uint64(views), "the ranks came after every view")
}
