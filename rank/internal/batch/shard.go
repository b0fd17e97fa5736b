package batch

import (
	"context"
	"iter"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A Shard reads and writes one Target through a Batcher. Its methods refuse to start once
// their context has ended. A call that has started serves other callers too, and so runs to its end.
type Shard struct {
	Target
	batcher *Batcher
	local   store.Copy // set by Local
}

// Shard returns a handle for reading and writing a target.
func (b *Batcher) Shard(target Target) Shard { return Shard{Target: target, batcher: b} }

// ErrOutOfDate refuses an answer from a copy of the store.
var ErrOutOfDate = fault.Unavailable.New("the store is out of reach, and a copy of it may be out of date; try again")

type noStaleKey struct{}

// WithoutStaleReads returns a context under which ReadOrStale returns ErrOutOfDate instead of a stale answer.
func WithoutStaleReads(ctx context.Context) context.Context {
	return context.WithValue(ctx, noStaleKey{}, true)
}

type localKey struct{}

// WithLocalReads returns a context under which a board's shards may be read from the node's copies: see store.Copier.
// Use it only for what is shown to a client. Nothing checks such a read, so no write or task may depend on it.
func WithLocalReads(ctx context.Context) context.Context {
	return context.WithValue(ctx, localKey{}, true)
}

// localCopy returns the copy that a read under a context uses, or nil.
func (s Shard) localCopy(ctx context.Context) store.Copy {
	if s.local != nil || ctx.Value(localKey{}) == nil {
		return s.local
	}
	return s.batcher.copyOf(s.Target)
}

// Local reports whether a read under a context would be answered without a call
// to the store. It returns a handle for making that read at once.
func (s Shard) Local(ctx context.Context) (_ Shard, isLocal bool) {
	s.local = s.localCopy(ctx)
	return s, s.local != nil
}

// ReadOrStale answers the queries as of one instant after the call, unless ctx is from WithLocalReads. While the store is
// out of reach the answers may come from a copy, and the head then says Stale.
func (s Shard) ReadOrStale(ctx context.Context, queries ...store.Query) ([]store.Answer, store.Head, error) {
	return s.read(ctx, true, queries)
}

func (s Shard) read(ctx context.Context, allowStale bool, queries []store.Query) ([]store.Answer, store.Head, error) {
	if err := ctx.Err(); err != nil {
		return nil, store.Head{}, err
	}
	if local := s.localCopy(ctx); local != nil && !slices.ContainsFunc(queries, isScan) {
		if answers, head := local.Read(queries); s.check(head) == nil {
			return answers, head, nil
		}
	}
	answers, head, err := s.batcher.read(s.Target, queries)
	if err == nil && head.Stale && (!allowStale || ctx.Value(noStaleKey{}) != nil) {
		return nil, head, ErrOutOfDate
	}
	return answers, head, err
}

// isScan reports whether a query has a cursor that only the store itself understands.
func isScan(query store.Query) bool { return query.Op == store.Scan }

// Read is like ReadOrStale, but returns ErrOutOfDate instead of a stale answer. It splits
// more than MaxCells queries into several calls, which may see different commits.
func (s Shard) Read(ctx context.Context, queries ...store.Query) (all []store.Answer, _ error) {
	for {
		n := min(len(queries), MaxCells)
		answers, _, err := s.read(ctx, false, queries[:n])
		if err != nil {
			return nil, err
		}
		if all, queries = append(all, answers...), queries[n:]; len(queries) == 0 {
			return all, nil
		}
	}
}

// Position returns the position of the shard's latest commit.
func (s Shard) Position(ctx context.Context) (store.Position, error) {
	_, head, err := s.read(ctx, false, nil)
	return head.Position, err
}

// Pages yields the rows of a Range or a List to their end, Limit at a time. It stops after an error.
func (s Shard) Pages(ctx context.Context, query store.Query) iter.Seq2[[]store.Row, error] {
	return Pages(query, func(queries ...store.Query) ([]store.Answer, error) { return s.Read(ctx, queries...) })
}

// Pages is like [Shard.Pages], but reads through the given function.
func Pages(query store.Query, read func(...store.Query) ([]store.Answer, error)) iter.Seq2[[]store.Row, error] {
	return func(yield func([]store.Row, error) bool) {
		for query := query; ; {
			answers, err := read(query)
			if err != nil {
				yield(nil, err)
				return
			}
			rows := answers[0].Rows
			if len(rows) == 0 {
				return
			}
			query.Key, query.ID = rows[len(rows)-1].Key, rows[len(rows)-1].ID
			if !yield(slices.Clip(rows), nil) || len(rows) < query.Limit {
				return
			}
		}
	}
}

// Tables returns, in order, the names of all the shard's tables that start with a prefix.
func (s Shard) Tables(ctx context.Context, prefix string) (names []string, _ error) {
	for tables, err := range s.Pages(ctx, store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: MaxCells}) {
		if err != nil {
			return nil, err
		}
		for _, table := range tables {
			names = append(names, table.ID)
		}
	}
	return names, nil
}

// Write runs the ops in order. After an error some may be Done. The others were
// not applied, unless the error is fault.Unavailable: then they may have been.
func (s Shard) Write(ctx context.Context, ops ...*Op) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.batcher.write(s.Target, ops)
}

// Update runs one op, and returns its error or the store's.
func (s Shard) Update(ctx context.Context, run func(*Tx) error) error {
	op := &Op{Run: run}
	if err := s.Write(ctx, op); err != nil {
		return err
	}
	return op.Err
}

// CheckRoom returns the error that Write would, if the shard's queue is full.
func (s Shard) CheckRoom() error { return s.batcher.writes.checkRoom(s.Shard) }

// For returns a copy of the handle whose commits have the given purpose.
func (s Shard) For(purpose store.Purpose) Shard {
	s.Purpose = purpose
	return s
}
