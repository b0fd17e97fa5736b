package memstore_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(*testing.T) store.Store { return memstore.New() })
}

func TestRestoreOrdersTheLastValueOfEachCell(t *testing.T) {
	t.Parallel()
	table := store.Table{Name: "scores", Kind: store.Plain, Ties: store.Dense}
	var draft memstore.Draft
	draft.Put(store.Cell{Table: store.Table{Name: table.Name}, ID: "ann", Value: "a record, once"})
	draft.Put(store.Cell{Table: store.Table{Name: "emptied"}, ID: "ann"})
	for id, n := range map[string]int64{"ann": 9, "bob": 2, "cy": 2, "di": 1} {
		draft.Put(store.Cell{Table: table, ID: id, Value: store.IntKey(n)})
	}
	draft.Put(store.Cell{Table: table, ID: "di"})

	s := memstore.New()
	want := store.Head{Position: store.Position{Version: 7, Hash: "seven"}, Rev: 3}
	s.Restore("board", want, &draft)

	answers, head, err := s.Read(t.Context(), "board", []store.Query{
		{Op: store.Place, Table: table, ID: "ann"},
		{Op: store.List, Limit: 5},
	})
	require.NoError(t, err)
	require.Equal(t, want, head)
	require.Equal(t, []store.Answer{
		{Value: store.IntKey(9), Ahead: 1, Count: 2},
		{Rows: []store.Row{{ID: table.Name}}},
	}, answers)
}

func BenchmarkPlace(b *testing.B) {
	const players = 1_000_000
	for name, ties := range map[string]store.Ties{"shared": store.Shared, "dense": store.Dense, "unique": store.Unique} {
		for _, keys := range []int64{1, players} {
			b.Run(fmt.Sprintf("%s/%d keys", name, keys), func(b *testing.B) {
				table := store.Table{Name: "scores", Kind: store.Keyed, KeyLen: store.IntKeyLen, Ties: ties}
				var draft memstore.Draft
				for i := range players {
					draft.Put(store.Cell{Table: table, ID: strconv.Itoa(i), Value: store.IntKey(rand.Int64N(keys))})
				}
				s := memstore.New()
				s.Restore("board", store.Head{Rev: 1}, &draft)

				for b.Loop() {
					query := store.Query{Op: store.Place, Table: table, ID: strconv.Itoa(rand.IntN(players))}
					if _, _, err := s.Read(b.Context(), "board", []store.Query{query}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
