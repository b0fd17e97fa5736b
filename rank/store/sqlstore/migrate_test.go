package sqlstore

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

const insertUncheckedEntry = `INSERT INTO rankcast_journal (shard, version, hash, previous, rev, writer, seq, effect) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`

// writeUnchecked copies the fixture's data to a new database, in the layout of release 0.1.0.
func (f *fixture) writeUnchecked(address string) {
	f.tb.Helper()
	db, err := create(address)
	f.NoError(err)
	defer db.close()
	f.NoError(db.Write(f.tb.Context(), func(to *Tx) error {
		exec := func(query string, args ...any) error {
			_, err := to.exec(query, args...)
			return err
		}
		f.NoError(exec(`CREATE TABLE rankcast_migrations (version BIGINT PRIMARY KEY); INSERT INTO rankcast_migrations VALUES (1), (2)`))
		for _, name := range []string{"001_journal.sql", "002_standings.sql"} {
			script, err := migrations.ReadFile("migrations/" + name)
			f.NoError(err)
			f.NoError(exec(strings.ReplaceAll(string(script), "\n--"+string(db.dialect)+" ", "\n")))
		}
		return Place{Folder: f.dir}.inspect(f.tb.Context(), func(from *Tx, shards []shardRow) error {
			for _, s := range shards {
				f.NoError(to.addShard(s))
				f.NoError(from.pages(s, func(p page) error {
					return exec(`INSERT INTO rankcast_pages VALUES ($1, $2, $3, $4)`, s.id, []byte(p.table), []byte(p.lastID), p.cells)
				}))
				f.NoError(from.entries(s, s.checkpointed, func(e entry) error {
					at := e.head.Position
					return exec(insertUncheckedEntry, s.id, at.Version, at.Hash, e.previous.Hash, int64(e.head.Rev), e.batch.Writer, int64(e.batch.Seq), []byte(e.effect))
				}))
			}
			return nil
		})
	}))
}

// uncheckedFolder returns a folder as release 0.1.0 would leave it, and what it holds.
func uncheckedFolder(t *testing.T) (dir string, want map[store.Shard]shardContent) {
	t.Helper()
	f := open(t, t.TempDir())
	f.fill()
	dir = files{lockFile: {}}.write(t)
	f.writeUnchecked(filepath.Join(dir, databaseFile))
	return dir, served(t, f)
}

func requireChecked(t *testing.T, place Place, checked bool) {
	t.Helper()
	report, err := Check(t.Context(), place)
	require.NoError(t, err)
	require.Equal(t, !checked, report.Unchecked)
}

func TestAFolderWithNoChecksumsOpensWholeAndGainsThem(t *testing.T) {
	t.Parallel()
	dir, want := uncheckedFolder(t)
	backup := t.TempDir()
	require.NoError(t, Copy(t.Context(), Place{Folder: dir}, Place{Folder: backup}, noProgress))
	requireChecked(t, Place{Folder: backup}, true)
	require.Equal(t, want, served(t, open(t, backup)))
	copied, err := Peek(t.Context(), Place{Folder: dir}, board)
	require.NoError(t, err)
	require.Equal(t, want[board], served(t, copied)[board])
	requireChecked(t, Place{Folder: dir}, false)

	f := open(t, dir)
	f.Equal(want, served(t, f))
	requireChecked(t, Place{Folder: dir}, true)
	f.Equal(want, served(t, f.crash()))
	f.True(vacuums(t, f.db), "what was erased before the upgrade")
	f.Equal(want, served(t, f.reopen()))
}

func TestADatabaseWithNoChecksumsOpensWholeAndGainsThem(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.fill()
	for i := range 2*migrationBatch + 1 { // more pages than the migration takes at once
		f.commit(put(store.Cell{Table: store.Table{Name: strings.Repeat("t", i)}, ID: fmt.Sprint(i), Value: "v"}))
	}
	f.checkpointAll()
	for n := range int64(migrationBatch + 1) {
		f.commit(put(score("ann", n)))
	}
	for name, newDatabase := range inFirstRelease {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			p.database = newDatabase(t)
			f.writeUnchecked(p.database)
			requireChecked(t, Place{Database: p.database}, false)

			n := p.node()
			requireChecked(t, Place{Database: p.database}, true)
			p.Equal(served(t, f), served(t, n))
			n.commit(change("bob", 0, 2))
			p.NoError(n.db.maintain(t.Context(), n.limits, true))
			requireChecked(t, Place{Database: p.database}, true)

			_, err := n.db.pool.ExecContext(t.Context(), insertUncheckedEntry, 1, 1, "", "", 1, "", 1, []byte{})
			p.ErrorContains(err, "effect", "a node that has not been upgraded can write nothing")
		})
	}
}

func TestAMigrationDoesNotHideAMissingPage(t *testing.T) {
	t.Parallel()
	dir, _ := uncheckedFolder(t)
	db, err := connect(filepath.Join(dir, databaseFile))
	require.NoError(t, err)
	defer db.close()
	_, err = db.pool.ExecContext(t.Context(), `DELETE FROM rankcast_pages WHERE rowid = 1`)
	require.NoError(t, err)
	require.ErrorContains(t, refusedOrWhole(t, dir, nil, ""), "its pages have")

	require.NoError(t, db.Write(t.Context(), (*Tx).migrate))
	require.ErrorContains(t, refusedOrWhole(t, dir, nil, ""), "its pages have")
}
