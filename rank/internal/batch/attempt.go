package batch

// Attempt runs a part of an op. If that part fails, its puts are undone and the op may go on. The commit
// still expects the cells that it got, so the op can rely on the failure. It suits ops of a few hundred cells.
func (tx *Tx) Attempt(part func() error) error {
	var buffer [MaxCells]string
	values, change, into := buffer[:0], tx.change, tx.into
	for _, c := range tx.touched {
		values = append(values, c.value)
	}
	err := part()
	if err == nil {
		return nil
	}
	tx.change, tx.into = change, into
	for i, c := range tx.touched {
		if c.value = c.before; i < len(values) {
			c.value = values[i]
		}
	}
	return err
}
