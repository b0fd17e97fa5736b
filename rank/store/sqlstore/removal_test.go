package sqlstore

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNothingIsAcknowledgedOnceTheFilesAreGone(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(f *fixture) error{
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
			f.NoError(damage(f))
			for range 2 {
				_, err := f.try(board, put(score("bob", 2)))
				f.ErrorIs(err, errRemoved)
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
	p := newDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	p.NoError(os.Remove(p.database))
	p.ErrorContains(n.try(change("bob", 0, 2)), "removed, emptied or replaced")
}

func TestANodeRefusesADatabaseFileThatIsLostThoughRedisIsEmptyToo(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	p.NoError(n.Close())
	p.do("FLUSHALL")
	for _, damage := range []func(string) error{func(path string) error { return os.Truncate(path, 0) }, os.Remove} {
		p.NoError(damage(p.database))
		_, err := p.tryNode()
		p.ErrorIs(err, errDamaged)
		p.ErrorContains(err, "delete "+p.database+usedSuffix)
	}
	p.NoError(os.Remove(p.database + usedSuffix))
	p.node().holds(map[string]int64{})
}
