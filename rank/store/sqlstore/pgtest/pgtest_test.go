package pgtest_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAServerKeepsItsPortAndItsDataAcrossAStop(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	pool, err := sql.Open("pgx", server.NewDatabase(t))
	require.NoError(t, err)
	defer pool.Close()
	pool.SetMaxIdleConns(0)
	_, err = pool.ExecContext(t.Context(), `CREATE TABLE kept AS SELECT 7 AS n`)
	require.NoError(t, err)

	server.Stop()
	require.Error(t, pool.PingContext(t.Context()))

	server.Restart()
	var n int
	require.NoError(t, pool.QueryRowContext(t.Context(), `SELECT n FROM kept`).Scan(&n))
	require.Equal(t, 7, n)
}
