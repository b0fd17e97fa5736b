package archive

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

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

func (f *fixture) emptyLog() bool {
	f.tb.Helper()
	done, err := f.db.emptyLog(f.tb.Context())
	f.NoError(err)
	return done
}

func TestADeletedCellLeavesNoTraceInTheFiles(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	var written, deleted []store.Cell
	for i := range 5000 { // enough for pages that SQLite spreads over several of its own
		cell := store.Cell{Table: store.Table{Name: "names"}, ID: fmt.Sprint(i, "-erased")}
		deleted = append(deleted, cell)
		cell.Value = "erased name"
		written = append(written, cell)
	}
	f.commit(put(written...), put(score("kept", 1)))
	f.foldAll()
	f.commit(put(deleted...))
	f.foldAll()

	f.True(f.emptyLog())
	f.Zero(f.traces("erased"))
	f.NotZero(f.traces("kept"))
}

func TestARunningFolderWipesWhatWasDeleted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		names := store.Table{Name: "names"}
		f.commit(put(store.Cell{Table: names, ID: "erased", Value: "a name"}, score("kept", 1)))
		f.commit(put(store.Cell{Table: names, ID: "erased"}))
		ctx, cancel := context.WithTimeout(t.Context(), thoroughEvery+time.Minute)
		defer cancel()
		f.Run(ctx)
		f.Zero(f.traces("erased"))
	})
}

func TestEmptyingTheLogWaitsForNoReader(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(put(score("ann", 1)))
	f.NoError(f.db.read(t.Context(), func(reader txn) error {
		_, err := reader.liveShards()
		began := time.Now()
		f.False(f.emptyLog())
		f.Less(time.Since(began), 5*time.Second, "it waited out the busy timeout")
		return err
	}))
	f.Equal(5000, f.number(`PRAGMA busy_timeout`), "commits still wait for other processes")
	f.True(f.emptyLog())
}
