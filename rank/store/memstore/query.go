package memstore

import (
	"cmp"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

func (st *state) answers(queries []store.Query) []store.Answer {
	if len(queries) == 0 {
		return nil
	}
	answers := make([]store.Answer, len(queries))
	for i := range queries {
		answers[i] = st.answer(&queries[i])
	}
	return answers
}

func (st *state) answer(q *store.Query) (answer store.Answer) {
	t := st.table(q.Table.Name)
	if q.Table.Ties == store.Unique && t.Ties == store.Shared { // store.Index.Dump reports Unique ties as Shared
		unique := *t
		unique.Ties, t = store.Unique, &unique
	}
	switch q.Op {
	case store.Get:
		answer.Value = t.get(q.ID)
	case store.Size:
		answer.Count = t.cells.count
	case store.Place:
		if answer.Value = strings.Clone(q.Key); q.Key == "" {
			answer.Value = t.get(q.ID)
		}
		if answer.Value != "" {
			answer.Ahead, answer.Count = t.place(answer.Value, q.ID)
		}
	case store.Range:
		start := t.countToPlace(q.Skip)
		if q.Key != "" {
			start = max(start, t.rows.countBefore(after(q.Key, q.ID)))
		}
		answer = st.page(t, start+min(q.Offset, t.rows.size()), q)
	case store.Around:
		centre := string(t.cells.get(q.ID).text)
		if q.Key != "" {
			centre = after(q.Key, q.ID)
		}
		if centre != "" {
			start := min(t.rows.countBefore(centre)-q.Limit/2, t.rows.size()-q.Limit)
			answer = st.page(t, max(0, start), q)
		}
	case store.List:
		answer.Rows = st.list(q)
	case store.Scan:
		answer = t.cells.scan(q.ID, q.Limit)
	}
	return answer
}

// after returns the smallest string that sorts after a row. With no ID, it returns the smallest string that has the key.
func after(key, id string) string {
	if id == "" {
		return key
	}
	return key + id + "\x00"
}

// page returns the rows from index start.
func (st *state) page(t *table, start int, q *store.Query) store.Answer {
	n := min(q.Limit, t.rows.size()-start)
	if n <= 0 {
		return store.Answer{}
	}
	records := emptyTable
	if q.With != "" {
		records = st.table(q.With)
	}
	rows := make([]store.Row, 0, n)
	for row := range t.rows.from(start) {
		key, id := t.split(row)
		if rows = append(rows, store.Row{Key: key, ID: id, Record: records.get(id)}); len(rows) == n {
			break
		}
	}
	if q.Also != "" {
		extras := st.table(q.Also)
		for i := range rows {
			rows[i].Extra = extras.get(rows[i].ID)
		}
	}
	ahead := start
	if start > 0 && t.Ties != store.Unique {
		ahead, _ = t.place(rows[0].Key, rows[0].ID)
	}
	return store.Answer{Count: start, Ahead: ahead, Rows: rows}
}

func (st *state) list(q *store.Query) (rows []store.Row) {
	prefix := q.Table.Name
	walk, start := st.tables.Ascend, max(prefix, q.ID)
	if q.Reverse {
		end := prefix + "\xff" // past every name with the prefix, as none has this byte
		walk, start = st.tables.Descend, min(end, cmp.Or(q.ID, end))
	}
	walk(start, func(name string, _ *table) bool {
		if q.ID != "" && name == q.ID {
			return true
		}
		if len(rows) >= q.Limit || !strings.HasPrefix(name, prefix) {
			return false
		}
		rows = append(rows, store.Row{ID: name})
		return true
	})
	return rows
}
