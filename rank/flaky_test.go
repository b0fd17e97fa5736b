package rank_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// inMemory is the embedded store without its journal, for tests that need speed.
func inMemory() ranktest.Site {
	s := memstore.New()
	return func() store.Store { return s }
}

// A callOutcome is what happens to a call to the store after it was paused.
type callOutcome int

const (
	delayed callOutcome = iota
	requestLost
	replyLost
	mishaps
)

var errLost = errors.New("lost on the way")

// A flakyStore can pause one call, and records every cell that was ever put.
type flakyStore struct {
	store.Store
	trap    atomic.Pointer[trap]
	put     sync.Map     // of placedCell
	largest atomic.Int64 // the most cells that a commit has expected
}

type placedCell struct {
	shard store.Shard
	table store.Table
	id    string
}

type trap struct {
	countdown atomic.Int64
	held      chan struct{}
	outcome   chan callOutcome
}

// interrupt runs work, and runs meanwhile just before work's nth call to the store, if it makes
// so many. That call then has the given outcome.
func (s *flakyStore) interrupt(work func() error, nth int, outcome callOutcome, meanwhile func()) (reached bool, err error) {
	t := &trap{held: make(chan struct{}), outcome: make(chan callOutcome)}
	t.countdown.Store(int64(nth))
	s.trap.Store(t)
	defer s.trap.Store(nil)

	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err = <-done:
		return false, err
	case <-t.held:
	}
	defer func() {
		t.outcome <- outcome
		err = <-done
	}()
	meanwhile()
	return true, nil
}

func (s *flakyStore) call(ctx context.Context, do func(context.Context) error) error {
	t := s.trap.Load()
	if t == nil || t.countdown.Add(-1) != 0 {
		return do(ctx)
	}
	close(t.held)
	outcome := <-t.outcome
	if outcome == requestLost {
		return errLost
	}
	if err := do(context.WithoutCancel(ctx)); outcome == delayed {
		return err
	}
	return errLost
}

func (s *flakyStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) (answers []store.Answer, head store.Head, err error) {
	err = s.call(ctx, func(ctx context.Context) error {
		answers, head, err = s.Store.Read(ctx, shard, queries)
		return err
	})
	return answers, head, err
}

func (s *flakyStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (receipt store.Receipt, err error) {
	var cells int64
	for _, change := range batch.Changes {
		cells += int64(len(change.Expect))
		for _, cell := range change.Put {
			s.put.LoadOrStore(placedCell{shard, cell.Table, cell.ID}, nil)
		}
	}
	s.largest.Store(max(cells, s.largest.Load()))
	err = s.call(ctx, func(ctx context.Context) error {
		receipt, err = s.Store.Commit(ctx, shard, batch)
		return err
	})
	return receipt, err
}

func (s *flakyStore) Destroy(ctx context.Context, shard store.Shard) error {
	return s.call(ctx, func(ctx context.Context) error { return s.Store.Destroy(ctx, shard) })
}

// traces names the tables that still have a cell that this node put, whose id starts with the player's.
func (n *node) traces(player string) (tables []string) {
	n.t.Helper()
	queries := map[store.Shard][]store.Query{}
	for key := range n.store.put.Range {
		if cell := key.(placedCell); strings.HasPrefix(cell.id+"\x00", player+"\x00") {
			queries[cell.shard] = append(queries[cell.shard], store.Query{Op: store.Get, Table: cell.table, ID: cell.id})
		}
	}
	for shard, gets := range queries {
		answers, _, err := n.store.Store.Read(n.t.Context(), shard, gets)
		n.NoError(err)
		for i, answer := range answers {
			if answer.Value != "" {
				tables = append(tables, gets[i].Table.Name)
			}
		}
	}
	return tables
}

// shards names those in which this node ever put a cell, and that still exist.
func (n *node) shards() (left []store.Shard) {
	n.t.Helper()
	seen := map[store.Shard]bool{}
	for key := range n.store.put.Range {
		seen[key.(placedCell).shard] = true
	}
	for shard := range seen {
		if n.exists(shard) {
			left = append(left, shard)
		}
	}
	return left
}

func (n *node) exists(shard store.Shard) bool {
	n.t.Helper()
	heads, err := n.store.Heads(n.t.Context(), []store.Shard{shard})
	n.NoError(err)
	return heads[0].Rev != 0
}
