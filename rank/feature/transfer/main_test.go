package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is one board on one node.
type fixture struct {
	ranktest.Node
	transfer *transfer.Feature
	t        *testing.T
	clock    *ranktest.Clock
	name     string
}

func newFixture(t *testing.T, s store.Store, settings string) fixture {
	t.Helper()
	return fixture{t: t, clock: ranktest.NewClock(t, "2026-03-10T12:00:00Z")}.on(s).create("cup", settings)
}

// on returns the same board on another node.
func (d fixture) on(s store.Store) fixture {
	d = d.idleOn(s)
	ranktest.Background(d.t, d.Run)
	return d
}

// idleOn is on for a node that does no background work.
func (d fixture) idleOn(s store.Store) fixture {
	finder := names.New()
	d.transfer = transfer.New(finder)
	d.Node = ranktest.NewNode(s, rank.Options{Now: d.clock.Now, Log: ranktest.Quiet}, finder, d.transfer)
	return d
}

func (d fixture) create(name, settings string) fixture {
	d.t.Helper()
	_, _, err := d.PutBoard(ctx, name, ranktest.JSON(settings))
	require.NoError(d.t, err)
	d.name = name
	return d
}

func (d fixture) board() *rank.Board {
	d.t.Helper()
	b, err := d.LoadBoard(ctx, d.name)
	require.NoError(d.t, err)
	return b
}

func (d fixture) try(file string, request transfer.Request) (*transfer.Report, error) {
	return d.transfer.Import(d.t.Context(), d.name, strings.NewReader(file), request)
}

func (d fixture) add(file string) *transfer.Report {
	d.t.Helper()
	report, err := d.try(file, transfer.Request{})
	require.NoError(d.t, err)
	return report
}

func (d fixture) replace(file string) {
	d.t.Helper()
	_, err := d.try(file, transfer.Request{Replace: true})
	require.NoError(d.t, err)
}

func (d fixture) post(player string, score int64) error {
	return d.WithBoard(ctx, d.name, func(b *rank.Board) error {
		op, err := d.Prepare(b, &rank.Score{Player: rank.ID(player), Score: rank.Number(fmt.Sprint(score))}, rank.Nothing)
		if err != nil {
			return err
		}
		return d.Do(ctx, b, op)
	})
}

func (d fixture) patch(player string, patch rank.Patch) {
	d.t.Helper()
	_, err := d.Patch(ctx, d.board().Name, player, patch)
	require.NoError(d.t, err)
}

func (d fixture) export(table rank.Table) string {
	d.t.Helper()
	var file strings.Builder
	require.NoError(d.t, d.transfer.Export(d.t.Context(), d.name, table, sheet.CSV, &file))
	return file.String()
}

func (d fixture) imports() []transfer.Status {
	d.t.Helper()
	list, err := d.transfer.Imports(ctx, d.name)
	require.NoError(d.t, err)
	return list
}

// entries reads a whole table as clients do.
func (d fixture) entries(table rank.Table) (all []rank.Entry) {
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
func (d fixture) top() string {
	d.t.Helper()
	var rows []string
	for _, e := range d.entries(rank.Table{}) {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(e.Player, " ", e.Score, " ", e.Name, string(e.Meta))))
	}
	return strings.Join(rows, ", ")
}

// longFile returns a file in which player pN scores N, twice, far apart.
func longFile(players int) string {
	var file strings.Builder
	file.WriteString("player,score\n")
	for i := range 2 * players {
		fmt.Fprintf(&file, "p%d,%[1]d\n", i%players)
	}
	return file.String()
}

// requireLongFile fails unless the board has exactly the scores of longFile.
func (d fixture) requireLongFile(players int) {
	d.t.Helper()
	entries := d.entries(rank.Table{})
	require.Len(d.t, entries, players)
	for i, e := range entries {
		n := players - 1 - i
		require.Equal(d.t, fmt.Sprint("p", n, " ", 2*n), e.Player+" "+string(e.Score))
	}
}

// A hookedStore calls a test's hooks during its reads and commits.
type hookedStore struct {
	store.Store
	read     func([]store.Query) error // before each read
	commit   func(store.Batch) error   // after each commit, as if its reply were lost
	delivers func() bool
}

func (m *hookedStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if m.read != nil {
		if err := m.read(queries); err != nil {
			return nil, store.Head{}, err
		}
	}
	return m.Store.Read(context.WithoutCancel(ctx), shard, queries) // the test's own time does not count
}

func (m *hookedStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	receipt, err := m.Store.Commit(ctx, shard, batch)
	if err == nil && m.commit != nil {
		err = m.commit(batch)
	}
	return receipt, err
}

func (m *hookedStore) Listen(ctx context.Context, onNotice func(store.Notice), onGap func()) {
	m.Store.Listen(ctx, func(notice store.Notice) {
		if m.delivers == nil || m.delivers() {
			onNotice(notice)
		}
	}, onGap)
}

// A contendedStore lets another node write first before each commit of many cells.
type contendedStore struct {
	store.Store
	first func()
}

func (f *contendedStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if len(batch.Changes[0].Put) > 5 {
		f.first()
	}
	return f.Store.Commit(ctx, shard, batch)
}

// dyingAfter returns the store of a node that dies after some commits.
func dyingAfter(s store.Store, commits int32) store.Store {
	return &dyingStore{Store: s, commits: commits}
}

type dyingStore struct {
	store.Store
	commits int32
	seen    atomic.Int32
}

func (d *dyingStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if d.seen.Add(1) > d.commits {
		return store.Receipt{}, errors.New("the node is dead")
	}
	return d.Store.Commit(ctx, shard, batch)
}
