package batch

// cellOverhead is about what a store spends on a cell besides its ID and value.
const cellOverhead = 64

// Usage returns about how many bytes the running op has written so far, and by how many it makes the store grow.
func (tx *Tx) Usage() (written, growth int) {
	size := func(c *cell, value string) int {
		if value == "" {
			return 0
		}
		return cellOverhead + len(c.id) + len(value)
	}
	for _, c := range tx.touched {
		if c.value != c.before {
			written, growth = written+size(c, c.value), growth+size(c, c.value)-size(c, c.before)
		}
	}
	return written, growth
}
