package batch

import "slices"

type oldValue struct {
	cell  *cell
	value string
}

// Attempt runs a part of an op. If that part fails, its puts are undone and the op may go on. The commit
// still expects the cells that it got, so the op can rely on the failure. The part must not call Attempt.
func (tx *Tx) Attempt(part func() error) error {
	change, into := tx.change, tx.into
	tx.attempting, tx.undoLog = true, tx.undoLog[:0]
	err := part()
	if tx.attempting = false; err == nil {
		return nil
	}
	tx.change, tx.into = change, into
	for _, old := range slices.Backward(tx.undoLog) {
		old.cell.value = old.value
	}
	return err
}
