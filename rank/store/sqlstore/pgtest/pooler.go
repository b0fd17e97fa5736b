package pgtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

// poolerConfig has PgBouncer give each transaction the next server connection in turn.
const poolerConfig = `[databases]
* = host=127.0.0.1 port=%s user=rankcast
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
`

// Pooler starts PgBouncer in transaction mode, with the given number of connections to the
// server. It returns the URL of the default database, through PgBouncer.
func (s *Server) Pooler(connections int) (url string) { return startPooler(s.t, s.port, connections) }

// Pooler is like [Server.Pooler], but PgBouncer connects through the proxy.
func (a *Address) Pooler(connections int) (url string) {
	return startPooler(a.target.Load().t, a.port, connections)
}

func startPooler(t testing.TB, serverPort string, connections int) (url string) {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	require.NoError(t, err, "these tests need PgBouncer: `make test` installs it")

	pooler := newServer(t, nil)
	config := filepath.Join(pooler.dir, "pgbouncer.ini")
	require.NoError(t, child.UntilPortIsFree(func() (err error) {
		pooler.port = child.RandomPort()
		//nolint:gosec // PgBouncer may run as another user
		require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, poolerConfig, serverPort, pooler.port, connections), 0o644))
		if pooler.process, err = child.Start(pooler.command(program, config), syscall.SIGQUIT); err != nil {
			return err
		}
		return pooler.process.Await(t.Context(), func(context.Context) bool { return strings.Contains(pooler.process.Output(), "process up") })
	}))
	return pooler.URL()
}
