package transfer

import (
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/trail"
)

var errMissed = fault.Overloaded.New("the node lost track of the board's changes, so the export could lack a player; try again")

// A witness hears at least the players who move in a table.
type witness = trail.Trails[trail.Movers]

// watch returns a witness of a slot's visible rows. Stop it afterwards.
func watch(node *trail.Witness, slot board.Slot) *witness {
	table, shards := slot.Rows(false).Name, map[store.Shard]bool{}
	for shard := range slot.Board.Shards {
		shards[slot.Board.Target(shard).Shard] = true
	}
	return trail.Follow(node, func(s store.Shard) bool { return shards[s] }, func(moved *trail.Movers, n *store.Notice, note *batch.Note) {
		if _, changed := n.Sizes[table]; changed {
			moved.Add(note)
		}
	})
}
