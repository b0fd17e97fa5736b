package main_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestScopedKeysSurviveACrashAndACopyButNotARotation(t *testing.T) {
	onEachStore(t, func(t *testing.T, args ...string) {
		if args != nil { // a Redis is copied by way of its database
			args = append(args, "--database", "journal.db")
		}
		s := serveIn(t, t.TempDir(), testSecrets, args...)
		var made access.KeyInfo
		s.admin.OK("POST", "/v1/keys", `{"name":"crm","boards":["*"],"may":["read"]}`).Into(&made)
		status := func(s server) int { return s.admin.As(made.Key).Call("GET", "/v1/boards", nil).Status }

		s.Kill()
		_, stderr, err := execute(t, s.Config.Dir, testSecrets, binary, append([]string{"copy", "--to-data", "backup"}, args...)...)
		require.NoError(t, err, stderr)
		require.NoError(t, s.Restart(t.Context()))
		require.Equal(t, http.StatusOK, status(s))
		copied := serveIn(t, s.Config.Dir, testSecrets, "--data", "backup")
		require.Equal(t, http.StatusOK, status(copied))
		require.Contains(t, copied.admin.OK("GET", "/v1/audit", nil).Body, "key.create")

		s.keys(t, testSecrets, "rotate")
		require.Eventually(t, func() bool { return status(s) == http.StatusUnauthorized }, webtest.Patience, 10*time.Millisecond)
		require.Contains(t, s.admin.OK("GET", "/v1/audit?limit=1", nil).Body, "key.rotate")
	})
}
