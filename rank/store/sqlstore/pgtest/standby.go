package pgtest

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"
)

// Standby starts a copy of the server that follows it. It is synchronous only
// while the server's synchronous_standby_names is "*".
func (s *Server) Standby() *Server {
	s.t.Helper()
	standby := newServer(s.t, append([]string{"wal_retrieve_retry_interval=50ms"}, s.settings...)) // it reconnects at once, not after 5 s
	standby.run(nil, Program(s.t, "pg_basebackup"), "-D", standby.dir, "-d", s.URL(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	standby.launchOnFreePort()
	return standby
}

// Promote makes a standby a primary, and returns once it takes writes.
func (s *Server) Promote() {
	s.t.Helper()
	s.Exec(`SELECT pg_promote()`)
}

// Exec runs a statement in the server's default database.
func (s *Server) Exec(statement string) { s.exec(s.t, statement) }

func (s *Server) exec(t testing.TB, statement string) {
	t.Helper()
	pool, err := sql.Open("pgx", s.URL())
	require.NoError(t, err)
	defer pool.Close()
	_, err = pool.ExecContext(t.Context(), statement)
	require.NoError(t, err, statement)
}
