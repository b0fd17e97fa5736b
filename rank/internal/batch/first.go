package batch

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// First returns a table's first rows, with the changes that the batch has made so far. As with Ask, the commit does
// not check the answer. So the op must first Get a cell that every change to the table also changes.
func (tx *Tx) First(table store.Table, limit int) (rows []store.Row) {
	changed := map[string]bool{}
	for name, c := range tx.cells {
		if name.table != table.Name || c.value == c.stored {
			continue
		}
		if changed[c.id] = true; c.value != "" {
			rows = append(rows, store.Row{Key: c.value, ID: c.id})
		}
	}
	const step = 32 // so that the ops of a batch share a few queries
	for _, row := range tx.Ask(store.Query{Op: store.Range, Table: table, Limit: limit + (len(changed)/step+1)*step}).Rows {
		if !changed[row.ID] {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, store.Row.Compare)
	return rows[:min(limit, len(rows))]
}
