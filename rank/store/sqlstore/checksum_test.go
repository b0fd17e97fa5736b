package sqlstore

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryColumnThatMattersIsChecked(t *testing.T) {
	t.Parallel()
	const (
		ofBoard   = ` WHERE shard = (SELECT id FROM rankcast_shards WHERE name = 'board')`
		anEntry   = ofBoard + ` AND version = 30`
		aPage     = ofBoard + ` AND last_id IN (SELECT * FROM (SELECT last_id FROM rankcast_pages` + ofBoard + ` ORDER BY last_id LIMIT 1) AS one)`
		inJournal = "shard board: journal entry 30"
	)
	statements := map[string]string{
		`DELETE FROM rankcast_journal` + anEntry:                                               inJournal + " is missing",
		`DELETE FROM rankcast_pages` + aPage:                                                   "shard board: its pages have",
		`DELETE FROM rankcast_shards WHERE name = 'folded'`:                                    "missing from rankcast_shards",
		`DELETE FROM rankcast_shards WHERE name = 'unfolded'`:                                  "missing from rankcast_shards",
		`UPDATE rankcast_pages SET table_name = substr(table_name, 2)` + aPage:                 `shard board: a page of table "cores" fails`,
		`UPDATE rankcast_pages SET last_id = substr(last_id, 2)` + aPage:                       `shard board: a page of table "scores" fails`,
		`UPDATE rankcast_pages SET checked_cells = substr(checked_cells, 2)` + aPage:           `shard board: a page of table "scores" fails`,
		`UPDATE rankcast_journal SET checked_effect = substr(checked_effect, 1, 20)` + anEntry: inJournal + " fails",
		`UPDATE rankcast_migrations SET version = 70 WHERE version = 3`:                        "rankcast_migrations lists",
		`DELETE FROM rankcast_migrations WHERE version >= 3`:                                   "cells", // it must not pass for old data
	}
	for _, set := range []string{`hash = 'x'`, `previous = 'x'`, `rev = 2`, `writer = 'x'`, `seq = 2`} {
		statements[`UPDATE rankcast_journal SET `+set+anEntry] = inJournal
	}
	for _, shard := range []string{"board", "folded", "empty", "unfolded"} {
		for _, set := range []string{
			`name = 'x'`, `version = version + 1`, `version = version - 1`, `hash = 'x'`, `rev = 3`,
			`folded = folded + 1`, `journal_bytes = journal_bytes + 1`, `page_bytes = page_bytes + 1`, `page_sum = page_sum + 1`,
		} {
			statements[`UPDATE rankcast_shards SET `+set+` WHERE name = '`+shard+`'`] = "shard "
		}
	}
	f := open(t, t.TempDir())
	f.fill()
	f.NoError(f.Close())

	for name, newDatabase := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			place, undo := Place{Database: newDatabase(t)}, errors.New("undo")
			require.NoError(t, Copy(t.Context(), Place{Folder: f.dir}, place, noProgress))
			report, err := Check(t.Context(), place)
			require.NoError(t, err)
			require.Equal(t, 4, report.Shards)

			db, err := connect(place.Database)
			require.NoError(t, err)
			defer db.close()
			for damage, want := range statements {
				require.ErrorIs(t, db.Write(t.Context(), func(tx *Tx) error {
					harmed, err := tx.exec(damage)
					require.NoError(t, err)
					require.True(t, harmed, damage)
					shards, _, err := tx.storedShards()
					if err == nil {
						err = verify(tx, shards)
					}
					require.ErrorIs(t, wrapDamage(err), errDamaged, damage)
					require.ErrorContains(t, err, want, damage)
					return undo
				}), undo)
			}
		})
	}
}

func TestACheckpointDoesNotGiveDamagedDataANewChecksum(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{
		`UPDATE rankcast_pages SET checked_cells = CAST(replace(checked_cells, 'ann', 'anm') AS BLOB)`,
		`UPDATE rankcast_journal SET checked_effect = CAST(replace(checked_effect, 'bob', 'boc') AS BLOB)`,
		`UPDATE rankcast_shards SET folded = folded + 1`,
	} {
		f := open(t, t.TempDir())
		f.commit(put(score("ann", 1)))
		f.checkpointAll()
		f.commit(put(score("bob", 2)))
		f.commit(put(score("cy", 3)))
		f.exec(damage)
		f.ErrorIs(f.db.maintain(t.Context(), f.limits, true), errDamaged, damage)
		_, err := Check(t.Context(), Place{Folder: f.dir})
		f.ErrorIs(err, errDamaged, damage)
	}
}
