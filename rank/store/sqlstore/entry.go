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
}

// entryOverhead is the approximate stored size of an entry without its effect.
const entryOverhead = 100

// newEntry returns the entry for a batch that changed its shard.
func newEntry(batch store.Batch, receipt store.Receipt) entry {
	return entry{
		previous: receipt.Notice.Previous,
		head:     receipt.Notice.Head,
		batch:    batch.ID,
		effect:   newEffect(batch.Changes, receipt.Results, erases(batch)),
	}
}

// erases reports whether a batch deletes data at a user's request. A batch that only drops tables does
// not count, because periods and retry guards expire that way.
func erases(batch store.Batch) bool {
	return batch.Purpose == store.Erasure && slices.ContainsFunc(batch.Changes, func(c store.Change) bool { return len(c.Put) > 0 })
}

func (e entry) size() int { return entryOverhead + len(e.effect) }

// An effect is a mark, and then the puts and drops of a batch's changes, in order.
type effect []byte

// Deleting an entry that is not marked as ordinary schedules a VACUUM of a SQLite file, by a trigger.
const markOrdinary, markErases = 2, 3

// newEffect encodes the changes that were not refused. If results is nil, it encodes them all.
func newEffect(changes []store.Change, results []store.Result, erases bool) effect {
	const usualChange = 52
	e := encoder{bytes: append(make([]byte, 0, 1+usualChange*len(changes)), markOrdinary)}
	if erases {
		e.bytes[0] = markErases
	}
	for i, change := range changes {
		if (results == nil || !results[i].Refused) && len(change.Put)+len(change.Drop) > 0 {
			e.change(store.Change{Put: change.Put, Drop: change.Drop})
		}
	}
	return e.bytes
}

// A sink receives the cells of pages and the changes of entries.
type sink interface {
	Put(store.Cell)
	Drop(table string)
}

func (e effect) replay(into sink) error {
	if len(e) == 0 || e[0] < markOrdinary {
		return e.replayUnmarked(into)
	}
	d := decoder{rest: string(e[1:])}
	for change := (store.Change{}); d.more(); {
		change = d.change(change)
		for _, cell := range change.Put {
			into.Put(cell)
		}
		for _, name := range change.Drop {
			into.Drop(name)
		}
	}
	return d.err
}

// replayUnmarked reads an effect that release 0.1.0 stored. That is a list of steps, each of which starts with a code: to drop
// a table, to describe one, or to put a cell. The table's number is added to the code of a put, so a put never comes first.
func (e effect) replayUnmarked(into sink) error {
	const drop, describe, put = 0, 1, 2
	d := decoder{rest: string(e)}
	for d.more() {
		switch code := d.number(put + len(d.tables) - 1); code {
		case drop:
			into.Drop(d.text())
		case describe:
			d.tables = append(d.tables, d.table(d.text()))
		default:
			into.Put(store.Cell{Table: d.tables[code-put], ID: d.text(), Value: d.text()})
		}
	}
	return d.err
}
