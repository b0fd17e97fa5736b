package sqlstore

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// An entry is the journal's record of one batch that changed a shard.
type entry struct {
	previous store.Position
	head     store.Head
	batch    store.BatchID
	effect   effect
	erases   bool // deleting this entry schedules a VACUUM of a SQLite file
}

// entryOverhead is the approximate stored size of an entry without its effect.
const entryOverhead = 100

// newEntry returns the entry for a batch that changed its shard.
func newEntry(batch store.Batch, receipt store.Receipt) entry {
	return entry{
		previous: receipt.Notice.Previous,
		head:     receipt.Notice.Head,
		batch:    batch.ID,
		effect:   newEffect(batch.Changes, receipt.Results),
		erases:   erases(batch),
	}
}

// erases reports whether a batch deletes data at a user's request. A batch that only drops tables does
// not count, because periods and retry guards expire that way.
func erases(batch store.Batch) bool {
	return batch.Purpose == store.Erasure && slices.ContainsFunc(batch.Changes, func(c store.Change) bool { return len(c.Put) > 0 })
}

func (e entry) size() int { return entryOverhead + len(e.effect) }

// An effect is the stored encoding of a batch's puts and drops, in order. Each is a step code and then
// the fields listed below. A table is described once, and later steps refer to it by number.
type effect []byte

const (
	stepDrop  = iota // name
	stepTable        // name, kind
	stepPut          // ID, value; the table's number is added to the code
)

// newEffect encodes the changes that were not refused. If results is nil, it encodes them all.
func newEffect(changes []store.Change, results []store.Result) effect {
	const usualChange = 48
	b := make([]byte, 0, usualChange*len(changes))
	var tables []store.Table
	for i, change := range changes {
		if results != nil && results[i].Refused {
			continue
		}
		for _, cell := range change.Put {
			n := slices.Index(tables, cell.Table)
			if n < 0 {
				n, tables = len(tables), append(tables, cell.Table)
				b = appendKind(appendText(appendNumber(b, stepTable), cell.Table.Name), cell.Table)
			}
			b = appendText(appendText(appendNumber(b, stepPut+n), cell.ID), cell.Value)
		}
		for _, name := range change.Drop {
			b = appendText(appendNumber(b, stepDrop), name)
		}
	}
	return b
}

// A sink receives the cells of pages and the changes of entries.
type sink interface {
	Put(store.Cell)
	Drop(table string)
}

func (e effect) replay(into sink) error {
	d := decoder{rest: string(e)}
	var tables []store.Table
	for d.more() {
		switch step := d.number(stepPut + len(tables) - 1); step {
		case stepDrop:
			into.Drop(d.text())
		case stepTable:
			tables = append(tables, d.table(d.text()))
		default:
			into.Put(store.Cell{Table: tables[step-stepPut], ID: d.text(), Value: d.text()})
		}
	}
	return d.err
}
