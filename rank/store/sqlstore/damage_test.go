package sqlstore

import (
	"bytes"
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
	f.checkpointAll()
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
	for _, name := range names(f.tb, f.dir) {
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
func refusedOrWhole(t *testing.T, dir string, want map[store.Shard]shardContent, damage string) error {
	t.Helper()
	folder, err := OpenFolder(t.Context(), dir, quiet)
	if err != nil {
		require.ErrorIs(t, err, errDamaged, damage)
		return err
	}
	defer folder.Close()
	require.Equal(t, want, served(t, folder), damage)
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
				content, damage := sound[:at], fmt.Sprint("cut at ", at)
				if i%8 > 0 {
					for i%8 > 1 && sound[at] == 0 { // most zeros are unused space
						at = random.IntN(len(sound))
					}
					bit := byte(1) << random.IntN(8)
					content, damage = slices.Clone(sound), fmt.Sprintf("byte %d xor %#x", at, bit)
					content[at] ^= bit
				}
				dir := c.files.with(c.target, content).write(t)
				if refusedOrWhole(t, dir, want, damage) != nil {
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
	f.True(f.truncateWAL())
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
	f.True(f.truncateWAL())
	f.NoError(f.Destroy(t.Context(), board))
	refusedByAll(t, f.files().with(logFile, nil), "lacks 1 of the 2 commits")
	f.checkpointAll()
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
