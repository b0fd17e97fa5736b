package lists

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

// BenchmarkLayouts reports the memory that a player's one list takes on each
// store, as it is kept and in two other ways. Run it with -benchtime 20000x.
func BenchmarkLayouts(b *testing.B) {
	layouts := []struct {
		name string
		put  func(tx *rank.Tx, player string, items []item, all record)
	}{
		{"record", func(tx *rank.Tx, player string, _ []item, all record) { tx.Put(records, player, string(all)) }},
		{"table-a-player", func(tx *rank.Tx, player string, _ []item, all record) {
			tx.Put(store.Table{Name: board.OwnedBy(player) + "lists"}, "recent", string(all[len("recent\t"):]))
		}},
		{"table-a-list", func(tx *rank.Tx, player string, items []item, _ record) {
			for _, it := range items {
				tx.Put(store.Table{Name: board.OwnedBy(player) + "recent", Kind: store.Plain}, it.name, store.IntKey(it.count))
			}
		}},
	}
	for _, where := range []string{"embedded", "redis"} {
		for _, layout := range layouts {
			for _, length := range []int{1, 5, 20} {
				b.Run(fmt.Sprintf("%s/%s/%d", where, layout.name, length), func(b *testing.B) {
					var items []item
					for i := range length {
						items = append(items, item{fmt.Sprintf("searched-%03d", i), 1})
					}
					all, err := record("").with("recent", items)
					require.NoError(b, err)
					weigh(b, where, length, func(tx *rank.Tx, player string) { layout.put(tx, player, items, all) })
				})
			}
		}
	}
}

func weigh(b *testing.B, where string, cells int, put func(tx *rank.Tx, player string)) {
	s, used := store.Store(memstore.New()), func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	if where == "redis" {
		server := redistest.Start(b, "--appendonly", "no")
		s, used = ranktest.Connect(b, server.URL()), func() float64 {
			bytes, err := strconv.ParseFloat(server.Client().InfoMap(b.Context(), "memory").Item("Memory", "used_memory"), 64)
			require.NoError(b, err)
			return bytes
		}
	}
	batcher, target := batch.NewBatcher(s, batch.Hooks{}), batch.Target{Shard: board.ShardName(board.NewID(), 0), Rev: 1, Create: true}
	before := used()
	for first := 0; first < b.N; first += 100 {
		var ops []*rank.Op
		for i := first; i < min(first+100, b.N); i++ {
			ops = append(ops, &rank.Op{Cells: cells, Run: func(tx *rank.Tx) error {
				put(tx, fmt.Sprintf("player-%07d", i))
				return nil
			}})
		}
		require.NoError(b, batcher.Shard(target).Write(ctx, ops...))
	}
	b.ReportMetric((used()-before)/float64(b.N), "B/list")
	b.ReportMetric(0, "ns/op")
	runtime.KeepAlive(s)
}
