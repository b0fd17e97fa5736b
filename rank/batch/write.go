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

// Write runs the ops in order. After an error some may be Done. The others were
// not applied, unless the error is fault.Unavailable: then they may have been.
func (m *Merger) Write(target Target, ops ...*Op) error {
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

// Room refuses as Write would now, if too much is waiting for a shard.
func (m *Merger) Room(target Target) error { return m.writes.room(target.Shard) }

// Do runs one op, and returns its error or the store's.
func (m *Merger) Do(target Target, run func(*Tx) error) error {
	op := &Op{Run: run}
	if err := m.Write(target, op); err != nil {
		return err
	}
	return op.Err
}

func (w write) done() bool {
	return !slices.ContainsFunc(w, func(op *Op) bool { return !op.Done })
}

func (m *Merger) writeAll(target Target, writes []*write) error {
	var ops []*Op
	for _, w := range writes {
		ops = append(ops, *w...)
	}
	cells := 0
	for _, op := range ops {
		cells += op.Cells
	}
	tx := newTx(cells)

	// A refusal brings the cells as they are now, so a retry costs one call where
	// the node that won needs two for its next batch: no node starves.
	for began := time.Now(); len(ops) > 0; {
		if time.Since(began) > Timeout {
			return errOverloaded
		}
		if err := m.compute(target, tx, ops); err != nil {
			return err
		}
		receipt, err := m.commit(target, tx)
		if err != nil {
			return err
		}
		ops = tx.settle(ops, receipt)
	}
	return nil
}

// compute runs the ops until they ask for nothing that is not loaded.
func (m *Merger) compute(target Target, tx *Tx, ops []*Op) error {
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
func (m *Merger) commit(target Target, tx *Tx) (receipt store.Receipt, err error) {
	err = Call(func(ctx context.Context) error {
		receipt, err = m.store.Commit(ctx, target.Shard, store.Batch{
			ID:      store.BatchID{Writer: m.writer, Seq: m.sent.Add(1)},
			Rev:     target.Rev,
			Create:  target.Create,
			Seen:    tx.promise(),
			Changes: tx.changes,
			Note:    tx.note.encode(),
		})
		return err
	})
	if err == nil {
		m.committed(receipt.Notice)
	}
	return receipt, err
}
