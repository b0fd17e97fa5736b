package main_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestABadStartIsRefusedWithTheCure(t *testing.T) {
	t.Parallel()
	running, dir := serve(t), t.TempDir()
	unsafe := redistest.Start(t, "--appendonly", "no")
	evicting := redistest.Start(t, "--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru")
	for cure, args := range map[string][]string{
		"--volatile":        {"--redis", unsafe.URL()},
		"noeviction":        {"--redis", evicting.URL()},
		"redis://HOST:PORT": {"--redis", "redis://:hunter2#@" + unsafe.Addr()},
		"WRONGPASS":         {"--redis", "redis://nobody:hunter2@" + unsafe.Addr()},
		"its own folder":    {"--data", filepath.Join(running.Config.Dir, "rankcast-data")},
		"another address":   {"--addr", running.Addr()},
		"10.0.0.0/8":        {"--trusted-proxies", "nginx"},
		"a webhook network": {"--webhook-networks", "office"},
		"https://boards":    {"--public-url", "https://me:hunter2@boards.example"},
		"1s or more":        {"--retry-window", "0s"},
		"1 or more":         {"--max-viewers", "0"},
		"such as 512MB":     {"--cache-memory", "512"},
	} {
		stdout, stderr, err := execute(t, dir, nil, binary, append([]string{"--addr", "127.0.0.1:0"}, args...)...)
		require.Error(t, err, args)
		require.Contains(t, stderr, cure)
		require.NotContains(t, stdout+stderr, "hunter2")
	}
	running.admin.OK("PUT", "game", nil)
	serve(t, "--redis", unsafe.URL(), "--volatile").admin.OK("PUT", "game", nil)
}

func TestSIGTERMFinishesAcceptedWritesAndTellsViewersToReconnect(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.admin.OK("PUT", "game", nil)
	viewer := s.admin.Watch("game/live")
	viewer.Shows("")

	// The server asks for the body once it has accepted the request.
	const body = `{"player":"ann","score":7}`
	conn, err := net.Dial("tcp", s.Addr())
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/boards/game/scores HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", webtest.WriteKey, len(body))
	replies := bufio.NewReader(conn)
	status := func() int {
		response, err := http.ReadResponse(replies, nil)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	require.Equal(t, http.StatusContinue, status())

	stopped := make(chan error, 1)
	go func() { stopped <- s.Stop() }()
	require.Eventually(t, func() bool { return s.admin.Call("GET", "/readyz", nil).Status != http.StatusOK }, webtest.Patience, 5*time.Millisecond)
	_, err = io.WriteString(conn, body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status())
	require.EqualValues(t, 1012, viewer.Closed())
	require.NoError(t, <-stopped)

	require.NoError(t, s.Restart(t.Context()))
	s.admin.Watch("game/live").Shows("1 ann 7")
}

// runPrinted runs, in one shell, the commands that a server has printed, and returns what they print.
func runPrinted(t *testing.T, s server) string {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(s.Stdout(), "Bearer") }, webtest.Patience, 5*time.Millisecond)
	script := []string{"set -eu"}
	for _, match := range regexp.MustCompile(`(?m): +((?:curl|export) .*)$`).FindAllStringSubmatch(s.Stdout(), -1) {
		script = append(script, match[1])
	}
	stdout, stderr, err := execute(t, s.Config.Dir, nil, "sh", "-c", strings.Join(script, "\n"))
	require.NoError(t, err, stderr)
	require.NotContains(t, stdout, `"error"`)
	return stdout
}

func TestThePrintedCommandsWorkAsPrinted(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{nil, {"--data", "it's my $data?"}, {"--redis", redistest.Start(t).URL() + "/1?dial_timeout=5s&read_timeout=5s"}} {
		s := serveIn(t, t.TempDir(), nil, args...)
		require.Contains(t, runPrinted(t, s), `"name":"first"`)
		require.Contains(t, s.Stdout(), s.URL()+"/console\n")
		s.admin.As("").OK("GET", "first/entries", nil)
	}
}

func TestTheDemoMovesAndTakesThePrintedScore(t *testing.T) {
	t.Parallel()
	s := serveIn(t, t.TempDir(), nil, "--demo")
	require.Contains(t, runPrinted(t, s), `{"player":"you","score":50000,"rank":1}`)
	visitor := s.admin.As("")
	for _, page := range []string{"/b/arcade", "/b/quiz/play", "/console"} {
		require.Contains(t, s.Stdout(), s.URL()+page+"\n")
		require.Contains(t, visitor.OK("GET", page, nil).Body, "<html")
	}

	for _, name := range []string{"arcade", "tournament", "trending"} {
		viewer := visitor.Watch(name + "/live?limit=100")
		first := viewer.Until(func(f webtest.Frame) bool { return f.Total > 0 })
		viewer.Until(func(f webtest.Frame) bool { return webtest.Rows(f.Entries) != webtest.Rows(first.Entries) })
	}
	for _, window := range []string{"daily&period=previous", "carried", "decayed", "last-7-days"} {
		visitor.Watch("trending/live?window=" + window).Until(func(f webtest.Frame) bool { return f.Total > 0 })
	}
	awaitPromotion(t, s)
	require.NoError(t, s.Stop())
	require.NotRegexp(t, "level=(WARN|ERROR)", s.Logs())
}

func TestTheDemoLeavesAUsersBoardAlone(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.admin.OK("PUT", "arcade", nil)
	s.Config.Args = []string{"--demo"}
	require.NoError(t, s.Restart(t.Context()))
	viewer := s.admin.Watch("tournament/live?limit=100")
	for range 2 {
		viewer.Until(func(webtest.Frame) bool { return true })
	}
	require.Zero(t, s.admin.Page("arcade/entries").Total)
	require.Contains(t, s.admin.OK("GET", "arcade", nil).Body, `"public":false`)
}
