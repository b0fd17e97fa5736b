package sqlstore

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(mysqltest.WithShared{M: m}) }

const (
	board store.Shard = "board"

	// patience bounds the wait for something that should come soon.
	patience = time.Minute
	poll     = 5 * time.Millisecond
)

var (
	scores = store.Table{Name: "scores", Kind: store.Plain}
	quiet  = slog.New(slog.DiscardHandler)

	// tiny makes a few cells span many pages, and a checkpoint many transactions.
	tiny = limits{page: 64, step: 256, minCheckpoint: 1, maxCheckpoint: 4 << 10}
)

// A fixture is an open folder and a writer to it.
type fixture struct {
	*Folder
	*require.Assertions
	tb  testing.TB
	dir string
}

func open(tb testing.TB, dir string) *fixture {
	tb.Helper()
	folder, err := OpenFolder(tb.Context(), dir, quiet)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, folder.Close()) })
	return &fixture{Folder: folder, Assertions: require.New(tb), tb: tb, dir: dir}
}

func (f *fixture) reopen() *fixture {
	f.tb.Helper()
	f.NoError(f.Close())
	return open(f.tb, f.dir)
}

// crash opens a copy of the files as they are, which is what a killed server leaves.
func (f *fixture) crash() *fixture {
	f.tb.Helper()
	dir := f.tb.TempDir()
	f.NoError(os.CopyFS(dir, os.DirFS(f.dir)))
	return open(f.tb, dir)
}

// background keeps Run going until the test ends.
func (f *fixture) background() {
	ctx, stop := context.WithCancel(f.tb.Context())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	f.tb.Cleanup(func() {
		stop()
		running.Wait()
	})
}

func (f *fixture) try(shard store.Shard, changes ...store.Change) (store.Receipt, error) {
	return f.Commit(f.tb.Context(), shard, newBatch(changes...))
}

func (f *fixture) commit(changes ...store.Change) store.Receipt {
	f.tb.Helper()
	receipt, err := f.try(board, changes...)
	f.NoError(err)
	return receipt
}

func (f *fixture) checkpointAll() {
	f.tb.Helper()
	for f.number(`SELECT COUNT(*) FROM rankcast_journal`) > 0 {
		f.NoError(f.db.maintain(f.tb.Context(), f.limits, true))
	}
}

func (f *fixture) exec(query string) {
	f.tb.Helper()
	_, err := f.db.pool.ExecContext(f.tb.Context(), query)
	f.NoError(err)
}

func (f *fixture) number(query string) (n int) {
	f.tb.Helper()
	f.NoError(f.db.pool.QueryRowContext(f.tb.Context(), query).Scan(&n))
	return n
}

func (f *fixture) state() shardRow {
	f.tb.Helper()
	state, err := f.db.shard(f.tb.Context(), board)
	f.NoError(err)
	f.NotZero(state)
	return state
}

func (f *fixture) fileSize(name string) int64 {
	f.tb.Helper()
	info, err := os.Stat(filepath.Join(f.dir, name))
	f.NoError(err)
	return info.Size()
}

// standings returns the whole of a shard's scores.
func standings(tb testing.TB, s store.Store, shard store.Shard) map[string]int64 {
	tb.Helper()
	answers, _, err := s.Read(tb.Context(), shard, []store.Query{{Op: store.Range, Table: scores, Limit: 1 << 30}})
	require.NoError(tb, err)
	all := map[string]int64{}
	for _, row := range answers[0].Rows {
		all[row.ID] = store.KeyInt(row.Key)
	}
	return all
}

func (f *fixture) holds(want map[string]int64) {
	f.tb.Helper()
	f.Equal(want, standings(f.tb, f, board))
}

func newBatch(changes ...store.Change) store.Batch {
	return store.Batch{ID: store.BatchID{Writer: rand.Text(), Seq: 1}, Rev: 1, Create: true, Changes: changes}
}

func score(id string, n int64) store.Cell {
	return store.Cell{Table: scores, ID: id, Value: store.IntKey(n)}
}

func put(cells ...store.Cell) store.Change { return store.Change{Put: cells} }
