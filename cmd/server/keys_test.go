package main_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

// keys runs `rankcast keys` beside a server, with its flags, and returns the secrets by variable.
func (s server) keys(t *testing.T, env []string, args ...string) map[string]string {
	t.Helper()
	stdout, stderr, err := execute(t, s.Config.Dir, env, binary, append(append([]string{"keys"}, args...), s.Config.Args...)...)
	require.NoError(t, err, stderr)
	secrets := map[string]string{}
	for line := range strings.Lines(stdout) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		secrets[name] = value
	}
	return secrets
}

// status is how a server answers the admin key among some secrets.
func (s server) status(secrets map[string]string) int {
	return s.admin.As(secrets["RANKCAST_ADMIN_KEY"]).Call("GET", "/v1/boards", nil).Status
}

// onEachStore runs a story with the flags for the embedded store, and for a Redis.
func onEachStore(t *testing.T, story func(t *testing.T, args ...string)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		story(t)
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		story(t, "--redis", redistest.Start(t).URL())
	})
}

func TestKeysAreShownAndRotatedWithTheServerRunningOrNot(t *testing.T) {
	onEachStore(t, func(t *testing.T, args ...string) {
		s := serveIn(t, t.TempDir(), nil, args...)
		first := s.keys(t, nil)
		require.Len(t, first, 3)
		require.Equal(t, http.StatusOK, s.status(first))

		second := s.keys(t, nil, "rotate")
		require.Eventually(t, func() bool { return s.status(second) == http.StatusOK }, webtest.Patience, 10*time.Millisecond)
		require.Equal(t, http.StatusUnauthorized, s.status(first))

		s.Kill()
		require.Equal(t, second, s.keys(t, nil))
		third := s.keys(t, nil, "rotate")
		require.NoError(t, s.Restart(t.Context()))
		require.Equal(t, http.StatusOK, s.status(third))
		require.Equal(t, http.StatusUnauthorized, s.status(second))
		for name := range first {
			require.NotEqual(t, first[name], second[name])
			require.NotEqual(t, second[name], third[name])
		}
	})
}

func TestARotationWithdrawsKeysThatWereExportedToTheServer(t *testing.T) {
	onEachStore(t, func(t *testing.T, args ...string) {
		s := serveIn(t, t.TempDir(), nil, args...)
		old := s.keys(t, nil)
		var exported []string
		for name, value := range old {
			exported = append(exported, name+"="+value)
		}
		require.NoError(t, s.Stop())
		s = serveIn(t, s.Config.Dir, exported, args...)
		require.Equal(t, http.StatusOK, s.status(old))

		renewed := s.keys(t, exported, "rotate")
		require.Eventually(t, func() bool { return s.status(renewed) == http.StatusOK }, webtest.Patience, 10*time.Millisecond)
		require.Equal(t, http.StatusUnauthorized, s.status(old))

		s.Kill()
		require.NoError(t, s.Restart(t.Context()))
		require.Equal(t, http.StatusUnauthorized, s.status(old))
		require.Equal(t, http.StatusOK, s.status(renewed))
		require.Equal(t, renewed, s.keys(t, exported))

		s.admin.As(renewed["RANKCAST_ADMIN_KEY"]).OK("PUT", "game", nil)
		_, stderr, err := execute(t, s.Config.Dir, exported, binary, append([]string{"imports", "game", "--addr", s.Addr()}, args...)...)
		require.NoError(t, err, stderr)
	})
}

func TestSecretsThatTheOperatorChoseAreShownAndNeverRotated(t *testing.T) {
	onEachStore(t, func(t *testing.T, args ...string) {
		s := serveIn(t, t.TempDir(), testSecrets, args...)
		_, stderr, err := execute(t, s.Config.Dir, testSecrets, binary, append([]string{"keys", "rotate"}, args...)...)
		require.Error(t, err)
		require.Contains(t, stderr, "every secret is set in the environment")
		require.NotContains(t, stderr, "try again")

		stdout, _, err := execute(t, t.TempDir(), testSecrets, binary, "keys")
		require.NoError(t, err, "they need no data")
		require.ElementsMatch(t, testSecrets, strings.Fields(stdout))
	})
}

func TestKeysNeverPrintsAKeyThatTheServerDoesNotUse(t *testing.T) {
	t.Parallel()
	s := serveIn(t, t.TempDir(), testSecrets[:1])
	require.NotContains(t, s.keys(t, nil), "RANKCAST_ADMIN_KEY")
	_, stderr, err := execute(t, s.Config.Dir, nil, binary, "keys", "rotate")
	require.Error(t, err)
	require.Contains(t, stderr, "set RANKCAST_ADMIN_KEY")
	require.Equal(t, webtest.AdminKey, s.keys(t, testSecrets[:1], "rotate")["RANKCAST_ADMIN_KEY"])

	require.NoError(t, s.Stop())
	require.NotContains(t, s.keys(t, nil, "rotate"), "RANKCAST_ADMIN_KEY")
}

func TestKeysWithNoDataSaysWhatToDoAndMakesNone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, args := range [][]string{{"keys"}, {"keys", "rotate"}} {
		_, stderr, err := execute(t, dir, nil, binary, args...)
		require.Error(t, err)
		require.Contains(t, stderr, "start the server first")
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, files)
}

func TestNoSecretReachesTheOutput(t *testing.T) {
	t.Parallel()
	const password = "password-of-redis"
	redis := redistest.Start(t, "--user", "app", "on", ">"+password, "~*", "&*", "+@all")
	s := serveIn(t, t.TempDir(), testSecrets[:1], "--redis", "redis://app:"+password+"@"+redis.Addr())
	s.admin.OK("PUT", "game", nil)
	token := s.admin.AsPlayer("ann", "game").Credential
	secrets := []string{password, token}
	for _, value := range s.keys(t, testSecrets[:1]) {
		secrets = append(secrets, value)
	}
	s.admin.As("").Watch("game/live?token=" + token).Shows("")

	redis.Kill()
	s.admin.As("").Call("GET", "game/live?limit=3&token="+token, nil).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
	var replies strings.Builder
	for _, secret := range secrets {
		replies.WriteString(s.admin.As("").Call("GET", "game/live?token="+secret, nil).Body)
		replies.WriteString(s.admin.As(secret).Call("POST", "game/scores", `{"player":"ann","score":1}`).Body)
		replies.WriteString(s.admin.As(secret+"..").Call("GET", "game", nil).Body)
	}
	require.NoError(t, s.Stop())
	require.Contains(t, s.Logs(), "a request failed")
	for _, secret := range secrets {
		require.NotContains(t, s.Stdout()+s.Logs()+replies.String(), secret)
	}
}
