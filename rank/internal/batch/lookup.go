package batch

import "github.com/rankcast/rankcast/rank/store"

// Lookup is Get that also reports whether the cell is loaded. If it is not, the op will run again.
// An op that needs more cells only when this one is empty can then leave them unread.
func (tx *Tx) Lookup(table store.Table, id string) (value string, loaded bool) {
	c := tx.touch(table, id)
	return c.value, c.loaded
}
