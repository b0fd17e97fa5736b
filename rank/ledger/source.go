package ledger

import "github.com/rankcast/rankcast/rank/board"

// SetSource gives the player's row a key, or none, in a slot that has Sums, and
// reports whether that is a change. The caller must then Move or Erase those sums:
// to work them out for each period would take the square of their length.
func (p *Player) SetSource(slot board.Slot, key string) bool { return p.setRow(slot, key) }
