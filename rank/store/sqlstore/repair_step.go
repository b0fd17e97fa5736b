package sqlstore

import "github.com/rankcast/rankcast/rank/store"

// A stepBuilder collects the changes for one step of a repair. It is a sink.
type stepBuilder struct {
	step   store.Step
	weight int // the estimated cost of the step, where putting one small cell costs 1
}

const (
	// bytesPerCell is how many bytes of value cost as much as one more cell.
	bytesPerCell = 1 << 10

	// cellsPerTable is the cost of starting on another table.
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

// take returns the step, and resets the builder.
func (c *stepBuilder) take(to store.ShardState) store.Step {
	step := c.step
	step.To, *c = to, stepBuilder{}
	return step
}
