package client_test

import (
	"bufio"
	"context"
	"io"
	"iter"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/web/client"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestWatchReconnectsAndEndsWithARefusal(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	sockets := make(chan io.Closer, 100)
	node, c := start(t, client.Config{}, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			next.ServeHTTP(hijackRecorder{w, sockets}, r)
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), webtest.Patience)
	defer cancel()
	next, stop := iter.Pull2(c.Watch(ctx, "game", client.Query{Limit: 1, Me: "bo"}))
	defer stop()
	until := func(wanted func(client.View) bool) (view client.View, err error) {
		for view, err, _ = next(); err == nil && !wanted(view); {
			view, err, _ = next()
		}
		return view, err
	}

	node.OK("POST", "game/scores/batch", `{"scores":[{"player":"ann","score":5},{"player":"bo","score":3}]}`)
	_, err := until(func(v client.View) bool { return rows(v.Entries) == "1 ann 5" && v.Me.Rank == 2 })
	require.NoError(t, err)

	down.Store(true)
	require.NoError(t, (<-sockets).Close())
	kept, err := until(func(v client.View) bool { return v.Outage != nil && strings.Contains(v.Outage.Error(), "502") })
	require.NoError(t, err)
	node.OK("POST", "game/scores", `{"player":"bo","score":3}`)
	down.Store(false)
	view, err := until(func(v client.View) bool { return rows(v.Entries) == "1 bo 6" && v.Me.Rank == 1 })
	require.NoError(t, err)
	require.NoError(t, view.Outage)
	require.Equal(t, "1 ann 5", rows(kept.Entries), "an outage keeps the rows, and later frames leave them alone")

	node.OK("DELETE", "game", nil)
	_, err = until(func(client.View) bool { return false })
	require.True(t, client.HasCode(err, "board_not_found"), err)
	_, _, more := next()
	require.False(t, more)
}

func TestWatchEndsWithItsLoopOrItsContext(t *testing.T) {
	t.Parallel()
	_, c := start(t, client.Config{}, direct)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, err := range c.Watch(ctx, "game", client.Query{}) {
		require.NoError(t, err)
		break
	}
	var last error
	for _, last = range c.Watch(ctx, "game", client.Query{}) {
		cancel()
	}
	require.ErrorIs(t, last, context.Canceled)
}

// A hijackRecorder hands over each WebSocket's connection, so that a test can cut it.
type hijackRecorder struct {
	http.ResponseWriter
	sockets chan<- io.Closer
}

func (h hijackRecorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffer, err := http.NewResponseController(h.ResponseWriter).Hijack()
	h.sockets <- conn
	return conn, buffer, err
}
