// Package storetest is the conformance suite for [store.Store]. It has a case for each promise
// of the contract, and seeded random histories that must agree with a naive model.
//
// Every subtest has shards of its own, so one server can serve them all at once.
package storetest

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

// Run runs the suite in parallel subtests. Each calls open once, which must register any cleanup of the store.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	t.Helper()
	for _, cases := range []map[string]func(*fixture){
		shardCases, changeCases, queryCases, scanCases, limitCases, noticeCases, historyCases(),
	} {
		for name, run := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				run(newFixture(t, open(t)))
			})
		}
	}
}

var (
	scores   = store.Table{Name: "scores", Kind: store.Plain}
	profiles = store.Table{Name: "profiles", Kind: store.Records}
)

// orderings has a table for each way to keep and count rows.
var orderings = []store.Table{
	{Name: "plain shared", Kind: store.Plain, Ties: store.Shared},
	{Name: "plain dense", Kind: store.Plain, Ties: store.Dense},
	{Name: "keyed shared", Kind: store.Keyed, KeyLen: 3, Ties: store.Shared},
	{Name: "keyed dense", Kind: store.Keyed, KeyLen: 9, Ties: store.Dense},
	{Name: "keyed unique", Kind: store.Keyed, KeyLen: 16, Ties: store.Unique},
}

// A fixture is one writer to one shard.
type fixture struct {
	*require.Assertions
	t     *testing.T
	store store.Store
	shard store.Shard
	last  store.BatchID
}

func newFixture(t *testing.T, s store.Store) *fixture {
	return &fixture{
		Assertions: require.New(t), t: t, store: s,
		shard: store.Shard("test." + rand.Text()),
		last:  store.BatchID{Writer: rand.Text()},
	}
}

// otherShard returns a fixture for another shard of the same store.
func (f *fixture) otherShard() *fixture { return newFixture(f.t, f.store) }

// otherWriter returns a fixture for another writer to the same shard.
func (f *fixture) otherWriter() *fixture {
	other := f.otherShard()
	other.shard = f.shard
	return other
}

// batch makes the writer's next batch, which creates the shard at Rev 1.
func (f *fixture) batch(changes ...store.Change) store.Batch {
	f.last.Seq++
	return store.Batch{ID: f.last, Rev: 1, Create: true, Changes: changes}
}

func (f *fixture) batchAt(rev uint64, changes ...store.Change) store.Batch {
	batch := f.batch(changes...)
	batch.Rev = rev
	return batch
}

func (f *fixture) try(batch store.Batch) (store.Receipt, error) {
	receipt, err := f.store.Commit(f.t.Context(), f.shard, batch)
	return canonical(receipt), err
}

func (f *fixture) send(batch store.Batch) store.Receipt {
	f.t.Helper()
	receipt, err := f.try(batch)
	f.NoError(err)
	f.Len(receipt.Results, len(batch.Changes))
	return receipt
}

func (f *fixture) commit(changes ...store.Change) store.Receipt {
	f.t.Helper()
	return f.send(f.batch(changes...))
}

func (f *fixture) put(cells ...store.Cell) store.Receipt {
	f.t.Helper()
	return f.commit(store.Change{Put: cells})
}

func (f *fixture) read(queries ...store.Query) ([]store.Answer, store.Head) {
	f.t.Helper()
	answers, head, err := f.store.Read(f.t.Context(), f.shard, queries)
	f.NoError(err)
	f.Len(answers, len(queries))
	return canonicalAnswers(answers), head
}

func (f *fixture) ask(query store.Query) store.Answer {
	f.t.Helper()
	answers, _ := f.read(query)
	return answers[0]
}

func (f *fixture) head() store.Head {
	f.t.Helper()
	_, head := f.read()
	return head
}

// requireCells checks the values of cells.
func (f *fixture) requireCells(cells ...store.Cell) {
	f.t.Helper()
	for _, cell := range cells {
		f.Equal(store.Answer{Value: cell.Value}, f.ask(get(cell)), "cell %q of %q", cell.ID, cell.Table.Name)
	}
}

// ids returns the IDs of the rows that a query finds.
func (f *fixture) ids(query store.Query) (ids []string) {
	f.t.Helper()
	for _, row := range f.ask(query).Rows {
		ids = append(ids, row.ID)
	}
	return ids
}

func (f *fixture) destroy() {
	f.t.Helper()
	f.NoError(f.store.Destroy(f.t.Context(), f.shard))
}

func get(cell store.Cell) store.Query {
	return store.Query{Op: store.Get, Table: cell.Table, ID: cell.ID}
}

// key makes a key for any ordered table that sorts as n does, for n below 1,000.
func key(table store.Table, n int64) string {
	if table.Kind == store.Keyed {
		return fmt.Sprintf("%0*d", table.KeyLen, n)
	}
	return store.IntKey(n)
}

func row(table store.Table, id string, n int64) store.Cell {
	return store.Cell{Table: table, ID: id, Value: key(table, n)}
}

func score(id string, n int64) store.Cell { return row(scores, id, n) }

func profile(id, value string) store.Cell { return store.Cell{Table: profiles, ID: id, Value: value} }

func none(table store.Table, id string) store.Cell { return store.Cell{Table: table, ID: id} }

func put(cells ...store.Cell) store.Change { return store.Change{Put: cells} }

func swap(from, to store.Cell) store.Change {
	return store.Change{Expect: []store.Cell{from}, Put: []store.Cell{to}}
}

func drop(names ...string) store.Change { return store.Change{Drop: names} }
