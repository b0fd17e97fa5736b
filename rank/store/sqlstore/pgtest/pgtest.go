// Package pgtest gives a test a real PostgreSQL of its own, on loopback, and
// ways to make it fail. Whatever it starts ends with the test.
//
// The programs are those beside the initdb on the PATH, or else Debian's. As
// PostgreSQL will not run as root, root runs it as the user nobody.
package pgtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

const nobody = 65534

// A Server is a private PostgreSQL. Stop and Restart belong to the test's own
// goroutine; the rest may be called from any.
type Server struct {
	t         testing.TB
	dir, port string
	settings  []string

	process *child.Process
}

// Start runs a server, and returns once it answers. It syncs nothing, which
// only a crash of the whole machine would show, unless the settings say "fsync=on".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := newServer(t, settings)
	s.initialize()
	s.launchOnFreePort()
	return s
}

// template is a tar archive of what initdb makes. Unpacking it costs a fraction of running initdb again.
var template struct {
	sync.Mutex
	archive []byte
}

func (s *Server) initialize() {
	s.t.Helper()
	template.Lock()
	defer template.Unlock()
	if template.archive != nil {
		s.run(template.archive, "tar", "-xf", "-")
		return
	}
	s.run(nil, Program(s.t, "initdb"), "-D", s.dir, "-U", "rankcast", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	template.archive = s.run(nil, "tar", "-cf", "-", ".")
}

// newServer returns a server that has only its empty folder.
func newServer(t testing.TB, settings []string) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "rankcast-postgres-") //nolint:usetesting // only the test's own user may enter t.TempDir
	require.NoError(t, err)
	s := &Server{t: t, dir: dir, settings: settings}
	t.Cleanup(func() {
		s.Stop()
		require.NoError(t, os.RemoveAll(dir))
	})
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(dir, nobody, nobody))
	}
	return s
}

// run runs a program to its end in the server's folder, and returns its output.
func (s *Server) run(input []byte, program string, args ...string) []byte {
	s.t.Helper()
	var complaints strings.Builder
	cmd := s.command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaints
	output, err := cmd.Output()
	require.NoError(s.t, err, complaints.String())
	return output
}

func (s *Server) launchOnFreePort() {
	s.t.Helper()
	require.NoError(s.t, child.UntilPortIsFree(func() error {
		s.port = child.RandomPort()
		return s.launch()
	}))
}

// Program returns the path of one of PostgreSQL's programs, such as pg_dump.
func Program(t testing.TB, name string) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if initdb, err := exec.LookPath("initdb"); err == nil {
		found = append(found, initdb)
	}
	require.NotEmpty(t, found, "these tests need PostgreSQL: `make test` installs it")
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	require.NoError(t, err)
	return filepath.Join(filepath.Dir(initdb), name)
}

// URL returns the URL of the server's default database.
func (s *Server) URL() string { return s.url("postgres") }

func (s *Server) url(database string) string {
	return "postgres://rankcast@127.0.0.1:" + s.port + "/" + database + "?sslmode=disable"
}

// NewDatabase returns the URL of a new, empty database. That costs far less than a server.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	s.exec(t, "CREATE DATABASE "+name)
	return s.url(name)
}

// Stop ends the server as a crash would, and returns once it is gone.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.End(syscall.SIGQUIT)
	}
}

// Restart stops the server if it is running, starts it on the same port and
// files, and returns once it has recovered.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	require.NoError(s.t, s.launch())
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:gosec,noctx // the test's own arguments; Stop ends it
	cmd.Dir = s.dir
	if os.Geteuid() == 0 {
		child.RunAs(cmd, nobody)
	}
	return cmd
}

func (s *Server) launch() (err error) {
	args := []string{"-D", s.dir, "-h", "127.0.0.1", "-p", s.port, "-k", ""}
	for _, setting := range slices.Concat([]string{"fsync=off"}, s.settings) {
		args = append(args, "-c", setting)
	}
	if s.process, err = child.Start(s.command(Program(s.t, "postgres"), args...), syscall.SIGQUIT); err != nil {
		return err
	}
	return s.process.Await(context.Background(), func(context.Context) bool {
		return strings.Contains(s.process.Output(), "database system is ready to accept")
	})
}
