package pgtest

import (
	"database/sql"

	"github.com/stretchr/testify/require"
)

// Standby starts a copy of the server that follows it. It is synchronous only
// while the server's synchronous_standby_names is "*".
func (s *Server) Standby() *Server {
	s.t.Helper()
	standby := newServer(s.t, s.settings)
	standby.run("pg_basebackup", "-D", standby.dir, "-d", s.URL(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	standby.launchOnFreePort()
	return standby
}

// Promote makes a standby a primary, and returns once it takes writes.
func (s *Server) Promote() {
	s.t.Helper()
	s.Exec(`SELECT pg_promote()`)
}

// Exec runs a statement in the server's default database.
func (s *Server) Exec(statement string) {
	s.t.Helper()
	pool, err := sql.Open("pgx", s.URL())
	require.NoError(s.t, err)
	defer pool.Close()
	_, err = pool.ExecContext(s.t.Context(), statement)
	require.NoError(s.t, err)
}
