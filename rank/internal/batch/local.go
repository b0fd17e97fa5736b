package batch

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// A localSource gives a Tx its cells from the node's copy of the shard, so that the ops run only once. The copy may
// be out of date, so the batch is committed as store.Batch.Exact. That checks everything that the ops have read.
type localSource struct {
	copy store.Copy
	at   store.Position // at which the batch is computed

	// inFlight is the batch that leads to at, if the copy did not have it yet.
	inFlight *outcome
}

// computeLocally runs the ops on the shard's copy, as the previous batch will leave it. It returns nil if it cannot.
func (b *Batcher) computeLocally(target Target, ops []*Op, previous *outcome) *Tx {
	local := b.copyOf(target)
	if local == nil || local.Contended() {
		return nil
	}
	if previous != nil && previous.exact == nil {
		<-previous.done
	}
	_, head := local.Read(nil)
	if head.Rev != target.Rev {
		return nil
	}
	source := &localSource{copy: local, at: head.Position}
	if !previous.isDone() && previous.exact.seen == head.Position {
		source.at, source.inFlight = previous.leadsTo, previous
	}

	tx := newTx(ops)
	tx.local, tx.seen, tx.hasSeen = source, source.at, true
	missing := tx.pass(ops)
	source.inFlight = nil // or each batch would keep all the earlier ones in memory

	// The ops after a drop may have read cells of its table, which only comparing them finds.
	if len(missing) > 0 || drops(tx.changes) {
		return nil
	}
	return tx
}

// get returns the value of a cell, or false if the copy has moved on. The source may be nil.
func (s *localSource) get(name cellName) (string, bool) {
	if s == nil {
		return "", false
	}
	if s.inFlight != nil {
		if c := s.inFlight.exact.cells[name]; c != nil {
			return c.value, true
		}
	}
	value, position := s.copy.Get(name.table, name.id)
	return value, position == s.at || s.lacksOnlyInFlight(position)
}

// ask is get for a query. If the batch in flight may change the answer, it waits for that.
func (s *localSource) ask(query store.Query) (store.Answer, bool) {
	if s == nil || query.Op == store.Scan {
		return store.Answer{}, false
	}
	answers, head := s.copy.Read([]store.Query{query})
	if s.lacksOnlyInFlight(head.Position) {
		if !mayChange(s.inFlight.exact.changes, &query, answers[0].Rows) {
			return answers[0], true
		}
		<-s.inFlight.done
		answers, head = s.copy.Read([]store.Query{query})
	}
	return answers[0], head.Position == s.at
}

func (s *localSource) lacksOnlyInFlight(position store.Position) bool {
	return s.inFlight != nil && position == s.inFlight.exact.seen
}

// mayChange reports whether changes without drops may change the answer to a query, which has the given rows.
func mayChange(changes []store.Change, query *store.Query, rows []store.Row) bool {
	affects := func(cell store.Cell) bool {
		name := cell.Table.Name
		if query.Op != store.List {
			return name == query.Table.Name || name == query.With || name == query.Also
		}
		return strings.HasPrefix(name, query.Table.Name) &&
			(cell.Value == "" || !slices.ContainsFunc(rows, func(listed store.Row) bool { return listed.ID == name }))
	}
	return slices.ContainsFunc(changes, func(change store.Change) bool { return slices.ContainsFunc(change.Put, affects) })
}

// commitExact commits a batch that was computed locally, without waiting for the previous one. It
// reports whether the ops are done. If not, and there is no error, nothing was applied.
func (b *Batcher) commitExact(target Target, tx *Tx, ops []*Op, previous, own *outcome, allowNext func(*outcome)) (done bool, _ error) {
	behind := !previous.isDone()
	if behind {
		own.writer = 1 - previous.writer
	}
	id := b.nextID(own.writer)
	if own.exact, own.leadsTo = tx, tx.seen; slices.ContainsFunc(tx.changes, func(c store.Change) bool { return c.Writes() }) {
		own.leadsTo = tx.seen.Next(id)
	}
	allowNext(own)

	receipt, err := b.commit(target, tx, id)
	if behind {
		<-previous.done
	}
	// The two go on different connections, so this one may have reached the store first.
	if err == nil && behind && receipt.Results[0].Refused && previous.notice.Head.Position == tx.seen && receipt.Notice.Previous.Version < tx.seen.Version {
		receipt, err = b.commit(target, tx, id)
	}
	if err != nil || receipt.Results[0].Refused {
		return false, err
	}
	own.notice, own.changes = receipt.Notice, tx.changes
	for i, op := range ops {
		tx.finish(i, op, &receipt.Results[i])
	}
	return true, nil
}
