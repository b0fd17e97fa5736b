// Package redistest starts a real Redis for a test, and can make that Redis or the network
// to it fail. Whatever it starts ends with the test.
//
// The program is redis-server, or the one that RANKCAST_TEST_REDIS names.
package redistest

import (
	"cmp"
	"context"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

const (
	loopback = "127.0.0.1"

	startTimeout = time.Minute

	plainOnly, withTLSPort = false, true
)

// A Server is a private redis-server on a loopback port. Only the test's own goroutine may call
// Kill, Restart, Pause and Resume. The other methods are safe for concurrent use.
type Server struct {
	t       testing.TB
	port    string
	bus     string // the port for a cluster's gossip, which any other server ignores
	tlsPort string // empty unless the server starts with TLS
	args    []string
	client  *redis.Client

	process *child.Process
}

// Start runs a Redis that syncs every write, and returns once it answers. The
// args, such as "--appendonly", "no", override its settings.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return start(t, serverArgs(t, args), plainOnly)
}

func serverArgs(t testing.TB, args []string) []string {
	return append([]string{
		"--bind", loopback, "--dir", t.TempDir(),
		"--appendonly", "yes", "--appendfsync", "always", "--save", "", "--repl-diskless-sync-delay", "0",
	}, args...)
}

func program() string { return cmp.Or(os.Getenv("RANKCAST_TEST_REDIS"), "redis-server") }

func start(t testing.TB, args []string, hasTLS bool) *Server {
	t.Helper()
	_, err := exec.LookPath(program())
	require.NoError(t, err, "these tests need Redis 7.0 or later: `make test` installs it")

	s := &Server{t: t, args: args}
	t.Cleanup(s.Kill)

	require.NoError(t, child.UntilPortIsFree(func() error {
		s.port, s.bus = child.RandomPort(), child.RandomPort()
		if hasTLS {
			s.tlsPort = child.RandomPort()
		}
		return s.launch()
	}))

	s.client = redis.NewClient(&redis.Options{
		Addr:                     s.Addr(),
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	t.Cleanup(func() { _ = s.client.Close() })
	return s
}

// Addr is the server's host and port.
func (s *Server) Addr() string { return net.JoinHostPort(loopback, s.port) }

// URL has no path, so that a test can add a database number.
func (s *Server) URL() string { return "redis://" + s.Addr() }

// Client returns a client for database 0. It survives restarts, and is closed when the test ends.
func (s *Server) Client() *redis.Client { return s.client }

// Kill is kill -9. It returns once the process, if there is one, is gone.
func (s *Server) Kill() {
	if s.process != nil {
		s.process.Kill()
	}
}

// Restart kills the server if it is running, starts it on the same port and
// files, and returns once it has loaded them. The args last until the next Restart.
func (s *Server) Restart(args ...string) {
	s.t.Helper()
	s.Kill()
	require.NoError(s.t, s.launch(args...))
}

// Pause freezes the server: connections stay open, and nothing is answered.
func (s *Server) Pause() {
	s.t.Helper()
	require.NoError(s.t, s.process.Pause())
}

// Resume undoes Pause.
func (s *Server) Resume() {
	s.t.Helper()
	require.NoError(s.t, s.process.Resume())
}

// launch starts the process, and waits until its log says that it is ready. An answer on
// the port could come from another process that took the port first.
func (s *Server) launch(extra ...string) (err error) {
	args := slices.Concat(s.args, extra, []string{"--port", s.port, "--cluster-port", s.bus})
	if s.tlsPort != "" {
		args = append(args, "--tls-port", s.tlsPort)
	}
	cmd := exec.Command(program(), args...) //nolint:gosec,noctx // the test's own arguments; Kill ends it
	if s.process, err = child.Start(cmd, syscall.SIGKILL); err != nil {
		return err
	}
	return s.process.Await(context.Background(), func(context.Context) bool {
		log := s.process.Output()
		return strings.Contains(log, "Ready to accept connections") || strings.Contains(log, "Sentinel ID is")
	})
}

func (s *Server) do(command ...any) any {
	s.t.Helper()
	reply, err := s.client.Do(s.t.Context(), command...).Result()
	require.NoError(s.t, err, "%v", command)
	return reply
}

// await polls until something that Redis does in the background is done.
func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, startTimeout, 20*time.Millisecond, "waiting for %s", what)
}
