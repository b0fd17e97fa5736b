package batch

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// rowsPerCell is about how many rows a range returns for the cost of finding one.
const rowsPerCell = 8

type read struct {
	queries []store.Query
	answers []store.Answer
	head    store.Head
}

func (b *Batcher) read(target Target, queries []store.Query) ([]store.Answer, store.Head, error) {
	cells := 0
	for i := range queries {
		cells += 1 + queries[i].Limit/rowsPerCell
	}
	r := &read{queries: queries}
	err := b.reads.do(target, r, cells)
	return r.answers, r.head, err
}

func (b *Batcher) readAll(target Target, reads []*read, _ *outcome, allowNext func(*outcome)) error {
	allowNext(nil)
	count := 0
	for _, r := range reads {
		count += len(r.queries)
	}
	queries := make([]store.Query, 0, count)
	for _, r := range reads {
		queries = append(queries, r.queries...)
	}
	answers, head, err := b.fetch(target, queries)
	if err != nil {
		return err
	}
	for _, r := range reads {
		r.answers, answers = answers[:len(r.queries)], answers[len(r.queries):]
		r.head = head
	}
	return nil
}

func (b *Batcher) fetch(target Target, queries []store.Query) (answers []store.Answer, head store.Head, err error) {
	err = Call(func(ctx context.Context) error {
		if answers, head, err = b.store.Read(ctx, target.Shard, queries); err != nil {
			return err
		}
		return target.check(head)
	})
	return answers, head, err
}
