package redisstore

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// canRegroup reports whether only the order of each table's puts matters: no change can be refused, asks or drops.
func canRegroup(batch *store.Batch) bool {
	return batch.Exact && !slices.ContainsFunc(batch.Changes, func(change store.Change) bool { return len(change.Then)+len(change.Drop) > 0 })
}

// addRegrouped adds the puts of all the changes as one change, table by table. Where a table's puts are just
// the arguments of one Redis command, they go in one step, which spares the script most of its work for each cell.
func (r *request) addRegrouped(changes []store.Change) {
	var names []string
	byName := map[string][]*store.Cell{}
	for _, change := range changes {
		for i := range change.Put {
			name := change.Put[i].Table.Name
			cells := byName[name]
			if cells == nil {
				names = append(names, name)
			}
			byName[name] = append(cells, &change.Put[i])
		}
	}

	jump := r.steps.reserveJump()
	for _, name := range names {
		if cells := byName[name]; !slices.ContainsFunc(cells, needsOwnStep) {
			r.addPutAll(cells)
		} else {
			for _, cell := range cells {
				r.addPut(*cell)
			}
		}
	}
	r.steps.setJump(jump)
}

// needsOwnStep reports whether a put is more than an argument of ZADD or HSET.
func needsOwnStep(cell *store.Cell) bool {
	return cell.Value == "" || cell.Table.Kind == store.Keyed || cell.Table.Ties == store.Dense
}

func (r *request) addPutAll(cells []*store.Cell) {
	table := cells[0].Table
	r.steps.int(opPutAll)
	r.steps.int(r.declare(table))
	r.steps.int(len(cells))
	for _, cell := range cells {
		if value := r.storable(table, cell.Value); table.Kind == store.Plain {
			r.steps.value(table, value)
			r.steps.string(cell.ID)
		} else {
			r.steps.string(cell.ID)
			r.steps.string(value)
		}
	}
}
