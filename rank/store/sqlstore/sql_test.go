package sqlstore

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWriteCommitsAllOrNothing(t *testing.T) {
	t.Parallel()
	for name, newDatabase := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, err := create(newDatabase(t))
			require.NoError(t, err)
			defer db.close()
			const insert = `INSERT INTO numbers VALUES ($1)`
			errGaveUp := errors.New("gave up")

			_, err = db.pool.ExecContext(t.Context(), `CREATE TABLE numbers (n BIGINT PRIMARY KEY)`)
			require.NoError(t, err)
			require.NoError(t, db.Write(t.Context(), func(tx *Tx) error {
				require.EqualValues(t, 1, tx.Exec(insert, 1))
				return nil
			}))
			require.ErrorIs(t, db.Write(t.Context(), func(tx *Tx) error {
				tx.Exec(insert, 2)
				return errGaveUp
			}), errGaveUp)
			for _, returned := range []error{nil, errGaveUp} {
				require.Regexp(t, "constraint|Duplicate", db.Write(t.Context(), func(tx *Tx) error {
					tx.Exec(insert, 3)
					require.Zero(t, tx.Exec(insert, 1))
					require.Zero(t, tx.Exec(insert, 4), "a statement has failed")
					return returned
				}))
			}

			var n int
			var numbers []int
			require.NoError(t, db.Each(t.Context(), []any{&n}, func() { numbers = append(numbers, n) }, `SELECT n FROM numbers`))
			require.Equal(t, []int{1}, numbers)
		})
	}
}
