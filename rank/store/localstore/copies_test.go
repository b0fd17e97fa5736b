package localstore

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const (
	// smallBudget has room for one shard of somePlayers, and not for two.
	smallBudget = 220 << 10
	somePlayers = 2000
)

// overuse uses a shard many times, with no rest after loads, and returns how many loads that began.
func (n *node) overuse(shard store.Shard) (loads int64) {
	n.t.Helper()
	before := n.redis.dumps.Load()
	for range 20 {
		n.copies.rest(shard, time.Time{})
		n.Nil(n.use(shard))
		n.Eventually(func() bool { return len(n.copies.wanted) == 0 && n.copies.peek(shard) == nil }, patience, poll)
		_, bytes := n.Stats()
		n.LessOrEqual(bytes, smallBudget)
	}
	return n.redis.dumps.Load() - before
}

// withJournal is a Redis that is always away, with a journal that has the same data.
type withJournal struct{ *watched }

func (withJournal) Read(context.Context, store.Shard, []store.Query) ([]store.Answer, store.Head, error) {
	return nil, store.Head{}, store.ErrAway
}

func (j withJournal) JournalHeads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	return j.Heads(ctx, shards)
}

func (j withJournal) DumpJournal(ctx context.Context, shard store.Shard, visit func(store.Part) error) error {
	return j.DumpParts(ctx, shard, visit)
}

func (s *Store) size(ctx context.Context, shard store.Shard) (int, error) {
	answers, _, err := s.Read(ctx, shard, []store.Query{{Op: store.Size, Table: scores}})
	if err != nil {
		return 0, err
	}
	return answers[0].Count, nil
}

func (s *Store) makeIdle(shard store.Shard) {
	c := s.copies.peek(shard)
	s.copies.mu.Lock()
	defer s.copies.mu.Unlock()
	c.usedAt = c.usedAt.Add(-idleAfter)
}

func TestTheBudget(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, noPersistence...)
	for name, story := range map[string]func(n *node, shard, other store.Shard){
		"refuses a large shard after a few parts, and then remembers its size": func(n *node, shard, _ store.Shard) {
			n.fill(shard, 10*somePlayers)
			n.LessOrEqual(n.overuse(shard), int64(2)) // the second may be queued before the first begins
			n.Less(n.redis.parts.Load(), int64(12))
		},

		"drops a copy that outgrows it": func(n *node, shard, _ store.Shard) {
			n.copyOf(shard)
			n.fill(shard, 2*somePlayers)
			n.Zero(n.overuse(shard))
		},

		"gives way to another shard only when a copy is idle": func(n *node, shard, other store.Shard) {
			n.copyOf(shard)
			n.LessOrEqual(n.overuse(other), int64(2))
			n.NotNil(n.copies.peek(shard))
			n.makeIdle(shard)
			n.agrees(other)
			n.Nil(n.copies.peek(shard))
		},

		"holds for the copies of an outage": func(n *node, shard, other store.Shard) {
			s := New(withJournal{n.redis}, smallBudget)
			defer s.Close()
			rows, err := s.size(n.t.Context(), shard)
			n.Equal([]any{somePlayers, nil}, []any{rows, err})
			_, err = s.size(n.t.Context(), other)
			n.ErrorIs(err, errNoRoom)
			s.makeIdle(shard)
			rows, err = s.size(n.t.Context(), other)
			n.Equal([]any{somePlayers, nil}, []any{rows, err})

			n.put(other, score("ann", 1))
			s.copies.peek(other).reloadAt = time.Now().Add(time.Hour)
			limited, cancel := context.WithTimeout(n.t.Context(), time.Minute)
			defer cancel()
			_, err = s.size(limited, other)
			n.ErrorIs(err, errBehind, "a copy that is behind may have a player who was erased")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, shard, other := newNode(t, server.URL(), smallBudget), newShard(), newShard()
			n.fill(shard, somePlayers)
			n.fill(other, somePlayers)
			story(n, shard, other)
		})
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTheEstimateOfMemoryIsCloseToTheHeap(t *testing.T) { //nolint:paralleltest // it measures the whole heap
	for name, cellOf := range map[string]func(i int) store.Cell{
		"rows": func(i int) store.Cell { return score(fmt.Sprint("player", i), int64(i*7919%100_003)) },
		"dense keys": func(i int) store.Cell {
			return store.Cell{Table: store.Table{Name: "k", Kind: store.Keyed, KeyLen: 16, Ties: store.Dense}, ID: fmt.Sprintf("%036d", i), Value: fmt.Sprintf("%016d", i*7919%100_003)}
		},
		"records": func(i int) store.Cell {
			return store.Cell{Table: store.Table{Name: "r"}, ID: fmt.Sprint(i), Value: strings.Repeat("x", 1+i%300)}
		},
		"small tables": func(i int) store.Cell {
			return store.Cell{Table: store.Table{Name: fmt.Sprint("segment", i/2), Kind: store.Plain}, ID: fmt.Sprint(i), Value: store.IntKey(1)}
		},
	} {
		before, tables := liveHeap(), new(memstore.Tables)
		for i := range 30_000 {
			tables.Apply(&store.Change{Put: []store.Cell{cellOf(i)}})
		}
		used := liveHeap() - before
		t.Log(name, used, tables.Bytes())
		require.InEpsilon(t, used, tables.Bytes(), 0.2, name)
	}
}
