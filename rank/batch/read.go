package batch

import (
	"context"

	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// rowsPerCell is about how many rows a range returns for the cost of finding one.
const rowsPerCell = 8

type read struct {
	queries []store.Query
	answers []store.Answer
	head    store.Head
}

// Read answers the queries as of one instant, which is later than the call.
func (m *Batcher) Read(target Target, queries ...store.Query) ([]store.Answer, store.Head, error) {
	cells := 0
	for i := range queries {
		cells += 1 + queries[i].Limit/rowsPerCell
	}
	r := &read{queries: queries}
	err := m.reads.do(target, r, cells)
	return r.answers, r.head, err
}

// ErrOutOfDate refuses an answer from a copy of the store.
var ErrOutOfDate = fault.Unavailable.New("the store is out of reach, and a copy of it may be out of date; try again")

// ReadCurrent is Read for a caller who keeps the answers, and so can take no stale one.
func (m *Batcher) ReadCurrent(target Target, queries ...store.Query) ([]store.Answer, store.Position, error) {
	answers, head, err := m.Read(target, queries...)
	if err == nil && head.Stale {
		err = ErrOutOfDate
	}
	return answers, head.Position, err
}

func (m *Batcher) readAll(target Target, reads []*read, _ *outcome, makeWay func(*outcome)) error {
	makeWay(nil)
	count := 0
	for _, r := range reads {
		count += len(r.queries)
	}
	queries := make([]store.Query, 0, count)
	for _, r := range reads {
		queries = append(queries, r.queries...)
	}
	answers, head, err := m.fetch(target, queries)
	if err != nil {
		return err
	}
	for _, r := range reads {
		r.answers, answers = answers[:len(r.queries)], answers[len(r.queries):]
		r.head = head
	}
	return nil
}

func (m *Batcher) fetch(target Target, queries []store.Query) (answers []store.Answer, head store.Head, err error) {
	err = Call(func(ctx context.Context) error {
		if answers, head, err = m.store.Read(ctx, target.Shard, queries); err != nil {
			return err
		}
		return target.check(head)
	})
	return answers, head, err
}
