package sqlstore

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

// traces counts a text in the folder's files. It is the last thing to do with
// them, as closing one drops SQLite's locks.
func (f *fixture) traces(text string) (n int) {
	f.tb.Helper()
	for _, name := range []string{databaseFile, databaseFile + "-wal"} {
		content, err := os.ReadFile(filepath.Join(f.dir, name))
		f.NoError(err)
		n += bytes.Count(content, []byte(text))
	}
	return n
}

func (f *fixture) truncateWAL() bool {
	f.tb.Helper()
	done, err := f.db.truncateWAL(f.tb.Context())
	f.NoError(err)
	return done
}

func TestADeletedCellLeavesNoTraceInTheFiles(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	var written, deleted []store.Cell
	for i := range 5000 { // enough for pages that SQLite spreads over several of its own
		cell := store.Cell{Table: store.Table{Name: "names"}, ID: fmt.Sprint(i, "-private")}
		deleted = append(deleted, cell)
		cell.Value = "private name"
		written = append(written, cell)
	}
	f.commit(put(written...), put(score("kept", 1)))
	f.checkpointAll()
	f.commit(put(deleted...))
	f.checkpointAll()

	f.True(f.truncateWAL())
	f.Zero(f.traces("private"))
	f.NotZero(f.traces("kept"))
}

func TestARunningFolderWipesWhatWasDeleted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		names := store.Table{Name: "names"}
		f.commit(put(store.Cell{Table: names, ID: "private", Value: "a name"}, score("kept", 1)))
		f.commit(put(store.Cell{Table: names, ID: "private"}))
		ctx, cancel := context.WithTimeout(t.Context(), fullCheckpointInterval+time.Minute)
		defer cancel()
		f.Run(ctx)
		f.Zero(f.traces("private"))
	})
}

func TestEmptyingTheLogWaitsForNoReader(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(put(score("ann", 1)))
	f.NoError(f.db.read(t.Context(), func(reader *Tx) error {
		_, err := reader.liveShards()
		began := time.Now()
		f.False(f.truncateWAL())
		f.Less(time.Since(began), 5*time.Second, "it waited out the busy timeout")
		return err
	}))
	f.Equal(5000, f.number(`PRAGMA busy_timeout`), "commits still wait for other processes")
	f.True(f.truncateWAL())
}

// erase commits a change as part of a deletion.
func (f *fixture) erase(change store.Change) {
	f.tb.Helper()
	batch := newBatch(change)
	batch.Purpose = store.Erasure
	_, err := f.Commit(f.tb.Context(), board, batch)
	f.NoError(err)
}

func (f *fixture) runFor(d time.Duration) {
	ctx, cancel := context.WithTimeout(f.tb.Context(), d)
	defer cancel()
	f.Run(ctx)
}

// erasedWithStrayCopies returns a folder in which SQLite has deleted every erased row, and still has a copy of one.
func erasedWithStrayCopies(t *testing.T) *fixture {
	t.Helper()
	// A small table is a short row, and so shares a page of SQLite's with many.
	name := func(i int) string { return fmt.Sprint(i, []string{"-private", "-kept"}[i%2]) }
	// About one history in ten leaves a copy. The first seed does, with rows of their present size.
	for seed := uint64(12); seed < 200; seed++ {
		f, random := open(t, t.TempDir()), rand.New(rand.NewPCG(seed, 2))
		for range 3 {
			var change store.Change
			for range 100 {
				table := store.Table{Name: name(random.IntN(200))}
				change.Put = append(change.Put, store.Cell{Table: table, ID: "ann", Value: strings.Repeat("x", 1+random.IntN(300))})
			}
			f.commit(change)
			f.checkpointAll()
		}
		last := everyone(500, 13)
		for i := 0; i < 200; i += 2 {
			last.Drop = append(last.Drop, name(i))
		}
		f.erase(last)
		f = f.reopen()
		f.checkpointAll()
		f.True(f.truncateWAL())
		if f.crash().traces("private") > 0 {
			return f
		}
	}
	require.FailNow(t, "no history leaves a stray copy")
	return nil
}

func TestAnEraseRemovesTheCopiesThatSQLiteLeavesWhenItMovesRows(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := erasedWithStrayCopies(t)
		// Restarts neither lose the VACUUM nor put it off.
		for range 2 {
			f = f.reopen()
			f.runFor(vacuumDelay(0)/2 + 5*time.Second)
		}
		f.Zero(f.traces("private"))
		f.reopen().holds(scoresOf(500, 13))
	})
}

// vacuums reports whether a database is rewritten once its journal is checkpointed and a day has passed.
func vacuums(tb testing.TB, db *DB) bool {
	tb.Helper()
	require.NoError(tb, db.maintain(tb.Context(), defaultLimits, true))
	tried, err := db.vacuumIfDue(tb.Context(), time.Now())
	require.NoError(tb, err)
	require.False(tb, tried, "it comes after a delay")
	tried, err = db.vacuumIfDue(tb.Context(), time.Now().Add(maxVacuumDelay))
	require.NoError(tb, err)
	return tried
}

func TestTheFileIsRewrittenOnlyAfterADeletion(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(everyone(10, 1))
	f.commit(store.Change{Drop: []string{scores.Name}}, put(score("ann", 1), score("bob", 2)))
	f.erase(store.Change{Drop: []string{"expired"}})
	f.False(vacuums(t, f.db))

	f.erase(put(store.Cell{Table: scores, ID: "ann"}))
	f.True(vacuums(t, f.db))
	f.False(vacuums(t, f.db))
	f.crash().holds(map[string]int64{"bob": 2})

	f.NoError(f.Destroy(t.Context(), board))
	f.True(vacuums(t, f.db))
	f.False(vacuums(t, f.db))
}

func TestASharedFileIsRewrittenOnceTheEntryOfAnEraseHasExpired(t *testing.T) {
	t.Parallel()
	n := newDeployment(t).node()
	n.commit(change("ann", 0, 1), change("bob", 0, 2))
	n.False(vacuums(t, n.db))

	batch := newBatch(change("ann", 1, 0))
	batch.Purpose = store.Erasure
	_, err := n.Commit(t.Context(), board, batch)
	n.NoError(err)
	n.NoError(n.db.maintain(t.Context(), n.limits, true))
	n.False(vacuums(t, n.db), "the entries are kept for a while")
	_, err = n.db.pool.ExecContext(t.Context(), `UPDATE rankcast_shards SET expires = 1 WHERE expires > 0`)
	n.NoError(err)
	n.True(vacuums(t, n.db))
	n.journalHolds(map[string]int64{"bob": 2})
}

func TestARewriteThatFailsIsTriedAgainLater(t *testing.T) {
	t.Parallel()
	f, now := open(t, t.TempDir()), time.Now()
	f.erase(put(score("ann", 1)))
	f.checkpointAll()
	after := func(delays int) (bool, error) {
		return f.db.vacuumIfDue(t.Context(), now.Add(time.Duration(delays)*vacuumDelay(0)))
	}
	_, err := after(0)
	f.NoError(err)

	f.exec(`BEGIN`) // SQLite refuses a VACUUM in a transaction
	_, err = after(1)
	f.ErrorContains(err, "remove erased data")
	f.exec(`COMMIT`)

	for delays, want := range []bool{false, true, false} {
		tried, err := after(1 + delays)
		f.NoError(err)
		f.Equal(want, tried)
	}
}
