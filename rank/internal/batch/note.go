package batch

import (
	"iter"
	"slices"
	"time"

	"github.com/tinylib/msgp/msgp"
)

// A Note is what a batch tells every node about itself: enough to know which
// views it cannot have changed. It may claim too much, never too little.
type Note struct {
	Sent      int64 // in Unix microseconds, by the writer's clock; for measuring only
	Moves     []Move
	Marked    []string // players who look different, wherever they are shown
	mentioned []byte   // left encoded, as few nodes have a use for it
}

// A Move is the best key, old or new, of the rows that changed in a table.
type Move struct{ Table, Best string }

// Changed reports whether any row of a table changed.
func (n *Note) Changed(table string) bool { return n.find(table) >= 0 }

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

func (n *Note) mention(player string) { n.mentioned = msgp.AppendString(n.mentioned, player) }

// Mentioned yields the players who scored, or whose rows moved.
func (n *Note) Mentioned() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		player, rest, err := msgp.ReadStringZC(n.mentioned)
		for err == nil && yield(player) {
			player, rest, err = msgp.ReadStringZC(rest)
		}
	}
}

// encode writes the time, the moves and the marked players, each after their
// number, and then the mentioned players.
func (n *Note) encode() []byte {
	data := msgp.AppendInt64(make([]byte, 0, 80+len(n.mentioned)), time.Now().UnixMicro())
	data = msgp.AppendInt(data, len(n.Moves))
	for _, move := range n.Moves {
		data = msgp.AppendString(msgp.AppendString(data, move.Table), move.Best)
	}
	data = msgp.AppendInt(data, len(n.Marked))
	for _, player := range n.Marked {
		data = msgp.AppendString(data, player)
	}
	return append(data, n.mentioned...)
}

// DecodeNote reads the note of a store.Notice.
func DecodeNote(data []byte) (note Note, err error) {
	note.Sent, data, err = msgp.ReadInt64Bytes(data)
	count := func() (n int) {
		if err == nil {
			n, data, err = msgp.ReadIntBytes(data)
		}
		if err == nil && (n < 0 || n > len(data)) {
			err = msgp.ErrShortBytes
		}
		return min(n, len(data))
	}
	text := func() (s string) {
		if err == nil {
			s, data, err = msgp.ReadStringBytes(data)
		}
		return s
	}
	for range count() {
		note.Moves = append(note.Moves, Move{text(), text()})
	}
	for range count() {
		note.Marked = append(note.Marked, text())
	}
	note.mentioned = data
	return note, err
}
