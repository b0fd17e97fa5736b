package batch

import (
	"slices"

	"github.com/tinylib/msgp/msgp"
)

// A Note is what a batch tells every node about itself: enough to know which
// views it cannot have changed. It may claim too much, never too little.
type Note struct {
	Moves  []Move
	Marked []string // players who look different, wherever they are shown
}

// A Move is the best key, old or new, of the rows that changed in a table.
type Move struct{ Table, Best string }

// Reaches reports whether a row changed in a table at the key or ahead of it.
func (n *Note) Reaches(table, key string) bool {
	i := n.find(table)
	return i < 0 || n.Moves[i].Best <= key
}

func (n *Note) find(table string) int {
	return slices.IndexFunc(n.Moves, func(m Move) bool { return m.Table == table })
}

func (n *Note) moved(table, from, to string) {
	best := min(from, to)
	if best == "" {
		best = max(from, to)
	}
	if i := n.find(table); i >= 0 {
		n.Moves[i].Best = min(n.Moves[i].Best, best)
	} else {
		n.Moves = append(n.Moves, Move{table, best})
	}
}

// encode writes the number of moves, the moves, and the marked players.
func (n *Note) encode() []byte {
	data := msgp.AppendInt(nil, len(n.Moves))
	for _, move := range n.Moves {
		data = msgp.AppendString(msgp.AppendString(data, move.Table), move.Best)
	}
	for _, player := range n.Marked {
		data = msgp.AppendString(data, player)
	}
	return data
}

// DecodeNote reads the note of a store.Notice.
func DecodeNote(data []byte) (note Note, err error) {
	moves, data, err := msgp.ReadIntBytes(data)
	for err == nil && (len(note.Moves) < moves || len(data) > 0) {
		var text, best string
		if text, data, err = msgp.ReadStringBytes(data); err == nil && len(note.Moves) < moves {
			best, data, err = msgp.ReadStringBytes(data)
			note.Moves = append(note.Moves, Move{text, best})
		} else {
			note.Marked = append(note.Marked, text)
		}
	}
	return note, err
}
