package sqlstore

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheViewKeepsItsRowsAndUsersViewsWhenItGainsColumns(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	for name, newDatabase := range inFirstRelease {
		address := newDatabase(t)
		f.writeUnchecked(address)
		db, err := connect(address)
		require.NoError(t, err)
		t.Cleanup(func() { db.close() })
		for _, statement := range []string{
			`INSERT INTO rankcast_standings_generations VALUES (7, 'game', 'all', '', '', '2026-03-08T10:00:00.000Z', '', TRUE)`,
			`INSERT INTO rankcast_standings_rows VALUES (7, 1, 'ann', '1.5', 3, 'Ann')`,
			`CREATE VIEW winners AS SELECT player FROM standings WHERE rank = 1`,
		} {
			_, err = db.pool.ExecContext(t.Context(), statement)
			require.NoError(t, err, name)
		}
		require.NoError(t, db.Write(t.Context(), (*Tx).migrate), name)

		var row string
		require.NoError(t, db.pool.QueryRowContext(t.Context(), `SELECT name || ' ' || score_text || ' ' || tiebreak
			FROM standings JOIN winners USING (player) WHERE played IS NULL AND status IS NULL`).Scan(&row), name)
		require.Equal(t, "Ann 1.5 3", row, name)
	}
}
