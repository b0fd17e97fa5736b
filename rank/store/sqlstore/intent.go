package sqlstore

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// erasingIntent is a prefix that marks the intent of a batch that erases. Any other intent starts with
// a count, and no count is encoded as these bytes.
const erasingIntent = "\x80\x00"

func intentOf(batch store.Batch) []byte {
	if erases(batch) {
		return append([]byte(erasingIntent), newIntent(batch.Changes)...)
	}
	return newIntent(batch.Changes)
}

// newIntent encodes a batch before it is applied. The index keeps the intent until the journal has the entry, so that
// any node can save the batch or undo it. Unlike an effect, an intent keeps the changes apart, as some may be refused,
// and has the expected cells, which an undo puts back. A table is described once, and then referred to by number.
func newIntent(changes []store.Change) []byte {
	const usualChange = 96
	b := appendNumber(make([]byte, 0, usualChange*len(changes)), len(changes))
	var tables []store.Table
	for _, change := range changes {
		if len(change.Put) == 0 {
			change.Expect = nil
		}
		for _, cells := range [][]store.Cell{change.Expect, change.Put} {
			b = appendNumber(b, len(cells))
			for _, cell := range cells {
				if n := slices.Index(tables, cell.Table); n >= 0 {
					b = appendNumber(b, n)
				} else {
					b = appendKind(appendText(appendNumber(b, len(tables)), cell.Table.Name), cell.Table)
					tables = append(tables, cell.Table)
				}
				b = appendText(appendText(b, cell.ID), cell.Value)
			}
		}
		b = appendNumber(b, len(change.Drop))
		for _, name := range change.Drop {
			b = appendText(b, name)
		}
	}
	return b
}

// decodeIntent returns the changes of a move that were not refused.
func decodeIntent(move store.Move) ([]store.Change, error) {
	d := decoder{rest: strings.TrimPrefix(move.Intent, erasingIntent)}
	var tables []store.Table
	cells := func() []store.Cell {
		cells := make([]store.Cell, d.count())
		for i := range cells {
			n := d.number(len(tables))
			if n == len(tables) {
				tables = append(tables, d.table(d.text()))
			}
			cells[i] = store.Cell{Table: tables[n], ID: d.text(), Value: d.text()}
		}
		return cells
	}

	count := d.count()
	changes := make([]store.Change, 0, count)
	for i := range count {
		change := store.Change{Expect: cells(), Put: cells()}
		for range d.count() {
			change.Drop = append(change.Drop, d.text())
		}
		if !slices.Contains(move.Refused, i) {
			changes = append(changes, change)
		}
	}
	if d.more() {
		d.fail()
	}
	return changes, d.err
}

// newSaveRequest returns a request to save all the unconfirmed batches that the index has of a shard.
func newSaveRequest(shard store.Shard, tail store.Tail) (*saveRequest, error) {
	r := &saveRequest{shard: shard, incarnation: tail.Incarnation, head: tail.Head}
	for _, move := range tail.Moves {
		changes, err := decodeIntent(move)
		if err != nil {
			return nil, err
		}
		r.entries = append(r.entries, entry{
			previous: move.From.Position, head: move.To, batch: move.Batch,
			effect: newEffect(changes, nil), erases: strings.HasPrefix(move.Intent, erasingIntent),
		})
	}
	return r, nil
}

// undoChange returns the change that reverses the given ones. There is none if they dropped a table,
// or put a cell without expecting its old value.
func undoChange(changes []store.Change) (undo store.Change, ok bool) {
	for _, change := range slices.Backward(changes) {
		if len(change.Drop) > 0 {
			return undo, false
		}
		for _, put := range slices.Backward(change.Put) {
			i := slices.IndexFunc(change.Expect, func(old store.Cell) bool { return old.Table == put.Table && old.ID == put.ID })
			if i < 0 {
				return undo, false
			}
			undo.Put = append(undo.Put, change.Expect[i])
		}
	}
	return undo, true
}
