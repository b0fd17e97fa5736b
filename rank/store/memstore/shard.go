package memstore

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/btree"

	"github.com/rankcast/rankcast/rank/store"
)

type shard struct {
	name store.Shard

	mu      sync.RWMutex
	removed bool // from the store's map, so look the name up again
	state
}

// state is all that Destroy clears and Restore replaces.
type state struct {
	head    store.Head
	tables  btree.Map[string, *table]
	writers map[string]*lastBatch
	pruned  time.Time // when old writers were last removed
}

type lastBatch struct {
	seq     uint64
	at      time.Time
	receipt store.Receipt
}

type cellName struct{ table, id string }

func (st *state) exists() bool { return st.head.Rev != 0 }

func (sh *shard) commit(batch store.Batch, publish func(store.Notice)) (store.Receipt, error) {
	if last := sh.writers[batch.ID.Writer]; last != nil {
		if batch.ID.Seq == last.seq {
			return last.receipt, nil
		}
		if batch.ID.Seq < last.seq {
			return store.Receipt{}, fmt.Errorf("batch %s came after its writer's batch %d", batch.ID, last.seq)
		}
	}
	if batch.Rev < sh.head.Rev || !sh.exists() && !batch.Create {
		return store.Receipt{}, store.ErrStale
	}

	if batch.Exact && batch.Seen != sh.head.Position {
		return store.Receipt{
			Notice:  store.Notice{Shard: sh.name, Previous: sh.head.Position, Head: sh.head},
			Results: slices.Repeat([]store.Result{{Refused: true}}, len(batch.Changes)),
		}, nil
	}

	results, sizes, wrote := sh.tryChanges(batch)
	receipt := store.Receipt{
		Notice:  store.Notice{Shard: sh.name, Previous: sh.head.Position, Head: sh.head, Sizes: sizes, Note: bytes.Clone(batch.Note)},
		Results: results,
	}
	if wrote || batch.Rev > sh.head.Rev {
		sh.head = store.Head{Position: sh.head.Position.Next(batch.ID), Rev: batch.Rev}
		receipt.Notice.Head = sh.head
		sh.saveReceipt(batch.ID, receipt)
		publish(receipt.Notice)
	}
	return receipt, nil
}

// tryChanges applies the changes that are not refused. wrote reports whether any of those had a Put or a Drop.
func (st *state) tryChanges(batch store.Batch) (results []store.Result, sizes map[string]int, wrote bool) {
	results = make([]store.Result, len(batch.Changes))
	sizes = map[string]int{}
	skipChecks := batch.Exact || st.exists() && batch.Seen == st.head.Position
	blocked := map[cellName]bool{}

	for i, change := range batch.Changes {
		if !skipChecks && !st.expectationsHold(change.Expect, blocked) {
			results[i].Refused = true
			for _, cell := range change.Put {
				blocked[cellName{cell.Table.Name, cell.ID}] = true
			}
			continue
		}
		st.apply(change, sizes)
		wrote = wrote || change.Writes()
		results[i].Answers = st.answers(change.Then)
	}

	for i := range results {
		if results[i].Refused {
			for _, cell := range batch.Changes[i].Expect {
				results[i].Now = append(results[i].Now, st.table(cell.Table.Name).get(cell.ID))
			}
		}
	}
	for name := range sizes {
		sizes[name] = st.table(name).cells.count
	}
	return results, sizes, wrote
}

func (st *state) expectationsHold(expect []store.Cell, blocked map[cellName]bool) bool {
	for _, cell := range expect {
		if blocked[cellName{cell.Table.Name, cell.ID}] || st.table(cell.Table.Name).get(cell.ID) != cell.Value {
			return false
		}
	}
	return true
}

// apply applies a change, and adds a key to sizes for each table whose size goes in the notice.
func (st *state) apply(change store.Change, sizes map[string]int) {
	for _, cell := range change.Put {
		t := st.tableForWrite(cell.Table)
		t.put(cell.ID, cell.Value)
		if t.cells.count == 0 {
			st.tables.Delete(t.Name)
		}
		if t.Kind != store.Records {
			sizes[t.Name] = 0
		}
	}
	for _, name := range change.Drop {
		st.tables.Delete(name)
		sizes[strings.Clone(name)] = 0
	}
}

// table returns a table to read, which is empty if there is none of that name.
func (st *state) table(name string) *table {
	if t, ok := st.tables.Get(name); ok {
		return t
	}
	return emptyTable
}

// tableForWrite returns a table to change. The caller removes it if it is left empty.
func (st *state) tableForWrite(spec store.Table) *table {
	t, ok := st.tables.Get(spec.Name)
	if !ok {
		t = newTable(spec)
		st.tables.Set(t.Name, t)
	}
	return t
}

func (st *state) saveReceipt(id store.BatchID, receipt store.Receipt) {
	now := time.Now()
	if now.Sub(st.pruned) > store.ResendWindow {
		maps.DeleteFunc(st.writers, func(_ string, last *lastBatch) bool { return now.Sub(last.at) > store.ResendWindow })
		st.pruned = now
	}
	if st.writers == nil {
		st.writers = map[string]*lastBatch{}
	}
	st.writers[strings.Clone(id.Writer)] = &lastBatch{seq: id.Seq, at: now, receipt: receipt}
}
