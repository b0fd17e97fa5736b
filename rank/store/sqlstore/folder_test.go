package sqlstore

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.background()
	storetest.Run(t, func(*testing.T) store.Store { return f.Folder })
}

func TestHistoriesSurviveCheckpointsRestartsAndCrashes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			history := storetest.NewHistory(board, seed)
			f := open(t, t.TempDir())
			for round := range 8 {
				history.Play(t, f, 15)
				if round%3 > 0 {
					f.NoError(f.db.maintain(t.Context(), tiny, true))
				}
				history.Play(t, f, round%4)
				if round%2 == 0 {
					f = f.crash()
				} else {
					f = f.reopen()
				}
				history.Check(t, f)
			}
		})
	}
}

func TestTheEdgesOfTheContractAreKept(t *testing.T) {
	t.Parallel()
	cell := store.Cell{ID: "\x00", Value: string(make([]byte, 1<<20))} // of the table with no name
	batch := newBatch(put(cell))
	batch.Rev, batch.ID.Seq = math.MaxUint64, math.MaxUint64
	f := open(t, t.TempDir())
	receipt, err := f.Commit(t.Context(), board, batch)
	f.NoError(err)

	for range 2 {
		f = f.reopen()
		answers, head, err := f.Read(t.Context(), board, []store.Query{{Op: store.Get, ID: cell.ID}})
		f.NoError(err)
		f.Equal(receipt.Notice.Head, head)
		f.Equal(cell.Value, answers[0].Value)
		f.checkpointAll()
	}
}

func TestDestroyIsDurableAndTheNameStartsClean(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(put(score("ann", 1)))
	f.checkpointAll()
	f.commit(put(score("bob", 2)))
	f.NoError(f.Destroy(t.Context(), board))

	heads, err := f.crash().Heads(t.Context(), []store.Shard{board})
	f.NoError(err)
	f.Zero(heads[0])

	f.commit(put(score("cy", 3)))
	f.crash().holds(map[string]int64{"cy": 3})
}

func TestASecondServerIsRefusedUntilTheFirstCloses(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	for range 2 {
		_, err := OpenFolder(t.Context(), f.dir, quiet)
		f.ErrorContains(err, "another server")
		f.ErrorContains(err, "--data")
	}
	f.commit(put(score("ann", 1)))
	f.reopen().holds(map[string]int64{"ann": 1})
}

func TestAClosedFolderAcknowledgesNothing(t *testing.T) {
	t.Parallel()
	folder, err := OpenFolder(t.Context(), t.TempDir(), quiet)
	require.NoError(t, err)
	require.NoError(t, folder.Close())
	_, err = folder.Commit(t.Context(), board, newBatch(put(score("ann", 1))))
	require.ErrorContains(t, err, "closed")
}

func TestAnyPathWorksAndOnlyTheOwnerCanReadIt(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	f := open(t, filepath.Join(parent, "my data?mode=memory#50%25 é%"))
	f.commit(put(score("ann", 1)))
	f.Equal([]string{filepath.Base(f.dir)}, names(t, parent))
	f.Equal([]string{commitsFile, databaseFile, databaseFile + "-shm", databaseFile + "-wal", lockFile}, names(t, f.dir))

	for _, name := range append(names(t, f.dir), ".") {
		info, err := os.Stat(filepath.Join(f.dir, name))
		f.NoError(err)
		f.Zero(info.Mode().Perm()&0o077, name)
	}
	copied, err := Peek(t.Context(), Place{Folder: f.dir}, board)
	f.NoError(err)
	f.Equal(map[string]int64{"ann": 1}, standings(t, copied, board))
}

func TestSQLiteIsSetToSyncThroughTheDriveCache(t *testing.T) {
	t.Parallel()
	const full = 2
	f := open(t, t.TempDir())
	f.Equal(full, f.number(`PRAGMA synchronous`))
	f.Equal(1, f.number(`PRAGMA fullfsync`))
}

func TestDataThatCannotBeTrustedIsRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ harm, want string }{
		"a newer layout":        {`INSERT INTO rankcast_migrations SELECT MAX(version) + 1 FROM rankcast_migrations`, "upgrade Rankcast"},
		"a gap in the journal":  {`DELETE FROM rankcast_journal WHERE version = 2`, "damaged"},
		"a journal cut short":   {`DELETE FROM rankcast_journal WHERE version = 3`, "damaged"},
		"an entry cut short":    {`UPDATE rankcast_journal SET checked_effect = substr(checked_effect, 1, 15)`, "damaged"},
		"a put to no table":     {`UPDATE rankcast_journal SET checked_effect = x'0201610162'`, "damaged"},
		"a page that is gone":   {`DELETE FROM rankcast_pages`, "damaged"},
		"a page that overflows": {`UPDATE rankcast_pages SET checked_cells = x'0100007f000000000000000000000000'`, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := open(t, t.TempDir())
			f.commit(put(score("ann", 1)))
			f.checkpointAll()
			f.commit(put(score("bob", 2)))
			f.commit(put(score("cy", 3)))
			f.exec(c.harm)
			f.NoError(f.Close())

			for range 2 { // a failure leaves the folder unlocked
				_, err := OpenFolder(t.Context(), f.dir, quiet)
				f.ErrorContains(err, c.want)
			}
			_, err := Peek(t.Context(), Place{Folder: f.dir}, board)
			f.ErrorContains(err, c.want)
		})
	}
}

func TestPeekCopiesOneShardOfARunningServer(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(put(score("ann", 1)))
	f.checkpointAll()
	f.commit(put(score("bob", 2)))
	_, err := f.try("other", put(score("di", 4)))
	f.NoError(err)

	copied, err := Peek(t.Context(), Place{Folder: f.dir}, board)
	f.NoError(err)
	f.commit(put(score("cy", 3)))
	_, err = copied.Commit(t.Context(), board, newBatch(put(score("ann", 9))))
	f.ErrorIs(err, errReadOnly)
	f.ErrorIs(copied.Destroy(t.Context(), board), errReadOnly)
	f.Equal(map[string]int64{"ann": 1, "bob": 2}, standings(t, copied, board))
	f.Empty(standings(t, copied, "other"))
}

func TestPeekCreatesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	findsNothing := func(dir string) {
		t.Helper()
		_, err := Peek(t.Context(), Place{Folder: dir}, board)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
	findsNothing(filepath.Join(dir, "missing"))
	findsNothing(dir)
	require.Empty(t, names(t, dir))

	require.NoError(t, os.WriteFile(filepath.Join(dir, databaseFile), nil, 0o600))
	findsNothing(dir)
	require.NoError(t, open(t, dir).Close())
	findsNothing(dir)
	require.Equal(t, []string{commitsFile, databaseFile, lockFile}, names(t, dir))
}

func names(tb testing.TB, dir string) (names []string) {
	tb.Helper()
	files, err := os.ReadDir(dir)
	require.NoError(tb, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}
