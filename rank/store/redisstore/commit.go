package redisstore

import (
	"bytes"
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	c, r, err := s.commit(ctx, shard, batch, s.commitHeader(shard, batch))
	if err != nil {
		return store.Receipt{}, err
	}
	return c.receipt(r)
}

// commit runs commit.lua, and returns its reply.
func (s *Store) commit(ctx context.Context, shard store.Shard, batch store.Batch, header []byte) (*commit, *reader, error) {
	c := newCommit(s.keys.of(shard), batch)
	if c.err != nil {
		return nil, nil, c.err
	}
	if batch.Purpose == store.Erasure {
		if err := s.queueErasure(ctx, shard); err != nil {
			return nil, nil, err
		}
	}
	script, args := commitScript.variant(batch.Purpose != store.Write), []any{c.encode(), c.expected.finish(), header, batch.Note}

	reply, err := s.write(ctx, script, c.keys, args...)
	for redis.HasErrorPrefix(err, "UNFREED") {
		if err = s.freeTables(ctx, c.shard); err == nil {
			reply, err = s.write(ctx, script, c.keys, args...)
		}
	}
	return c, &reader{rest: []byte(reply)}, err
}

// commitHeader returns ARGV[3].
func (s *Store) commitHeader(shard store.Shard, batch store.Batch) []byte {
	b := msgp.AppendString(make([]byte, 0, 192), s.channel)
	b = msgp.AppendString(b, string(shard))
	b = msgp.AppendString(b, batch.ID.Writer)
	b = msgp.AppendUint64(b, batch.ID.Seq)
	b = msgp.AppendString(b, batch.ID.String())
	b = msgp.AppendUint64(b, batch.Rev)
	b = msgp.AppendBool(b, batch.Create)
	b = msgp.AppendBool(appendPosition(b, batch.Seen), batch.Exact)
	b = msgp.AppendBool(b, batch.Private)
	return msgp.AppendInt(b, int(s.resendWindow.Seconds()))
}

// A commit is a batch that is encoded for commit.lua.
type commit struct {
	*request
	batch    store.Batch
	expected array
	results  []store.Result
	pending  []pendingQuery // the Then queries of all changes, in order
}

func newCommit(keys shardKeys, batch store.Batch) *commit {
	var cells, queries int
	for i := range batch.Changes {
		cells += len(batch.Changes[i].Put)
		queries += len(batch.Changes[i].Then)
	}
	c := &commit{
		request: newRequest(keys, 4*(cells+queries)),
		batch:   batch,
		results: make([]store.Result, len(batch.Changes)),
		pending: make([]pendingQuery, 0, queries),
	}
	if batch.Exact {
		cells = 0
	}
	c.expected = newArray(4 * cells)
	if batch.Rev == 0 || max(batch.Rev, batch.ID.Seq) > store.MaxPlain {
		c.fail("batch %s at rev %d is out of range", batch.ID, batch.Rev)
	}
	if canRegroup(&batch) {
		c.addRegrouped(batch.Changes)
		return c
	}
	answers := make([]store.Answer, queries)
	for i := range batch.Changes {
		n := len(batch.Changes[i].Then)
		c.results[i].Answers, answers = answers[:n:n], answers[n:]
		c.add(&batch.Changes[i], c.results[i].Answers)
	}
	return c
}

func (c *commit) add(change *store.Change, answers []store.Answer) {
	if !c.batch.Exact {
		c.expected.int(len(change.Expect))
		for _, cell := range change.Expect {
			c.addCell(&c.expected, cell)
		}
	}

	jump := c.steps.reserveJump()
	c.addWrites(change)
	first := len(c.pending)
	for i := range change.Then {
		q := c.newPending(&change.Then[i], &answers[i])
		if q.op == opPlaceIDs {
			q.useKnownKey(c.validated(q.query.Table, keyAfterChange(change, q.query)))
		}
		c.pending = append(c.pending, q)
	}
	c.addQueries(c.pending[first:])
	c.steps.setJump(jump)
}

// addWrites adds the steps of put.lua for a change.
func (r *request) addWrites(change *store.Change) {
	for _, cell := range change.Put {
		r.addPut(cell)
	}
	for _, name := range change.Drop {
		r.steps.int(opDrop)
		r.steps.int(r.declare(tableWithAllKeys(name)))
	}
}

func (r *request) addPut(cell store.Cell) {
	r.steps.int(opPut)
	r.addCell(&r.steps, cell)
}

func (r *request) addCell(to *array, cell store.Cell) {
	to.int(r.declare(cell.Table))
	to.string(cell.ID)
	to.value(cell.Table, r.storable(cell.Table, cell.Value))
}

// storable is like validated, but also fails the request for a number that Redis would round.
func (r *request) storable(table store.Table, value string) string {
	if value = r.validated(table, value); table.Kind == store.Plain && value != "" {
		if n := store.KeyInt(value); n < -store.MaxPlain || n > store.MaxPlain {
			r.fail("key %d is too large for plain table %q", n, table.Name)
		}
	}
	return value
}

// keyAfterChange returns the key that a change puts for the row of a query, or "" if only Redis knows that key.
func keyAfterChange(change *store.Change, query *store.Query) string {
	if len(change.Drop) > 0 {
		return ""
	}
	for _, cell := range slices.Backward(change.Put) {
		if cell.ID == query.ID && cell.Table.Name == query.Table.Name {
			return cell.Value
		}
	}
	return ""
}

func (c *commit) receipt(r *reader) (store.Receipt, error) {
	notice := r.notice()
	notice.Note = bytes.Clone(c.batch.Note)
	if c.batch.Exact && notice.Previous != c.batch.Seen {
		for i := range c.results {
			c.results[i] = store.Result{Refused: true}
		}
	}
	for range r.array() {
		c.readRefusal(r)
	}
	r.array()
	pending := c.pending
	for i, result := range c.results {
		n := len(c.batch.Changes[i].Then)
		if !result.Refused {
			r.answers(pending[:n])
		}
		pending = pending[n:]
	}
	if r.err != nil {
		return store.Receipt{}, r.err
	}
	return store.Receipt{Notice: notice, Results: c.results}, nil
}

func (c *commit) readRefusal(r *reader) {
	cells, index := r.array()-1, r.uint64()
	if index >= uint64(len(c.results)) || cells != len(c.batch.Changes[index].Expect) {
		r.fail(errMismatch)
		return
	}
	now := make([]string, cells)
	for i, cell := range c.batch.Changes[index].Expect {
		now[i] = r.value(cell.Table.Kind)
	}
	c.results[index] = store.Result{Refused: true, Now: now}
}
