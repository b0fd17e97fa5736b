package sqlstore

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

var rebuildRows = flag.Int("rows", 1_000_000, "how many rows BenchmarkRebuild copies")

// BenchmarkRebuild fills an empty Redis from PostgreSQL.
func BenchmarkRebuild(b *testing.B) {
	p := newDeployment(b)
	p.database = pgtest.Start(b).URL()
	n := p.node()
	n.commit()
	state, err := n.db.shard(b.Context(), board)
	p.NoError(err)
	for row := 0; row < *rebuildRows; {
		changes := delta{}
		for end := min(row+100_000, *rebuildRows); row < end; row++ {
			changes.Put(score(fmt.Sprintf("p%08d", row), rand.Int64N(1e6)))
		}
		p.NoError((&checkpoint{db: n.db, limits: n.limits, shard: state}).apply(b.Context(), changes))
	}
	p.NoError(n.db.Write(b.Context(), func(t *Tx) error { return t.setCheckpointedHead(state.id, board, state.head) }))

	var heap uint64
	n.hooked.intercept(func(call func() error, _ *store.Step) error {
		if rand.IntN(100) == 0 {
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			heap = max(heap, stats.HeapAlloc)
		}
		return call()
	})
	runtime.GC()
	p.do("config", "set", "slowlog-log-slower-than", 1000, "slowlog-max-len", 1<<20)
	for b.Loop() {
		p.do("flushall", "async")
		p.NoError(n.Repair(b.Context()))
	}

	rows, _, err := n.size()
	p.NoError(err)
	p.Equal(*rebuildRows, rows)
	var slowest time.Duration
	for _, command := range p.redis.Client().SlowLogGet(b.Context(), -1).Val() {
		slowest = max(slowest, command.Duration)
	}
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
	b.ReportMetric(float64(heap)/(1<<20), "heap-MB")
}
