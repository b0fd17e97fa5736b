package archive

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

func TestARunningFolderWipesTheCopiesThatSQLiteLeavesWhenItMovesRows(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f, random := open(t, t.TempDir()), rand.New(rand.NewPCG(0, 2))
		// A small table is a short row, and so shares a page of SQLite's with many.
		name := func(i int) string { return fmt.Sprint(i, []string{"-erased", "-kept"}[i%2]) }
		for range 10 {
			var change store.Change
			for range 300 {
				table := store.Table{Name: name(random.IntN(2000))}
				change.Put = append(change.Put, store.Cell{Table: table, ID: "ann", Value: strings.Repeat("x", 1+random.IntN(300))})
			}
			f.commit(change)
			f.foldAll()
		}
		last := everyone(5000, 13)
		for i := 0; i < 2000; i += 2 {
			last.Drop = append(last.Drop, name(i))
		}
		f.commit(last)
		f.foldAll()
		f.True(f.emptyLog())
		f.NotZero(f.crash().traces("erased"), "this history leaves no stray copy, and so shows nothing")

		ctx, cancel := context.WithTimeout(t.Context(), thoroughEvery+time.Minute)
		defer cancel()
		f.Run(ctx)
		f.Equal(1, f.number(`SELECT integrity_check = 'ok' FROM pragma_integrity_check`))
		f.Zero(f.traces("erased"))
		f.reopen().holds(scoresOf(5000, 13))
	})
}

func TestAFileWithPointerMapsIsNotScrubbed(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.exec(`PRAGMA auto_vacuum = FULL; VACUUM`)
	f.Equal(1, f.number(`PRAGMA auto_vacuum`))
	f.exec(`PRAGMA secure_delete = OFF; CREATE TABLE own (text); INSERT INTO own VALUES ('kept'), ('deleted by the user'); DELETE FROM own WHERE rowid = 2`)
	f.NoError(f.db.scrub(t.Context(), f.limits))
	f.True(f.emptyLog())
	f.NotZero(f.traces("by the user"))
}
