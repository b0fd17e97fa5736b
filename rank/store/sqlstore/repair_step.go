package sqlstore

import "github.com/rankcast/rankcast/rank/store"

// A stepBuilder gathers the changes of a step. It is a sink.
type stepBuilder struct {
	step   store.Step
	weight int // in cells, or the time that they take
}

const (
	// bytesPerCell is how much data takes as long to store as a cell does to place.
	bytesPerCell = 1 << 10

	// cellsPerTable is the cost of coming to another table.
	cellsPerTable = 4
)

func (c *stepBuilder) Put(cell store.Cell) {
	if n := len(c.step.Changes); n == 0 || len(c.step.Changes[n-1].Drop) > 0 || c.step.Changes[n-1].Put[0].Table != cell.Table {
		c.step.Changes = append(c.step.Changes, store.Change{})
		c.weight += cellsPerTable
	}
	last := &c.step.Changes[len(c.step.Changes)-1]
	last.Put = append(last.Put, cell)
	c.weight += 1 + len(cell.Value)/bytesPerCell
}

func (c *stepBuilder) Drop(table string) {
	c.step.Changes = append(c.step.Changes, store.Change{Drop: []string{table}})
	c.weight += cellsPerTable
}

func (c *stepBuilder) markSpent(id store.BatchID) {
	c.step.Spent = append(c.step.Spent, id)
	c.weight += 2
}

// take empties the chunk into a step.
func (c *stepBuilder) take(to store.ShardState) store.Step {
	step := c.step
	step.To, *c = to, stepBuilder{}
	return step
}
