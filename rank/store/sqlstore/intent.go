package sqlstore

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// erasingIntent is a prefix that marks the intent of a batch that erases. Any other intent starts with
// a count, and no count is encoded as these bytes.
const erasingIntent = "\x80\x00"

// newIntent encodes a batch before it is applied. The index keeps the intent until the journal has the entry, so that
// any node can save the batch or undo it. Unlike an effect, an intent has every change, as some may be refused,
// and has the expected cells, which an undo puts back.
func newIntent(batch store.Batch) []byte {
	const usualChange = 96
	e := encoder{bytes: make([]byte, 0, usualChange*len(batch.Changes))}
	if erases(batch) {
		e.bytes = append(e.bytes, erasingIntent...)
	}
	e.bytes = appendNumber(e.bytes, len(batch.Changes))
	for _, change := range batch.Changes {
		if len(change.Put) == 0 {
			change.Expect = nil
		}
		e.change(change)
	}
	return e.bytes
}

// decodeIntent returns the changes of a move that were not refused.
func decodeIntent(move store.Move) ([]store.Change, error) {
	d := decoder{rest: strings.TrimPrefix(move.Intent, erasingIntent)}
	count := d.count()
	changes := make([]store.Change, 0, count)
	for i := range count {
		if change := d.change(store.Change{}); !slices.Contains(move.Refused, i) {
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
			effect: newEffect(changes, nil, strings.HasPrefix(move.Intent, erasingIntent)),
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
