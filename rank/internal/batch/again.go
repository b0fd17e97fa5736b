package batch

// WillRunAgain reports whether this op, or an earlier one of its batch, has asked for a cell that is not loaded. Nothing that
// it puts in this run will count, so it may skip costly work. It should first ask for every cell that it can tell it will need.
func (tx *Tx) WillRunAgain() bool { return len(tx.wanted) > 0 }
