package batch

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// An Op is a write: a function from the cells that it gets to the cells that it
// puts. It is applied atomically, and only if those cells still have the values that it saw.
type Op struct {
	// Run is called several times: with empty values for cells that are not yet
	// loaded, and again whenever another node changes one first. Only the last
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

func (b *Batcher) write(target Target, ops []*Op) error {
	// A long list queues a batch at a time, so that other callers get turns.
	for len(ops) > 0 {
		n, cells := 0, 0
		for n < len(ops) && (n == 0 || cells+ops[n].Cells <= MaxCells) {
			cells += max(ops[n].Cells, 1)
			n++
		}
		part := write(ops[:n])
		// An error does not concern this caller if its ops were committed before it.
		if err := b.writes.do(target, &part, cells); err != nil && !part.done() {
			return err
		}
		ops = ops[n:]
	}
	return nil
}

func (w write) done() bool {
	return !slices.ContainsFunc(w, func(op *Op) bool { return !op.Done })
}

// An outcome tells the next batch, which loaded its cells meanwhile, how a batch of writes ended.
type outcome struct {
	done    chan struct{} // closed once the next three are set
	err     error
	notice  store.Notice // of its last commit
	changes []store.Change

	// These are set before the next batch starts.
	writer  int            // which of the batcher's writers sends it
	exact   *Tx            // the batch, if it was computed locally; it is not changed again
	leadsTo store.Position // where exact takes the shard, unless it is refused
}

// isDone reports whether the batch has ended, or there is none.
func (o *outcome) isDone() bool {
	if o == nil {
		return true
	}
	select {
	case <-o.done:
		return true
	default:
		return false
	}
}

// outage returns the error of a batch that has failed to reach the store. The next batch
// gets it too, instead of waiting for a timeout of its own. The outcome may be nil.
func (o *outcome) outage() error {
	if o == nil || !o.isDone() || !unreachable(o.err) {
		return nil
	}
	return o.err
}

// writeAll runs a batch of writes. It allows the next batch only when it is about to commit. That batch commits
// either after this one, or on the condition that the shard is where this one leaves it. So a shard's commits keep their order.
func (b *Batcher) writeAll(target Target, writes []*write, previous *outcome, allowNext func(*outcome)) (err error) {
	var ops []*Op
	for _, w := range writes {
		ops = append(ops, *w...)
	}
	own := &outcome{done: make(chan struct{})}
	defer func() {
		own.err = err
		close(own.done)
	}()
	if tx := b.computeLocally(target, ops, previous); tx != nil && previous.outage() == nil {
		if done, err := b.commitExact(target, tx, ops, previous, own, allowNext); done || err != nil {
			return err
		}
	}
	if err := previous.outage(); err != nil {
		return err
	}
	tx, err := b.prepare(target, ops, previous)
	if err != nil {
		return err
	}
	if own.exact == nil {
		allowNext(own)
	}

	// A refused change comes back with the cells' current values. So a retry takes one call,
	// while the node that won needs two for its next batch, and no node starves.
	for began := time.Now(); time.Since(began) <= Timeout; {
		receipt, err := b.commit(target, tx, b.nextID(own.writer))
		if err != nil {
			return err
		}
		own.notice, own.changes = receipt.Notice, tx.changes
		if ops = tx.applyReceipt(ops, receipt); len(ops) == 0 {
			return nil
		}
		if err := b.compute(target, tx, ops); err != nil {
			return err
		}
	}
	return errOverloaded
}

// prepare computes a batch's changes, from the cells as the previous batch leaves them.
func (b *Batcher) prepare(target Target, ops []*Op, previous *outcome) (*Tx, error) {
	tx := newTx(ops)
	if err := b.compute(target, tx, ops); err != nil || previous == nil {
		return tx, err
	}
	if <-previous.done; previous.outage() != nil {
		return nil, previous.err
	}
	if tx.catchUp(&previous.notice, previous.changes) {
		return tx, nil
	}
	return tx, b.compute(target, tx, ops)
}

// compute runs the ops until they ask for nothing that is not loaded.
func (b *Batcher) compute(target Target, tx *Tx, ops []*Op) error {
	for {
		wanted := tx.pass(ops)
		if len(wanted) == 0 {
			return nil
		}
		answers, head, err := b.fetch(target, wanted)
		if err != nil {
			return err
		}
		if head.Stale {
			return errUnavailable
		}
		tx.load(answers, head.Position)
	}
}

func (b *Batcher) nextID(writer int) store.BatchID {
	return store.BatchID{Writer: b.writers[writer], Seq: b.sent.Add(1)}
}

// commit calls the store even with nothing to put, because an answer such as
// "duplicate" is right only if the cells behind it are current and durable.
func (b *Batcher) commit(target Target, tx *Tx, id store.BatchID) (receipt store.Receipt, err error) {
	if b.hooks.Admit != nil {
		err = b.hooks.Admit()
	}
	if err == nil && tx.firstDue != "" && b.hooks.WakeUp != nil {
		err = b.hooks.WakeUp(target, DueTime(tx.firstDue))
	}
	if err != nil {
		return receipt, err
	}
	err = Call(func(ctx context.Context) error {
		receipt, err = b.store.Commit(ctx, target.Shard, store.Batch{
			ID:      id,
			Rev:     target.Rev,
			Create:  target.Create,
			Purpose: target.Purpose,
			Seen:    tx.seenForCommit(),
			Exact:   tx.local != nil,
			Private: target.Private,
			Changes: tx.changes,
			Note:    tx.note.encode(),
		})
		return err
	})
	if err == nil && b.hooks.Committed != nil {
		b.hooks.Committed(receipt.Notice)
	}
	return receipt, err
}
