package batch

import (
	"iter"
	"slices"
	"time"

	"github.com/tinylib/msgp/msgp"
)

// A Note summarises a commit for every node, so that each can tell which cached
// views are still valid. It may report a change that did not happen, but never omits one.
type Note struct {
	Sent        int64 // in Unix microseconds, by the writer's clock; for measuring only
	Tables      []TableChange
	Invalidated []string // the players passed to Tx.InvalidatePlayer
	moved       []byte   // the players passed to Tx.ReportMove; left encoded, as few nodes need them
}

// A TableChange names a table in which rows changed, and the best of their old and new keys.
type TableChange struct{ Table, Best string }

// Changed reports whether any row of a table changed.
func (n *Note) Changed(table string) bool { return n.find(table) >= 0 }

// Reaches reports whether a changed row was or is at the key, or ahead of it.
// To be safe, it also returns true for a table that the note does not list.
func (n *Note) Reaches(table, key string) bool {
	i := n.find(table)
	return i < 0 || n.Tables[i].Best <= key
}

func (n *Note) find(table string) int {
	return slices.IndexFunc(n.Tables, func(m TableChange) bool { return m.Table == table })
}

func (n *Note) addRowChange(table, from, to string) {
	best := min(from, to)
	if best == "" {
		best = max(from, to)
	}
	if i := n.find(table); i >= 0 {
		n.Tables[i].Best = min(n.Tables[i].Best, best)
	} else {
		n.Tables = append(n.Tables, TableChange{table, best})
	}
}

func (n *Note) addMovedPlayer(player string) { n.moved = msgp.AppendString(n.moved, player) }

// MovedPlayers yields the players passed to Tx.ReportMove.
func (n *Note) MovedPlayers() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		player, rest, err := msgp.ReadStringZC(n.moved)
		for err == nil && yield(player) {
			player, rest, err = msgp.ReadStringZC(rest)
		}
	}
}

// encode writes the time, the tables and the invalidated players, each list
// after its length, and then the moved players.
func (n *Note) encode() []byte {
	data := msgp.AppendInt64(make([]byte, 0, 80+len(n.moved)), time.Now().UnixMicro())
	data = msgp.AppendInt(data, len(n.Tables))
	for _, change := range n.Tables {
		data = msgp.AppendString(msgp.AppendString(data, change.Table), change.Best)
	}
	data = msgp.AppendInt(data, len(n.Invalidated))
	for _, player := range n.Invalidated {
		data = msgp.AppendString(data, player)
	}
	return append(data, n.moved...)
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
		note.Tables = append(note.Tables, TableChange{text(), text()})
	}
	for range count() {
		note.Invalidated = append(note.Invalidated, text())
	}
	note.moved = data
	return note, err
}
