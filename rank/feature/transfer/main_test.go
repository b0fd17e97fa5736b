package transfer_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A desk is one board on one node.
type desk struct {
	ranktest.Node
	transfer *transfer.Feature
	t        *testing.T
	clock    *ranktest.Clock
	name     string
}

func newDesk(t *testing.T, s store.Store, settings string) desk {
	t.Helper()
	return desk{t: t, clock: ranktest.NewClock(t, "2026-03-10T12:00:00Z")}.on(s).create("cup", settings)
}

// on returns the same board on another node.
func (d desk) on(s store.Store) desk {
	d = d.idleOn(s)
	ranktest.Background(d.t, d.Run)
	return d
}

// idleOn is on for a node that does no background work.
func (d desk) idleOn(s store.Store) desk {
	d.transfer = transfer.New()
	d.Node = ranktest.NewNode(s, rank.Options{Now: d.clock.Now, Log: ranktest.Quiet}, d.transfer)
	return d
}

func (d desk) create(name, settings string) desk {
	d.t.Helper()
	_, _, err := d.PutBoard(ctx, name, ranktest.JSON(settings))
	require.NoError(d.t, err)
	d.name = name
	return d
}

func (d desk) board() *rank.Board {
	d.t.Helper()
	b, err := d.LoadBoard(ctx, d.name)
	require.NoError(d.t, err)
	return b
}

func (d desk) try(file string, request transfer.Request) (*transfer.Report, error) {
	return d.transfer.Import(d.t.Context(), d.name, strings.NewReader(file), request)
}

func (d desk) add(file string) *transfer.Report {
	d.t.Helper()
	report, err := d.try(file, transfer.Request{})
	require.NoError(d.t, err)
	return report
}

func (d desk) replace(file string) {
	d.t.Helper()
	_, err := d.try(file, transfer.Request{Replace: true})
	require.NoError(d.t, err)
}

func (d desk) post(player string, score int64) error {
	return d.WithBoard(ctx, d.name, func(b *rank.Board) error {
		act, err := d.Prepare(b, &rank.Score{Player: rank.ID(player), Score: rank.Number(fmt.Sprint(score))}, rank.Nothing)
		if err != nil {
			return err
		}
		return d.Do(ctx, b, act)
	})
}

func (d desk) patch(player string, patch rank.Patch) {
	d.t.Helper()
	_, err := d.Patch(ctx, d.board().Name, player, patch)
	require.NoError(d.t, err)
}

func (d desk) export(table rank.Table) string {
	d.t.Helper()
	var file strings.Builder
	require.NoError(d.t, d.transfer.Export(d.t.Context(), d.name, table, &file))
	return file.String()
}

func (d desk) imports() []transfer.Status {
	d.t.Helper()
	list, err := d.transfer.Imports(ctx, d.name)
	require.NoError(d.t, err)
	return list
}

// entries reads a whole table as clients do.
func (d desk) entries(table rank.Table) (all []rank.Entry) {
	d.t.Helper()
	for view := (rank.View{Table: table, Limit: rank.MaxLimit}); ; {
		page, err := d.Standings().Page(ctx, d.board(), &view)
		require.NoError(d.t, err)
		if all, view.After = append(all, page.Entries...), page.Next; page.Next == "" {
			return all
		}
	}
}

// top spells the default table as "ann 30 Ann, bo 20".
func (d desk) top() string {
	d.t.Helper()
	var rows []string
	for _, e := range d.entries(rank.Table{}) {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(e.Player, " ", e.Score, " ", e.Name, string(e.Meta))))
	}
	return strings.Join(rows, ", ")
}

// long returns a file in which player pN scores N, twice, far apart.
func long(players int) string {
	var file strings.Builder
	file.WriteString("player,score\n")
	for i := range 2 * players {
		fmt.Fprintf(&file, "p%d,%[1]d\n", i%players)
	}
	return file.String()
}

// hasLong fails unless the board has just what long gives.
func (d desk) hasLong(players int) {
	d.t.Helper()
	entries := d.entries(rank.Table{})
	require.Len(d.t, entries, players)
	for i, e := range entries {
		n := players - 1 - i
		require.Equal(d.t, fmt.Sprint("p", n, " ", 2*n), e.Player+" "+string(e.Score))
	}
}

// A meddler is a store in whose calls a test can step in.
type meddler struct {
	store.Store
	read   func([]store.Query) error // before each read
	commit func(store.Batch) error   // after each commit, as if its reply were lost
	hears  func() bool
}

func (m *meddler) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if m.read != nil {
		if err := m.read(queries); err != nil {
			return nil, store.Head{}, err
		}
	}
	return m.Store.Read(context.WithoutCancel(ctx), shard, queries) // the test's own time does not count
}

func (m *meddler) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	receipt, err := m.Store.Commit(ctx, shard, batch)
	if err == nil && m.commit != nil {
		err = m.commit(batch)
	}
	return receipt, err
}

func (m *meddler) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	m.Store.Listen(ctx, func(notice store.Notice) {
		if m.hears == nil || m.hears() {
			heard(notice)
		}
	}, missed)
}

// A forestaller is a store in which another node always gets in before a change of many cells.
type forestaller struct {
	store.Store
	first func()
}

func (f *forestaller) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if len(batch.Changes[0].Put) > 5 {
		f.first()
	}
	return f.Store.Commit(ctx, shard, batch)
}
