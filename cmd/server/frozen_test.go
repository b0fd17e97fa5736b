//go:build unix

package main_test

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestANodeThatWakesWithRedisDownShowsNothing(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	proxy := redis.Proxy(t)
	admin, frozen := serve(t, "--redis", redis.URL()).admin, serve(t, "--redis", proxy.URL())
	admin.OK("PUT", "game", `{"public":true}`)
	admin.OK("POST", "game/scores", `{"player":"ann","score":1}`)
	anybody := frozen.admin.As("")
	viewer := anybody.Watch("game/live")
	viewer.Shows("1 ann 1")

	require.NoError(t, syscall.Kill(frozen.PID(), syscall.SIGSTOP))
	proxy.MutePubSub() // or the notices would wait in the node's socket
	admin.OK("PUT", "game", `{"public":false}`)
	admin.OK("DELETE", "game/players/ann", nil)
	redis.Kill()
	time.Sleep(2 * time.Second) // the length of the freeze
	require.NoError(t, syscall.Kill(frozen.PID(), syscall.SIGCONT))

	for _, path := range []string{"game/entries", "game/live", "game", "game/players/ann"} {
		anybody.Call("GET", path, nil).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
	}
	frame, err := viewer.Next()
	require.Error(t, err, frame.Text)
}
