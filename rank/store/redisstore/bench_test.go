package redisstore_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// BenchmarkMillion sends merged calls against 1,000,000 rows. Beside the time of
// a call, it reports the processor time that Redis spends on each item in it.
func BenchmarkMillion(b *testing.B) {
	const rows, merged = 1_000_000, 30
	server := redistest.Start(b, "--auto-aof-rewrite-percentage", "0")
	s := open(b, server.URL())
	fill(b, s, rows, func(i int) store.Cell { return score(player(i), rand.Int64N(rows)) })

	read := func(b *testing.B, about func(id string) []store.Query) ([]store.Query, []store.Answer, store.Head) {
		var queries []store.Query
		for range merged {
			queries = append(queries, about(player(rand.IntN(rows)))...)
		}
		answers, head, err := s.Read(b.Context(), shard, queries)
		require.NoError(b, err)
		return queries, answers, head
	}
	batch := putting()
	write := func(b *testing.B, trusted bool) {
		gets, answers, head := read(b, func(id string) []store.Query { return []store.Query{{Op: store.Get, Table: scores, ID: id}} })
		batch.ID.Seq++
		batch.Changes, batch.Seen = nil, store.Position{}
		if trusted {
			batch.Seen = head.Position
		}
		for i, get := range gets {
			batch.Changes = append(batch.Changes, store.Change{
				Expect: []store.Cell{{Table: scores, ID: get.ID, Value: answers[i].Value}},
				Put:    []store.Cell{score(get.ID, store.KeyInt(answers[i].Value)+1+rand.Int64N(100))},
				Then:   []store.Query{{Op: store.Place, Table: scores, ID: get.ID}},
			})
		}
		commit(b, s, batch)
	}
	measure := func(name string, call func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			before := processorSeconds(b, server)
			for b.Loop() {
				call(b)
			}
			b.ReportMetric((processorSeconds(b, server)-before)*1e6/float64(b.N*merged), "redis-µs/item")
		})
	}

	measure("write", func(b *testing.B) { write(b, true) })
	measure("write checked", func(b *testing.B) { write(b, false) })
	_, head, err := s.Read(b.Context(), shard, nil)
	require.NoError(b, err)
	measure("write exact", func(b *testing.B) { // as a node with a copy of the shard does
		batch.ID.Seq++
		batch.Changes, batch.Seen, batch.Exact = nil, head.Position, true
		for range merged {
			batch.Changes = append(batch.Changes, store.Change{Put: []store.Cell{score(player(rand.IntN(rows)), rand.Int64N(rows))}})
		}
		head = commit(b, s, batch).Notice.Head
	})
	measure("rank", func(b *testing.B) {
		read(b, func(id string) []store.Query {
			return []store.Query{{Op: store.Place, Table: scores, ID: id}, {Op: store.Size, Table: scores}, {Op: store.Get, Table: profiles, ID: id}}
		})
	})
	around := func(b *testing.B) {
		read(b, func(id string) []store.Query {
			return []store.Query{{Op: store.Around, Table: scores, ID: id, Limit: 11, With: profiles.Name}}
		})
	}
	measure("around", around)
	fill(b, s, rows, func(i int) store.Cell {
		return store.Cell{Table: profiles, ID: player(i), Value: "Name of " + player(i)}
	})
	measure("around with names", around)
}

func processorSeconds(b *testing.B, server *redistest.Server) (sum float64) {
	info := server.Client().InfoMap(b.Context(), "cpu")
	for _, field := range []string{"used_cpu_user", "used_cpu_sys"} {
		seconds, err := strconv.ParseFloat(info.Item("CPU", field), 64)
		require.NoError(b, err)
		sum += seconds
	}
	return sum
}
