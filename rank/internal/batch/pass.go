package batch

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// pass runs every op from the stored values, and returns the queries whose
// answers were missing. If there are none, tx.changes has a change for each op.
func (tx *Tx) pass(ops []*Op) []store.Query {
	for name, c := range tx.cells {
		if c.value = c.stored; c.isNew { // the last pass may have gone by blanks
			delete(tx.cells, name)
		}
	}
	tx.wanted, tx.missing, tx.note, tx.firstDue = tx.wanted[:0], tx.missing[:0], Note{}, ""
	tx.changes, tx.answers = make([]store.Change, 0, len(ops)), tx.answers[:0]
	for _, op := range ops {
		tx.opRun++
		tx.touched, tx.change, tx.into = tx.touched[:0], store.Change{}, nil
		firstDue := tx.firstDue
		if op.Err = op.Run(tx); op.Err != nil {
			tx.undo()
			tx.firstDue = firstDue
		}
		if len(tx.wanted) == 0 {
			tx.record()
		}
	}
	return tx.wanted
}

func (tx *Tx) undo() {
	tx.change, tx.into = store.Change{}, nil
	for _, c := range tx.touched {
		c.value = c.before
	}
}

// record turns what the running op touched into its change.
func (tx *Tx) record() {
	cells := take(&tx.spareChanges, 2*len(tx.touched))
	tx.change.Expect, tx.change.Put = cells[:0:len(tx.touched)], cells[len(tx.touched):][:0]
	for _, c := range tx.touched {
		if !c.isNew || c.before != "" {
			tx.change.Expect = append(tx.change.Expect, store.Cell{Table: c.table, ID: c.id, Value: c.before})
		}
		if c.value == c.before {
			continue
		}
		tx.change.Put = append(tx.change.Put, store.Cell{Table: c.table, ID: c.id, Value: c.value})
		if c.table.Kind != store.Records {
			tx.note.addRowChange(c.table.Name, c.before, c.value)
		}
	}
	tx.changes = append(tx.changes, tx.change)
	tx.answers = append(tx.answers, tx.into)
}

// seenForCommit returns the batch's Seen, which lets the store skip comparing cells. It is
// zero if the batch drops a table, because later ops may expect cells in that table.
func (tx *Tx) seenForCommit() store.Position {
	if drops(tx.changes) {
		return store.Position{}
	}
	return tx.seen
}

func drops(changes []store.Change) bool {
	return slices.ContainsFunc(changes, func(change store.Change) bool { return len(change.Drop) > 0 })
}

// load stores the answers to the queries that the last pass returned.
func (tx *Tx) load(answers []store.Answer, position store.Position) {
	if !tx.hasSeen {
		tx.seen, tx.hasSeen = position, true
	}
	for i, c := range tx.missing {
		if c != nil {
			c.stored = answers[i].Value
		} else {
			*tx.asked[tx.wanted[i]] = answers[i]
		}
	}
}

// catchUp forgets whatever a commit may have changed since the cells were loaded,
// and reports whether the last pass is still valid.
func (tx *Tx) catchUp(notice *store.Notice, changes []store.Change) bool {
	if tx.seen.Version >= notice.Head.Position.Version {
		return true
	}
	known := len(tx.cells) + len(tx.asked)
	clear(tx.asked)
	if tx.seen != notice.Previous || drops(changes) {
		clear(tx.cells)
		tx.seen, tx.hasSeen = store.Position{}, false
		return false
	}
	for i := range changes {
		for _, c := range changes[i].Put {
			delete(tx.cells, cellName{c.Table.Name, c.ID})
		}
	}
	tx.seen = notice.Head.Position
	return len(tx.cells) == known
}

// finish marks the op of a change as done, and gives it the answers to its Then queries.
func (tx *Tx) finish(change int, op *Op, result *store.Result) {
	for i, answer := range result.Answers {
		*tx.answers[change][i] = answer
	}
	op.Done = true
}

// applyReceipt marks the ops whose changes were applied as done, and returns the rest.
// For their next pass, it keeps only the cell values that the store returned with its refusals.
func (tx *Tx) applyReceipt(ops []*Op, receipt store.Receipt) (refused []*Op) {
	clear(tx.cells)
	clear(tx.asked)
	tx.seen, tx.hasSeen = receipt.Notice.Head.Position, true
	for i, result := range receipt.Results {
		if !result.Refused {
			tx.finish(i, ops[i], &result)
			continue
		}
		refused = append(refused, ops[i])
		for j, c := range tx.changes[i].Expect {
			tx.cells[cellName{c.Table.Name, c.ID}] = &cell{table: c.Table, id: c.ID, stored: result.Now[j]}
		}
	}
	return refused
}
