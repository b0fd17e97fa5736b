//go:build unix

package sqlstore

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

// limitFiles lets the process write nothing past the first bytes of any file, until free is called.
func limitFiles(t *testing.T, bytes uint64) (free func()) {
	t.Helper()
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	free = func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	t.Cleanup(free)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: usual.Max}))
	return free
}

// withFakeTime runs a test without waiting for the ticks of Run.
func withFakeTime(test func(*testing.T)) func(*testing.T) {
	return func(t *testing.T) { synctest.Test(t, test) }
}

// The limit is on the whole process, so this runs in one of its own.
func TestAFolderOpensOnAFullDiskAndTakesWritesOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	if os.Getenv(childFolder) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), childFolder+"=any")
		output, err := child.CombinedOutput()
		require.NoError(t, err, string(output))
		return
	}
	f := open(t, t.TempDir())
	f.fill()
	want, killed := served(t, f), f.files()
	f.NoError(f.Close())
	unchecked, wantUnchecked := uncheckedFolder(t)
	halfway, wantHalfway := uncheckedFolder(t)

	for name, c := range map[string]struct {
		dir  string
		want map[store.Shard]shardContent
		room uint64
	}{
		"stopped":                       {f.dir, want, 100},
		"killed":                        {killed.write(t), want, 100},
		"no checksums":                  {unchecked, wantUnchecked, 0},
		"no room to finish a migration": {halfway, wantHalfway, 40 << 10},
	} {
		t.Run(name, withFakeTime(func(t *testing.T) {
			free := limitFiles(t, c.room)
			f := open(t, c.dir)
			_, err := f.try(board, put(score("refused", 1)))
			f.Error(err)
			if c.room < 32<<10 { // with room for the log's index, the limit shows as a failed write and not as a full disk
				f.ErrorIs(err, store.ErrFull)
			}
			f.Equal(c.want, served(t, f))
			_, err = Check(t.Context(), Place{Folder: c.dir})
			f.NoError(err)

			free()
			f.background()
			f.Eventually(func() bool {
				_, err := f.try("other", put(score("ann", 1)))
				return err == nil
			}, patience, tick)
			requireChecked(t, Place{Folder: c.dir}, true)
			f.Equal(c.want, served(t, f.crash()))
		}))
	}
}

func TestAWriteThatFindsNoRoomSaysThatTheStoreIsFull(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	unsaved := f.fillDisk()
	_, err := f.Commit(t.Context(), board, unsaved)
	f.ErrorIs(err, store.ErrFull)
	f.freeDisk()
}
