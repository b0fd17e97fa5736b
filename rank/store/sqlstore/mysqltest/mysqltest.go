// Package mysqltest gives tests a real MariaDB, on loopback, and ways to make it fail.
// To test on another server, such as MySQL, put the path of its mysqld in RANKCAST_TEST_MYSQLD.
package mysqltest

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

// A Server is a private MariaDB or MySQL, which syncs every commit. Its user root has no password.
// Stop, Restart and Snapshot belong to the test's own goroutine; the rest may be called from any.
type Server struct {
	t                  testing.TB // nil for the shared server
	program, dir, port string
	flags              []string
	process            *child.Process

	// IsMariaDB is false for MySQL.
	IsMariaDB bool
}

// Start runs a server until the test ends, and returns once it answers. The flags follow its own.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := &Server{t: t, flags: flags}
	t.Cleanup(func() { require.NoError(t, s.remove()) })
	require.NoError(t, s.start())
	return s
}

func (s *Server) start() (err error) {
	if s.program, err = exec.LookPath(cmp.Or(os.Getenv("RANKCAST_TEST_MYSQLD"), "mariadbd")); err != nil {
		if s.program, err = exec.LookPath("/usr/sbin/mariadbd"); err != nil || os.Getenv("RANKCAST_TEST_MYSQLD") != "" {
			return errors.New("these tests need MariaDB, which `make test` installs, or a server's program in RANKCAST_TEST_MYSQLD")
		}
	}
	version, err := run(s.program, "--no-defaults", "--version")
	if err != nil {
		return err
	}
	s.IsMariaDB = strings.Contains(version, "MariaDB")
	if s.dir, err = os.MkdirTemp("", "rankcast-mysql-"); err != nil {
		return err
	}
	program, flags := s.program, []string{"--initialize-insecure"}
	if s.IsMariaDB {
		program, flags = "mariadb-install-db", []string{"--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve", "--debug-no-sync"}
	}
	if _, err := run(program, slices.Concat(s.commonFlags(), flags, []string{"--innodb-flush-method=nosync"})...); err != nil {
		return err
	}
	return child.UntilPortIsFree(func() error {
		s.port = child.RandomPort()
		return s.launch()
	})
}

func run(program string, args ...string) (string, error) {
	output, err := exec.Command(program, args...).CombinedOutput() //nolint:gosec,noctx // the test's own arguments; it ends by itself
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return string(output), nil
}

func (s *Server) dataDir() string { return filepath.Join(s.dir, "data") }

// commonFlags keep a server small and quick to start.
func (s *Server) commonFlags() []string {
	flags := []string{"--no-defaults", "--datadir=" + s.dataDir(), "--tmpdir=" + s.dir, "--innodb-buffer-pool-size=32M", "--innodb-use-native-aio=0"}
	if s.IsMariaDB {
		return append(flags, "--innodb-log-file-size=16M")
	}
	return append(flags, "--loose-innodb-redo-log-capacity=32M", "--loose-mysqlx=0", "--performance-schema=0")
}

func (s *Server) launch() (err error) {
	flags := slices.Concat(s.commonFlags(),
		[]string{"--bind-address=127.0.0.1", "--port=" + s.port, "--socket=" + s.Socket(), "--max-connections=500", "--innodb-file-per-table=0"}, s.flags)
	if os.Geteuid() == 0 {
		// The set-up must not get this flag: mariadb-install-db would then change the owner of one of the system's folders.
		flags = append(flags, "--user=root")
	}
	cmd := exec.Command(s.program, flags...) //nolint:gosec,noctx // the test's own arguments; Stop ends it
	if s.process, err = child.Start(cmd, syscall.SIGKILL); err != nil {
		return err
	}
	return s.process.Await(context.Background(), func(context.Context) bool {
		return strings.Contains(s.process.Output(), "ready for connections")
	})
}

func (s *Server) remove() error {
	s.Stop()
	return os.RemoveAll(s.dir)
}

// Socket returns the path of the server's Unix socket.
func (s *Server) Socket() string { return filepath.Join(s.dir, "socket") }

// NewDatabase returns the URL of a new, empty database. That costs far less than a server.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	s.Exec(t, "CREATE DATABASE "+name)
	return s.url(name)
}

func (s *Server) url(database string) string {
	return "mysql://root@127.0.0.1:" + s.port + "/" + database + "?ssl-mode=DISABLED"
}

// Exec runs statements as root, in no database.
func (s *Server) Exec(t testing.TB, statements string) {
	t.Helper()
	pool := Connect(t, s.url(""))
	defer pool.Close()
	_, err := pool.ExecContext(t.Context(), statements)
	require.NoError(t, err, statements)
}

// Connect returns root's connections to a URL from NewDatabase, until the test ends. They take several
// statements at once, and names in double quotes.
func Connect(t testing.TB, address string) *sql.DB {
	t.Helper()
	link, err := url.Parse(address)
	require.NoError(t, err)
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.DBName = "root", "tcp", link.Host, link.Path[1:]
	config.MultiStatements, config.Logger = true, &mysql.NopLogger{}
	config.Params = map[string]string{"sql_mode": "'ANSI_QUOTES'", "autocommit": "1", "sql_safe_updates": "0", "sql_select_limit": "1000000"}
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	pool := sql.OpenDB(connector)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

// Stop ends the server as a crash would, and returns once it is gone.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Kill()
	}
}

// Restart stops the server if it is running, starts it on the same port and files, and returns once it has recovered.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	require.NoError(s.t, s.launch())
}

// Snapshot restarts the server, and copies its files meanwhile. The function that it returns restarts the
// server on that copy, which is what a failover to a replica that is behind looks like.
func (s *Server) Snapshot() (goBack func()) {
	s.t.Helper()
	s.Stop()
	snapshot := filepath.Join(s.dir, "snapshot")
	require.NoError(s.t, os.CopyFS(snapshot, os.DirFS(s.dataDir())))
	s.Restart()
	return func() {
		s.Stop()
		require.NoError(s.t, os.RemoveAll(s.dataDir()))
		require.NoError(s.t, os.Rename(snapshot, s.dataDir()))
		s.Restart()
	}
}
