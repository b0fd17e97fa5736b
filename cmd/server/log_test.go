package main_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// jsonMessages fails the test unless each line is a JSON object of the log, and returns their messages and errors.
func jsonMessages(t *testing.T, output string) string {
	t.Helper()
	var messages []string
	for line := range strings.Lines(output) {
		var entry struct {
			Time    string `json:"time"`
			Level   string `json:"level"`
			Message string `json:"msg"`
			Error   string `json:"error"`
		}
		require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
		require.NotContains(t, []string{entry.Time, entry.Level, entry.Message}, "", line)
		messages = append(messages, entry.Message+": "+entry.Error)
	}
	return strings.Join(messages, "\n")
}

func TestEveryLineOfAServerIsJSONThroughAnOutage(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	node := serve(t, "--log-format", "json", "--redis", redis.URL())
	node.admin.OK("PUT", "game", nil)
	redis.Kill() // which makes go-redis log too
	node.admin.Call("POST", "game/scores", `{"player":"ann","score":1}`).Refused(503, rank.CodeUnavailable)
	require.Contains(t, node.admin.OK("GET", "/metrics", nil).Body, "\nrankcast_store_up 0\n")
	require.NoError(t, node.Stop())

	require.Empty(t, node.Stdout())
	require.Regexp(t, `(?s)serving.*a request failed: the store did not answer.*stopping`, jsonMessages(t, node.Logs()))
}

func TestAFailedStartIsReportedInJSON(t *testing.T) {
	t.Parallel()
	for cause, c := range map[string]struct{ env, args string }{
		"give --redis too":         {"", "--log-format json --database scores.db"},
		"--max-viewers":            {"", "--max-viewers 0 --log-format=json"},
		"unknown flag --colour":    {"", "--log-format json --colour"},
		"unknown flag --verbosity": {"RANKCAST_LOG_FORMAT=json", "--verbosity"},
	} {
		stdout, stderr, err := execute(t, t.TempDir(), strings.Fields(c.env), binary, strings.Fields(c.args)...)
		require.Error(t, err)
		require.Contains(t, jsonMessages(t, stdout+stderr), cause)
	}
	_, stderr, err := execute(t, t.TempDir(), nil, binary, "--log-format", "xml")
	require.Error(t, err)
	require.Contains(t, stderr, `must be one of "text","json"`)
}
