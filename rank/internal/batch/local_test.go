package batch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// An oldCopy is a store whose copy stopped following it.
type oldCopy struct {
	store.Store
	store.Copier
}

func TestNothingButAReadThatOptsInDependsOnAnOldCopy(t *testing.T) {
	t.Parallel()
	current, old, noBoard := memstore.New(), memstore.New(), Target{Shard: target.Shard, Rev: 1, Create: true}
	writer := NewBatcher(current, Hooks{}).Shard(target)
	require.NoError(t, NewBatcher(old, Hooks{}).Shard(target).Update(ctx, appends("a", "old")))
	require.NoError(t, writer.Update(ctx, appends("a", "new")))
	require.NoError(t, writer.Update(ctx, appends("b", "new")))
	node := NewBatcher(oldCopy{current, old}, Hooks{})

	text := func(ctx context.Context, from Target) string {
		answers, err := node.Shard(from).Read(ctx, store.Query{Op: store.Get, Table: texts, ID: "a"})
		require.NoError(t, err)
		return answers[0].Value
	}
	require.Equal(t, "old", text(WithLocalReads(ctx), target))
	require.Equal(t, "new", text(ctx, target))
	require.Equal(t, "new", text(WithLocalReads(ctx), noBoard), "a shard of no board, such as the catalog")

	var got []any
	require.NoError(t, node.Shard(target).Update(ctx, func(tx *Tx) error {
		got = []any{tx.Get(texts, "a"), tx.Ask(store.Query{Op: store.Size, Table: texts}).Count}
		return nil
	}))
	require.Equal(t, []any{"new", 2}, got, "an op that puts nothing")
	require.NoError(t, node.Shard(target).Update(ctx, func(tx *Tx) error {
		if tx.Get(texts, "b") == "" {
			return errOverloaded
		}
		return nil
	}), "an op that would refuse")

	never := NewBatcher(oldCopy{Store: current}, Hooks{}) // asking this store for a copy panics
	require.NoError(t, never.Shard(noBoard).Update(ctx, appends("c", "x")), "a shard of no board takes no memory from those of boards")
}

// A pipelined store has a current copy. Its commits take a while, and may overtake each other or fail.
type pipelined struct {
	*memstore.Store
	delay                      func() time.Duration
	failEvery                  int64
	commits, together, refused atomic.Int64
	inFlight                   sync.Map // of writers
}

func (p *pipelined) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if _, twice := p.inFlight.LoadOrStore(batch.ID.Writer, true); twice {
		panic("a writer has two batches in flight")
	}
	defer p.inFlight.Delete(batch.ID.Writer)
	for writer := range p.inFlight.Range {
		if writer != batch.ID.Writer {
			p.together.Add(1)
		}
	}
	time.Sleep(p.delay())
	defer time.Sleep(p.delay())
	if p.commits.Add(1)%p.failEvery == 0 {
		return store.Receipt{}, store.ErrFull
	}
	receipt, err := p.Store.Commit(ctx, shard, batch)
	if err == nil && receipt.Results[0].Refused {
		p.refused.Add(1)
	}
	return receipt, err
}

func TestBatchesInFlightTogetherHaveTheEffectOfOneAtATime(t *testing.T) {
	t.Parallel()
	var refused int64 // over all seeds, because in one it depends on the scheduler too
	for seed := range uint64(8) {
		synctest.Test(t, func(t *testing.T) {
			p := &pipelined{Store: memstore.New(), delay: randomDelays(seed), failEvery: 5 + int64(seed%2)<<30}
			shard, counted := NewBatcher(p, Hooks{}).Shard(target), make(chan int, 64*10)
			var callers sync.WaitGroup
			for caller := range 64 {
				callers.Go(func() {
					for round := range 10 {
						time.Sleep(p.delay())
						var number int
						if shard.Update(ctx, func(tx *Tx) error {
							// The newest row has the same number as the count, so a query that misses a batch gives a wrong one.
							if number = len(tx.Get(texts, "count")); (caller+round)%50 == 0 {
								number = 0
								for _, newest := range tx.First(rows, 1) {
									number = int(-store.KeyInt(newest.Key))
								}
							}
							tx.Put(rows, fmt.Sprint(caller), store.IntKey(int64(-number-1)))
							return appends("count", "x")(tx)
						}) == nil {
							counted <- number
						}
					}
				})
			}
			callers.Wait()
			close(counted)

			var numbers []int
			for number := range counted {
				numbers = append(numbers, number)
			}
			slices.Sort(numbers)
			for i, number := range numbers {
				require.Equal(t, i, number, "each op saw just those that took effect before it")
			}
			text, _ := p.Copy(target.Shard).Get(texts.Name, "count")
			require.Len(t, text, len(numbers))
			assert.Positive(t, p.together.Load())
			refused += p.refused.Load()
		})
	}
	assert.Positive(t, refused)
}

func TestAQueryWaitsForTheBatchInFlightOnlyIfThatMayChangeItsAnswer(t *testing.T) {
	t.Parallel()
	putting := func(table, value string) []store.Change {
		return []store.Change{{Put: []store.Cell{{Table: store.Table{Name: table}, ID: "x", Value: value}}}}
	}
	list, listed := &store.Query{Op: store.List, Table: store.Table{Name: "t."}}, []store.Row{{ID: "t.1"}}
	require.False(t, mayChange(putting("t.1", "v"), list, listed))
	require.False(t, mayChange(putting("u.1", ""), list, listed))
	require.True(t, mayChange(putting("t.1", ""), list, listed), "the table may be emptied")
	require.True(t, mayChange(putting("t.2", "v"), list, listed))

	page := &store.Query{Op: store.Range, Table: rows, With: "with", Also: "also"}
	for table, want := range map[string]bool{rows.Name: true, "with": true, "also": true, "other": false} {
		require.Equal(t, want, mayChange(putting(table, "v"), page, nil), table)
	}
}
