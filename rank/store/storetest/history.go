package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankcast/rankcast/rank/store"
)

func historyCases() map[string]func(*fixture) {
	cases := map[string]func(*fixture){}
	for seed := range uint64(2 * len(orderings)) {
		cases[fmt.Sprintf("random history %d agrees with the model", seed)] = func(f *fixture) {
			history := NewHistory(f.shard, seed)
			history.Play(f.t, f.store, 150)
			history.Check(f.t, f.store)
		}
	}
	return cases
}

// A History is a seeded sequence of random batches and reads on one shard, with a model of
// what the shard must hold. It can be continued on a store that was reopened.
type History struct {
	rand   *rand.Rand
	shard  store.Shard
	last   store.BatchID
	model  *model
	main   store.Table // gets most of the rows; five seeds in a row cover every ordering
	tables []store.Table
}

// NewHistory starts a history for a shard that does not exist yet.
func NewHistory(shard store.Shard, seed uint64) *History {
	return &History{
		rand:   rand.New(rand.NewPCG(seed, 0)),
		shard:  shard,
		last:   store.BatchID{Writer: "history"},
		model:  newModel(),
		main:   orderings[seed%uint64(len(orderings))],
		tables: append(slices.Clone(orderings), profiles),
	}
}

// Play takes more steps, and fails the test where the store and the model differ.
func (h *History) Play(t *testing.T, s store.Store, steps int) {
	t.Helper()
	f := h.fixture(t, s)
	for range steps {
		if h.oneIn(100) {
			f.destroy()
			h.model = newModel()
		}
		batch := h.batch()
		f.Equal(h.model.commit(h.shard, batch), f.send(batch), "%#v", batch)
		h.compare(f, some(h, 6, h.query))
	}
}

// Check fails the test unless the store holds exactly what the model does.
func (h *History) Check(t *testing.T, s store.Store) {
	t.Helper()
	queries := []store.Query{{Op: store.List, Limit: 99}}
	for _, table := range h.tables {
		queries = append(queries, store.Query{Op: store.Size, Table: table})
		for _, id := range edgeCaseStrings {
			query := get(none(table, id))
			if table.Kind != store.Records {
				query.Op = store.Place
			}
			queries = append(queries, query)
		}
	}
	h.compare(h.fixture(t, s), queries)
}

func (h *History) fixture(t *testing.T, s store.Store) *fixture {
	f := newFixture(t, s)
	f.shard = h.shard
	return f
}

func (h *History) compare(f *fixture, queries []store.Query) {
	f.t.Helper()
	answers, head := f.read(queries...)
	f.Equal(h.model.head, head)
	for i, query := range queries {
		f.Equal(h.model.answer(query), answers[i], "%#v", query)
	}
}

func (h *History) batch() store.Batch {
	h.last.Seq++
	batch := store.Batch{ID: h.last, Rev: max(1, h.model.head.Rev), Create: true, Note: []byte(pick(h, edgeCaseStrings))}
	if h.oneIn(20) {
		batch.Rev++
	}
	batch.Changes = some(h, 4, h.change)
	if h.oneIn(3) {
		batch.Seen, batch.Exact = h.model.head.Position, true
		for i, change := range batch.Changes {
			if batch.Changes[i].Expect = nil; !h.oneIn(4) {
				batch.Changes[i] = store.Change{Put: change.Put}
			}
		}
	} else if len(batch.Changes) == 1 && !h.model.refuses(batch.Changes[0], nil) {
		batch.Seen = h.model.head.Position
	}
	return batch
}

func (h *History) change() store.Change {
	change := store.Change{Expect: some(h, 2, h.cell), Put: some(h, 4, h.cell), Then: some(h, 2, h.query)}
	for i, cell := range change.Expect {
		if !h.oneIn(6) {
			change.Expect[i].Value = h.model.value(cell)
		}
	}
	if h.oneIn(25) {
		change.Drop = []string{pick(h, h.tables).Name}
	}
	return change
}

func (h *History) table() store.Table {
	if h.oneIn(3) {
		return pick(h, h.tables)
	}
	return h.main
}

func (h *History) cell() store.Cell {
	cell := none(h.table(), pick(h, edgeCaseStrings))
	if !h.oneIn(5) {
		cell.Value = h.value(cell.Table)
	}
	return cell
}

// value picks among few values, so that ties are common.
func (h *History) value(table store.Table) string {
	switch table.Kind {
	case store.Plain:
		return store.IntKey(pick(h, []int64{-store.MaxPlain, -256, -1, 0, 1, 2, 255, 256, store.MaxPlain - 1, store.MaxPlain}))
	case store.Keyed:
		bytes := []string{"\x00", "a", "\xff"}
		return strings.Repeat(pick(h, bytes), int(table.KeyLen)-1) + pick(h, bytes)
	default:
		return pick(h, edgeCaseStrings)
	}
}

func (h *History) query() store.Query {
	q := store.Query{Table: h.table(), Op: pick(h, []store.Op{store.Get, store.Size, store.List})}
	if q.Table.Kind != store.Records && !h.oneIn(4) {
		q.Op = pick(h, []store.Op{store.Place, store.Range, store.Range, store.Around})
	}
	id, with := pick(h, edgeCaseStrings), pick(h, []string{"", profiles.Name})
	switch q.Op {
	case store.Get:
		q.ID = id
	case store.Size:
	case store.Place:
		q.ID, q.Key = id, pick(h, []string{"", h.value(q.Table)})
	case store.Range:
		if h.oneIn(2) {
			q.Key, q.ID = h.value(q.Table), pick(h, []string{"", id})
		}
		q.Skip, q.Offset = h.rand.IntN(2)*h.rand.IntN(15), h.rand.IntN(2)*h.rand.IntN(10)
		q.Limit, q.With, q.Also = h.rand.IntN(12), with, pick(h, []string{"", profiles.Name, "unknown"})
	case store.Around:
		q.ID, q.Key, q.Limit, q.With = id, pick(h, []string{"", h.value(q.Table)}), 1+2*h.rand.IntN(8), with
	case store.List:
		q.Table = store.Table{Name: pick(h, []string{"", "p", "plain", "keyed ", "keyed dense", "z"})}
		q.ID = pick(h, []string{"", "", "l", pick(h, h.tables).Name})
		q.Limit, q.Reverse = 1+h.rand.IntN(5), h.oneIn(2)
	}
	return q
}

func (h *History) oneIn(n int) bool { return h.rand.IntN(n) == 0 }

func pick[T any](h *History, from []T) T { return from[h.rand.IntN(len(from))] }

// some returns from zero to most values.
func some[T any](h *History, most int, next func() T) (values []T) {
	for range h.rand.IntN(most + 1) {
		values = append(values, next())
	}
	return values
}
