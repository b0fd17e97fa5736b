package batch

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// An Op is a write: a function from the cells that it gets to the cells that it
// puts. It takes effect whole, on the very values that it last saw, or not at all.
type Op struct {
	// Run is called several times: with blanks for the cells that are not yet
	// loaded, and again whenever another node changed one first. Only the last
	// call counts. If that returns an error, nothing is put.
	Run func(*Tx) error

	// Cells is about how many cells Run puts.
	Cells int

	// Done is set once the store has confirmed the outcome, and Err to what Run
	// then returned.
	Done bool
	Err  error
}

type write []*Op

func (m *Batcher) write(target Target, ops []*Op) error {
	// A long list queues a batch at a time, so that other callers get turns.
	for len(ops) > 0 {
		n, cells := 0, 0
		for n < len(ops) && (n == 0 || cells+ops[n].Cells <= MaxCells) {
			cells += max(ops[n].Cells, 1)
			n++
		}
		part := write(ops[:n])
		// The batch may have failed only after this caller's ops were through.
		if err := m.writes.do(target, &part, cells); err != nil && !part.done() {
			return err
		}
		ops = ops[n:]
	}
	return nil
}

func (w write) done() bool {
	return !slices.ContainsFunc(w, func(op *Op) bool { return !op.Done })
}

// An outcome is how a batch of writes ended, for the one that loaded its cells meanwhile.
type outcome struct {
	known   chan struct{} // closed once the rest is set
	err     error
	notice  store.Notice // of its last commit
	changes []store.Change
}

// writeAll makes way only to commit, and so a shard's commits go one at a time, in order.
func (m *Batcher) writeAll(target Target, writes []*write, beside *outcome, makeWay func(*outcome)) (err error) {
	var ops []*Op
	for _, w := range writes {
		ops = append(ops, *w...)
	}
	tx, err := m.prepare(target, ops, beside)
	if err != nil {
		return err
	}
	own := &outcome{known: make(chan struct{})}
	defer func() {
		own.err = err
		close(own.known)
	}()
	makeWay(own)

	// A refusal brings the cells as they are now, so a retry costs one call where
	// the node that won needs two for its next batch: no node starves.
	for began := time.Now(); time.Since(began) <= Timeout; {
		receipt, err := m.commit(target, tx)
		if err != nil {
			return err
		}
		own.notice, own.changes = receipt.Notice, tx.changes
		if ops = tx.settle(ops, receipt); len(ops) == 0 {
			return nil
		}
		if err := m.compute(target, tx, ops); err != nil {
			return err
		}
	}
	return errOverloaded
}

// prepare computes a batch's changes, as of the end of the batch beside it.
func (m *Batcher) prepare(target Target, ops []*Op, beside *outcome) (*Tx, error) {
	cells := 0
	for _, op := range ops {
		cells += op.Cells
	}
	tx := newTx(cells)
	if err := m.compute(target, tx, ops); err != nil || beside == nil {
		return tx, err
	}
	if <-beside.known; unreachable(beside.err) {
		return nil, beside.err // as for all who are waiting
	}
	if tx.catchUp(&beside.notice, beside.changes) {
		return tx, nil
	}
	return tx, m.compute(target, tx, ops)
}

// compute runs the ops until they ask for nothing that is not loaded.
func (m *Batcher) compute(target Target, tx *Tx, ops []*Op) error {
	for {
		wanted := tx.pass(ops)
		if len(wanted) == 0 {
			return nil
		}
		answers, head, err := m.fetch(target, wanted)
		if err != nil {
			return err
		}
		if head.Stale {
			return errUnavailable
		}
		tx.load(answers, head.Position)
	}
}

// commit goes to the store even with nothing to put: an answer such as
// "duplicate" must rest on cells that are current, and durable.
func (m *Batcher) commit(target Target, tx *Tx) (receipt store.Receipt, err error) {
	if m.hooks.Admit != nil {
		err = m.hooks.Admit()
	}
	if err == nil && tx.firstDue != "" && m.hooks.WakeUp != nil {
		err = m.hooks.WakeUp(target, DueTime(tx.firstDue))
	}
	if err != nil {
		return receipt, err
	}
	err = Call(func(ctx context.Context) error {
		receipt, err = m.store.Commit(ctx, target.Shard, store.Batch{
			ID:      store.BatchID{Writer: m.writer, Seq: m.sent.Add(1)},
			Rev:     target.Rev,
			Create:  target.Create,
			Purpose: target.Purpose,
			Seen:    tx.promise(),
			Changes: tx.changes,
			Note:    tx.note.encode(),
		})
		return err
	})
	if err == nil && m.hooks.Committed != nil {
		m.hooks.Committed(receipt.Notice)
	}
	return receipt, err
}
