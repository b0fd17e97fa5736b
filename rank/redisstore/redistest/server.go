// Package redistest gives a test a real Redis of its own, and ways to make that
// Redis or the road to it fail. Whatever it starts ends with the test.
//
// The program is redis-server, or the one that RANKCAST_TEST_REDIS names.
package redistest

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/stretchr/testify/require"
)

const (
	loopback = "127.0.0.1"

	// These ports are below those that the system hands out, so that no
	// listener or outgoing connection is given one while its server is down.
	firstPort, portCount = 12000, 20000

	startAttempts = 20
	startTimeout  = time.Minute
)

var errPortTaken = errors.New("the port is taken")

// A Server is a private redis-server on a loopback port. Kill, Restart, Pause
// and Resume belong to the test's own goroutine; the rest may be called from any.
type Server struct {
	t      testing.TB
	port   string
	bus    string // the port for a cluster's gossip, which any other server ignores
	args   []string
	client *redis.Client

	process *exec.Cmd
	exited  chan struct{}
}

// Start runs a Redis that syncs every write, and returns once it answers. The
// args, such as "--appendonly", "no", override its settings.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return start(t, append([]string{
		"--bind", loopback, "--dir", t.TempDir(),
		"--appendonly", "yes", "--appendfsync", "always", "--save", "", "--repl-diskless-sync-delay", "0",
	}, args...))
}

func program() string { return cmp.Or(os.Getenv("RANKCAST_TEST_REDIS"), "redis-server") }

func randomPort() string { return strconv.Itoa(firstPort + rand.IntN(portCount)) }

func start(t testing.TB, args []string) *Server {
	t.Helper()
	_, err := exec.LookPath(program())
	require.NoError(t, err, "these tests need Redis 7.0 or later: `make test` installs it")

	s := &Server{t: t, args: args}
	t.Cleanup(s.Kill)

	for range startAttempts {
		s.port, s.bus = randomPort(), randomPort()
		if err = s.launch(); !errors.Is(err, errPortTaken) {
			break
		}
	}
	require.NoError(t, err)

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

// Client talks to database 0. It outlives restarts, and is closed for the test.
func (s *Server) Client() *redis.Client { return s.client }

// Kill is kill -9. It returns once the process, if there is one, is gone.
func (s *Server) Kill() {
	if s.process == nil {
		return
	}
	_ = s.process.Process.Kill() // fails only if it has ended already
	<-s.exited
	s.process = nil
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
	require.NoError(s.t, s.process.Process.Signal(syscall.SIGSTOP))
}

// Resume undoes Pause.
func (s *Server) Resume() {
	s.t.Helper()
	require.NoError(s.t, s.process.Process.Signal(syscall.SIGCONT))
}

// launch learns that the server is ready from its log. An answer on the port
// would prove less: it could come from whoever got there first.
func (s *Server) launch(extra ...string) error {
	args := slices.Concat(s.args, extra, []string{"--port", s.port, "--cluster-port", s.bus})
	cmd := exec.Command(program(), args...) //nolint:gosec,noctx // the test's own arguments; Kill ends it
	cmd.SysProcAttr = dieWithParent()

	ready, exited := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(exited)
		supervise(cmd, ready)
	}()
	if err := <-ready; err != nil {
		<-exited
		return err
	}
	s.process, s.exited = cmd, exited
	return nil
}

// supervise runs cmd to its end, and sends ready one verdict on its start.
func supervise(cmd *exec.Cmd, ready chan<- error) {
	// To Linux the parent is the thread, so it must live as long as the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	output, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		ready <- err
		return
	}
	defer cmd.Wait() //nolint:errcheck // it ends by being killed

	lines := bufio.NewScanner(output)
	timeout := time.AfterFunc(startTimeout, func() { _ = cmd.Process.Kill() })
	err = awaitReady(lines)
	timeout.Stop()
	ready <- err
	for lines.Scan() { // a full pipe would stall the server
	}
}

func awaitReady(lines *bufio.Scanner) error {
	var log strings.Builder
	for lines.Scan() {
		if line := lines.Text(); strings.Contains(line, "Ready to accept connections") || strings.Contains(line, "Sentinel ID is") {
			return nil
		}
		log.WriteString("\n" + lines.Text())
	}
	if strings.Contains(log.String(), "Address already in use") {
		return errPortTaken
	}
	return fmt.Errorf("redis-server did not start:%s", log.String())
}

// await polls until something that Redis does in the background is done.
func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, startTimeout, 20*time.Millisecond, "waiting for %s", what)
}
