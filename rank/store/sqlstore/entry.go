package sqlstore

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// An entry is a step in the history of a shard, whichever store took it.
type entry struct {
	previous store.Position
	head     store.Head
	batch    store.BatchID
	effect   effect
	erases   bool // once the entry is deleted, a SQLite file is rewritten
}

// entryOverhead is about what the journal spends on an entry besides its effect.
const entryOverhead = 100

// newEntry records a batch that moved its shard.
func newEntry(batch store.Batch, receipt store.Receipt) entry {
	return entry{
		previous: receipt.Notice.Previous,
		head:     receipt.Notice.Head,
		batch:    batch.ID,
		effect:   newEffect(batch.Changes, receipt.Results),
		erases:   erases(batch),
	}
}

// erases tells whether a batch is part of a deletion that somebody asked for.
// One that only drops tables is not: that is how periods and retry guards expire.
func erases(batch store.Batch) bool {
	return batch.Purpose == store.Erasure && slices.ContainsFunc(batch.Changes, func(c store.Change) bool { return len(c.Put) > 0 })
}

func (e entry) size() int { return entryOverhead + len(e.effect) }

// An effect is the encoded drops and puts of a batch, in order. Each is a step
// code and its texts. A table is described once, and then known by its number.
type effect []byte

const (
	stepDrop  = iota // name
	stepTable        // name, kind
	stepPut          // ID, value; the table's number is added to the code
)

// newEffect encodes the changes that were not refused: with no results, all.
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

// A sink is what pages and entries are played into.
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
