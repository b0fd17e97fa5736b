package archive

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

var harms = flag.Int("harms", 80, "how many flipped bits and cuts to try in each file")

const logFile = databaseFile + "-wal"

// A shardContent is all that a shard holds.
type shardContent struct {
	head  store.Head
	cells flat
}

// fill writes a shard with pages and entries, one with only pages, one with only
// entries and one with no cells. It also destroys one.
func (f *fixture) fill() {
	f.tb.Helper()
	f.limits.page = 512
	commit := func(shard store.Shard, change store.Change) {
		_, err := f.try(shard, change)
		f.NoError(err)
	}
	commit(board, everyone(1000, 1))
	commit("folded", everyone(100, 2))
	commit("empty", store.Change{Drop: []string{scores.Name}})
	commit("destroyed", everyone(10, 3))
	f.NoError(f.Destroy(f.tb.Context(), "destroyed"))
	f.foldAll()
	for n := range int64(60) {
		commit(board, put(score(fmt.Sprint("late", n), n)))
	}
	commit("unfolded", everyone(20, 4))
}

// served returns what a store answers about the shards of fill.
func served(tb testing.TB, s store.Store) map[store.Shard]shardContent {
	tb.Helper()
	all := map[store.Shard]shardContent{}
	for _, shard := range []store.Shard{board, "folded", "empty", "destroyed", "unfolded"} {
		answers, head, err := s.Read(tb.Context(), shard, []store.Query{{Op: store.Range, Table: scores, Limit: 1 << 30}})
		require.NoError(tb, err)
		all[shard] = shardContent{head, flat{}}
		for _, row := range answers[0].Rows {
			all[shard].cells.Put(store.Cell{Table: scores, ID: row.ID, Value: row.Key})
		}
	}
	return all
}

// files holds a folder's files by name.
type files map[string][]byte

// files returns what a server that is killed would leave. The index of the log is left out, as SQLite makes it again.
func (f *fixture) files() files {
	f.tb.Helper()
	all := files{}
	for _, name := range names(f.tb.(*testing.T), f.dir) {
		content, err := os.ReadFile(filepath.Join(f.dir, name))
		f.NoError(err)
		all[name] = content
	}
	delete(all, databaseFile+"-shm")
	return all
}

// with replaces a file, or removes it if content is nil.
func (all files) with(name string, content []byte) files {
	changed := maps.Clone(all)
	if changed[name] = content; content == nil {
		delete(changed, name)
	}
	return changed
}

func (all files) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range all {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return dir
}

func noProgress(int, int) {}

// refusedOrWhole opens a folder, and returns the refusal unless it has all that is wanted.
func refusedOrWhole(t *testing.T, dir string, want map[store.Shard]shardContent, harm string) error {
	t.Helper()
	folder, err := OpenFolder(t.Context(), dir, quiet)
	if err != nil {
		require.ErrorIs(t, err, errDamaged, harm)
		return err
	}
	defer folder.Close()
	require.Equal(t, want, served(t, folder), harm)
	return nil
}

// refusedByAll requires that a server, a check and a copy each name the damage.
func refusedByAll(t *testing.T, all files, want string) {
	t.Helper()
	dir := all.write(t)
	_, checked := Check(t.Context(), Place{Folder: dir})
	copied := Copy(t.Context(), Place{Folder: dir}, Place{Folder: t.TempDir()}, noProgress)
	for _, err := range []error{checked, copied, refusedOrWhole(t, dir, nil, want), refusedOrWhole(t, dir, nil, want)} {
		require.ErrorIs(t, err, errDamaged)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "rankcast copy --data BACKUP")
	}
}

func TestAFlippedBitOrACutFileGivesTheSameStandingsOrARefusal(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.fill()
	want, killed := served(t, f), f.files()
	f.NoError(f.Close())
	stopped := f.files()

	for name, c := range map[string]struct {
		files  files
		target string
	}{
		"the file of a stopped server": {stopped, databaseFile},
		"the log of a killed server":   {killed, logFile},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, sound := rand.New(rand.NewPCG(6, 0)), c.files[c.target]
			refused, trials := 0, *harms
			for i := range trials {
				at := random.IntN(len(sound))
				content, harm := sound[:at], fmt.Sprint("cut at ", at)
				if i%8 > 0 {
					for i%8 > 1 && sound[at] == 0 { // most zeros are unused space
						at = random.IntN(len(sound))
					}
					bit := byte(1) << random.IntN(8)
					content, harm = slices.Clone(sound), fmt.Sprintf("byte %d xor %#x", at, bit)
					content[at] ^= bit
				}
				dir := c.files.with(c.target, content).write(t)
				if refusedOrWhole(t, dir, want, harm) != nil {
					refused++
				}
				require.NoError(t, os.RemoveAll(dir))
			}
			require.Greater(t, refused, trials/2, "most of the harm should reach data")
		})
	}
}

func TestADamagedCountOfCommitsCostsNoData(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.fill()
	want, all := served(t, f), f.files()
	flipped := bytes.Clone(all[commitsFile])
	flipped[0] ^= 1
	for _, content := range [][]byte{nil, {}, flipped} {
		require.NoError(t, refusedOrWhole(t, all.with(commitsFile, content).write(t), want, ""))
	}
}

func TestFilesThatAreMissingOrOutOfDateAreRefused(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.fill()
	f.True(f.emptyLog())
	f.commit(put(score("last", 1)))
	killed := f.files()
	f.NoError(f.Close())
	stopped := f.files()

	refusedByAll(t, killed.with(logFile, nil), "lacks 1 of the 67 commits")
	refusedByAll(t, stopped.with(databaseFile, killed[databaseFile]), "lacks 1 of the 67 commits")
	for _, all := range []files{killed, stopped, stopped.with(commitsFile, nil), stopped.with(commitsFile, []byte{})} {
		refusedByAll(t, all.with(databaseFile, nil), "rankcast.db is missing or empty")
		refusedByAll(t, all.with(databaseFile, []byte{}), "rankcast.db is missing or empty")
	}
	refusedByAll(t, stopped.with(databaseFile, stopped[databaseFile][:1]), "none of Rankcast's tables")

	accepted := open(t, killed.with(logFile, nil).with(commitsFile, nil).write(t))
	f.Len(standings(t, accepted, board), 1060)
}

func TestALostDeletionIsNoticedAndAClearedShardIsNoLoss(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(put(score("ann", 1)))
	f.NoError(f.Destroy(t.Context(), "never made"))
	f.True(f.emptyLog())
	f.NoError(f.Destroy(t.Context(), board))
	refusedByAll(t, f.files().with(logFile, nil), "lacks 1 of the 2 commits")
	f.foldAll()
	f.Zero(f.number(`SELECT COUNT(*) FROM rankcast_shards`))
	f.reopen().holds(map[string]int64{})
}

func TestABackupIsGuardedLikeAnyFolder(t *testing.T) {
	t.Parallel()
	f, backup := open(t, t.TempDir()), t.TempDir()
	f.fill()
	f.NoError(Copy(t.Context(), Place{Folder: f.dir}, Place{Folder: backup}, noProgress))
	f.NoError(refusedOrWhole(t, backup, served(t, f), ""))

	f.NoError(Copy(t.Context(), Place{Folder: f.dir}, Place{Folder: filepath.Join(backup, "unopened")}, noProgress))
	f.NoError(os.Truncate(filepath.Join(backup, "unopened", databaseFile), 0))
	f.Error(refusedOrWhole(t, filepath.Join(backup, "unopened"), nil, ""))
}

func TestAFolderThatNeverTookAWriteOpensWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	lock, err := lockFolder(dir) // as far as a first start may get before it is killed
	require.NoError(t, err)
	require.NoError(t, lock.Unlock())
	_, err = Check(t.Context(), Place{Folder: dir})
	require.ErrorIs(t, err, fs.ErrNotExist)
	open(t, dir).commit(put(score("ann", 1)))
}

func TestEveryColumnThatMattersIsChecked(t *testing.T) {
	t.Parallel()
	const (
		ofBoard   = ` WHERE shard = (SELECT id FROM rankcast_shards WHERE name = 'board')`
		anEntry   = ofBoard + ` AND version = 30`
		aPage     = ofBoard + ` AND last_id IN (SELECT last_id FROM rankcast_pages` + ofBoard + ` ORDER BY last_id LIMIT 1)`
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
			for harm, want := range statements {
				require.ErrorIs(t, db.write(t.Context(), func(tx txn) error {
					harmed, err := tx.exec(harm)
					require.NoError(t, err)
					require.True(t, harmed, harm)
					shards, _, err := tx.storedShards()
					if err == nil {
						err = verify(tx, shards)
					}
					require.ErrorIs(t, nameDamage(err), errDamaged, harm)
					require.ErrorContains(t, err, want, harm)
					return undo
				}), undo)
			}
		})
	}
}

func TestAFoldDoesNotGiveDamagedDataANewChecksum(t *testing.T) {
	t.Parallel()
	for _, harm := range []string{
		`UPDATE rankcast_pages SET checked_cells = CAST(replace(checked_cells, 'ann', 'anm') AS BLOB)`,
		`UPDATE rankcast_journal SET checked_effect = CAST(replace(checked_effect, 'bob', 'boc') AS BLOB)`,
		`UPDATE rankcast_shards SET folded = folded + 1`,
	} {
		f := open(t, t.TempDir())
		f.commit(put(score("ann", 1)))
		f.foldAll()
		f.commit(put(score("bob", 2)))
		f.commit(put(score("cy", 3)))
		f.exec(harm)
		f.ErrorIs(f.db.tidy(t.Context(), f.limits, true), errDamaged, harm)
		_, err := Check(t.Context(), Place{Folder: f.dir})
		f.ErrorIs(err, errDamaged, harm)
	}
}

func TestNothingIsAcknowledgedOnceTheFilesAreGone(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]func(f *fixture) error{
		"the folder is removed": func(f *fixture) error { return os.RemoveAll(f.dir) },
		"the file is removed":   func(f *fixture) error { return os.Remove(filepath.Join(f.dir, databaseFile)) },
		"the log is removed":    func(f *fixture) error { return os.Remove(filepath.Join(f.dir, logFile)) },
		"the file is emptied":   func(f *fixture) error { return os.Truncate(filepath.Join(f.dir, databaseFile), 0) },
		"the folder is replaced": func(f *fixture) error {
			return errors.Join(os.Rename(f.dir, f.dir+".old"), os.CopyFS(f.dir, os.DirFS(f.dir+".old")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			folder, err := OpenFolder(t.Context(), dir, quiet)
			require.NoError(t, err)
			defer folder.Close()
			f := &fixture{Folder: folder, Assertions: require.New(t), tb: t, dir: dir}
			f.commit(put(score("ann", 1)))
			f.NoError(harm(f))
			for range 2 {
				_, err := f.try(board, put(score("bob", 2)))
				f.ErrorContains(err, "removed, emptied or replaced")
			}
			f.EqualValues(1, standings(t, f, board)["ann"])
		})
	}
}

func TestWritesGoOnWhenTheFolderIsPutBack(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.NoError(os.Rename(f.dir, f.dir+".away"))
	_, err := f.try(board, put(score("ann", 1)))
	f.Error(err)
	f.NoError(os.Rename(f.dir+".away", f.dir))
	f.commit(put(score("bob", 2)))
	f.reopen().holds(map[string]int64{"ann": 1, "bob": 2})
}

func TestANodeAcknowledgesNothingOnceItsDatabaseFileIsGone(t *testing.T) {
	t.Parallel()
	p := newPairing(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	p.NoError(os.Remove(p.database))
	p.ErrorContains(n.try(change("bob", 0, 2)), "removed, emptied or replaced")
}
