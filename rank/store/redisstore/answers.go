package redisstore

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// answers decodes the reply of query.lua, for queries in the order in which addQueries left them.
func (r *reader) answers(pending []pendingQuery) {
	for step := range groupByStep(pending) {
		switch q := step[0]; q.op {
		case opGet:
			r.values(step)
		case opSize:
			size := r.int()
			for _, q := range step {
				q.answer.Count = size
			}
		case opPlaceIDs:
			r.values(step)
			r.places(step)
		case opPlaceKey:
			r.places(step)
		case opRange, opAround:
			r.page(q)
			for _, repeat := range step[1:] {
				*repeat.answer = *q.answer
				repeat.answer.Rows = slices.Clone(q.answer.Rows)
			}
		case opList:
			q.answer.Rows = r.ids()
		case opScan:
			if cursor := r.string(); cursor != "0" {
				q.answer.Value = cursor
			}
			q.answer.Rows = r.ids()
		}
	}
}

func (r *reader) ids() []store.Row {
	rows := make([]store.Row, r.array())
	for i := range rows {
		rows[i].ID = r.string()
	}
	return rows
}

func (r *reader) values(step []pendingQuery) {
	n := r.array()
	if n != 0 && n != len(step) {
		r.fail(errMismatch)
		return
	}
	for _, q := range step[:n] {
		q.answer.Value = r.value(q.query.Table.Kind)
	}
}

func (r *reader) places(step []pendingQuery) {
	for _, q := range step {
		if q.answer.Value == "" {
			continue
		}
		q.answer.Count = r.int()
		q.answer.Ahead = q.answer.Count
		if q.query.Table.Ties == store.Dense {
			q.answer.Ahead = r.int()
		}
	}
}

func (r *reader) page(q pendingQuery) {
	rows := r.rows(q.query.Table)
	if len(rows) == 0 {
		return
	}
	*q.answer = store.Answer{Rows: rows, Count: r.int(), Ahead: r.int()}
	for i := range min(r.array(), len(rows)) {
		rows[i].Record = r.value(store.Records)
	}
	if q.query.Also != "" {
		for i := range min(r.array(), len(rows)) {
			rows[i].Extra = r.value(store.Records)
		}
	}
}

func (r *reader) rows(table store.Table) []store.Row {
	if table.Kind == store.Plain {
		rows := make([]store.Row, r.array()/2)
		for i := range rows {
			rows[i] = store.Row{ID: r.string(), Key: r.value(store.Plain)}
		}
		return rows
	}
	rows := make([]store.Row, r.array())
	for i := range rows {
		member := r.string()
		if len(member) < int(table.KeyLen) {
			r.fail(errMismatch)
			return nil
		}
		rows[i] = store.Row{Key: member[:table.KeyLen], ID: member[table.KeyLen:]}
	}
	return rows
}
