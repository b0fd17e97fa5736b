package batch

// IsBlank reports whether the op has got only blanks, as no cell is loaded yet. It will then run
// again, so it need not ask for cells that it would seldom want once it has the real values.
func (tx *Tx) IsBlank() bool { return !tx.begun && len(tx.wanted) > 0 }
