package redisstore_test

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore"
)

// A logRecorder keeps the lines that a store logs.
type logRecorder struct {
	mu    sync.Mutex
	lines []string
}

// debugLog gets the messages of go-redis in all tests.
var debugLog logRecorder

func (l *logRecorder) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (l *logRecorder) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, string(line))
	return len(line), nil
}

// count returns the number of lines that have all the texts.
func (l *logRecorder) count(texts ...string) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.lines {
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) }) {
			n++
		}
	}
	return n
}

func (l *logRecorder) await(t *testing.T, texts ...string) {
	t.Helper()
	require.Eventually(t, func() bool { return l.count(texts...) > 0 }, waitTimeout, poll, "no line has %q", texts)
}

func withLog(options redisstore.Options) (redisstore.Options, *logRecorder) {
	log := &logRecorder{}
	options.Log = log.logger()
	return options, log
}

// openLogged returns a store that is listening, as a node's is.
func openLogged(t *testing.T, url string, options redisstore.Options) (*redisstore.Store, *logRecorder) {
	t.Helper()
	options, log := withLog(options)
	s := openWith(t, url, options)
	listen(t, s)
	return s, log
}
