package storetest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// A model is a naive implementation of one shard.
type model struct {
	head   store.Head
	tables map[string]map[string]string // by name, then by ID
}

func newModel() *model { return &model{tables: map[string]map[string]string{}} }

func (m *model) value(cell store.Cell) string { return m.tables[cell.Table.Name][cell.ID] }

func (m *model) commit(shard store.Shard, batch store.Batch) store.Receipt {
	receipt := store.Receipt{Notice: store.Notice{Shard: shard, Previous: m.head.Position, Sizes: map[string]int{}, Note: batch.Note}}
	moves := batch.Rev > m.head.Rev
	var blocked []store.Cell
	for _, change := range batch.Changes {
		if m.refuses(change, blocked) {
			blocked = append(blocked, change.Put...)
			receipt.Results = append(receipt.Results, store.Result{Refused: true})
			continue
		}
		moves = moves || len(change.Put) > 0 || len(change.Drop) > 0
		m.apply(change, receipt.Notice.Sizes)
		receipt.Results = append(receipt.Results, store.Result{Answers: m.answers(change.Then)})
	}
	for i, change := range batch.Changes {
		for _, cell := range change.Expect {
			if result := &receipt.Results[i]; result.Refused {
				result.Now = append(result.Now, m.value(cell))
			}
		}
	}
	for name := range receipt.Notice.Sizes {
		receipt.Notice.Sizes[name] = len(m.tables[name])
	}
	if moves {
		m.head = store.Head{Position: m.head.Position.Next(batch.ID), Rev: batch.Rev}
	}
	receipt.Notice.Head = m.head
	return canonical(receipt)
}

func (m *model) refuses(change store.Change, blocked []store.Cell) bool {
	return slices.ContainsFunc(change.Expect, func(cell store.Cell) bool {
		return m.value(cell) != cell.Value || slices.ContainsFunc(blocked, func(other store.Cell) bool {
			return other.Table.Name == cell.Table.Name && other.ID == cell.ID
		})
	})
}

func (m *model) apply(change store.Change, sizes map[string]int) {
	for _, cell := range change.Put {
		name := cell.Table.Name
		if m.tables[name] == nil {
			m.tables[name] = map[string]string{}
		}
		m.tables[name][cell.ID] = cell.Value
		if cell.Value == "" {
			delete(m.tables[name], cell.ID)
		}
		if cell.Table.Kind != store.Records {
			sizes[name] = 0
		}
	}
	for _, name := range change.Drop {
		delete(m.tables, name)
		sizes[name] = 0
	}
}

func (m *model) answers(queries []store.Query) (answers []store.Answer) {
	for _, query := range queries {
		answers = append(answers, m.answer(query))
	}
	return answers
}

func (m *model) answer(q store.Query) store.Answer {
	cells := m.tables[q.Table.Name]
	switch q.Op {
	case store.Get:
		return store.Answer{Value: cells[q.ID]}
	case store.Size:
		return store.Answer{Count: len(cells)}
	case store.Place:
		key := cmp.Or(q.Key, cells[q.ID])
		if key == "" {
			return store.Answer{}
		}
		ahead, smaller := placeAmong(m.rows(q), q.Table.Ties, store.Row{Key: key, ID: q.ID})
		return store.Answer{Value: key, Ahead: ahead, Count: smaller}
	case store.Range:
		rows := m.rows(q)
		kept := slices.DeleteFunc(slices.Clone(rows), func(r store.Row) bool {
			ahead, _ := placeAmong(rows, q.Table.Ties, r)
			return ahead < q.Skip || q.Key != "" && r.Compare(store.Row{Key: q.Key, ID: q.ID}) <= 0
		})
		return page(rows, len(rows)-len(kept)+q.Offset, q)
	case store.Around:
		rows := m.rows(q)
		at := slices.IndexFunc(rows, func(r store.Row) bool { return r.ID == q.ID })
		if q.Key != "" {
			at = len(slices.DeleteFunc(slices.Clone(rows), func(r store.Row) bool { return r.Compare(store.Row{Key: q.Key, ID: q.ID}) > 0 }))
		}
		if at < 0 {
			return store.Answer{}
		}
		return page(rows, max(0, min(at-q.Limit/2, len(rows)-q.Limit)), q)
	default:
		return m.list(q)
	}
}

func (m *model) rows(q store.Query) (rows []store.Row) {
	for id, key := range m.tables[q.Table.Name] {
		rows = append(rows, store.Row{Key: key, ID: id, Record: m.tables[q.With][id], Extra: m.tables[q.Also][id]})
	}
	slices.SortFunc(rows, store.Row.Compare)
	return rows
}

func (m *model) list(q store.Query) (answer store.Answer) {
	names, past := slices.Sorted(maps.Keys(m.tables)), 1
	if q.Reverse {
		slices.Reverse(names)
		past = -1
	}
	for _, name := range names {
		if len(m.tables[name]) > 0 && strings.HasPrefix(name, q.Table.Name) &&
			(q.ID == "" || strings.Compare(name, q.ID) == past) && len(answer.Rows) < q.Limit {
			answer.Rows = append(answer.Rows, store.Row{ID: name})
		}
	}
	return answer
}

// placeAmong returns what Place calls Ahead and Count.
func placeAmong(rows []store.Row, ties store.Ties, of store.Row) (ahead, smaller int) {
	for i, r := range rows {
		if r.Key < of.Key || ties == store.Unique && r.Compare(of) < 0 {
			smaller++
			if ties != store.Dense || i == 0 || r.Key != rows[i-1].Key {
				ahead++
			}
		}
	}
	return ahead, smaller
}

func page(rows []store.Row, start int, q store.Query) store.Answer {
	end := min(start+q.Limit, len(rows))
	if start >= end {
		return store.Answer{}
	}
	ahead, _ := placeAmong(rows, q.Table.Ties, rows[start])
	return store.Answer{Count: start, Ahead: ahead, Rows: rows[start:end]}
}
