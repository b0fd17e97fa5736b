package quiz

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// questionsAtOnce keeps a read of long questions short.
const questionsAtOnce = 100

// A paper is a board's questions, in the order written, as of a revision or
// later. If it is later, the board's shards refuse whatever is done with it.
type paper struct {
	rev       uint64
	questions []*question
}

// tables returns where the catalog keeps a board's questions, and their order.
func tables(record *rank.BoardRecord) (texts, order store.Table) {
	return rank.CatalogTable(record, store.Table{Name: "questions"}),
		rank.CatalogTable(record, store.Table{Name: "question-order", Kind: store.Plain})
}

func (m *Master) paper(ctx context.Context, record *rank.BoardRecord) (*paper, error) {
	if p, ok := m.papers.Get(record.ID); ok && p.rev == record.Rev {
		return p, nil
	}
	ctx = context.WithoutCancel(ctx) // other callers may be waiting for this load
	p, err, _ := m.loading.Do(fmt.Sprint(record.ID, "/", record.Rev), func() (any, error) { return m.load(ctx, record) })
	return p.(*paper), err
}

func (m *Master) load(ctx context.Context, record *rank.BoardRecord) (*paper, error) {
	texts, order := tables(record)
	p := &paper{rev: record.Rev}
	for rows, err := range m.host.Catalog().Pages(ctx, store.Query{Op: store.Range, Table: order, Limit: questionsAtOnce, With: texts.Name}) {
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			q := new(question)
			if err := json.Unmarshal([]byte(row.Record), q); err != nil {
				return nil, err
			}
			if q.Round.Generation != record.Generation {
				q.Round = round{}
			}
			p.questions = append(p.questions, q)
		}
	}
	m.papers.Add(record.ID, p)
	return p, nil
}

// checkCurrent fails if the board, and so the questions that were read for it, are out of date. Only a shard can tell.
func (m *Master) checkCurrent(ctx context.Context, b *rank.Board) error {
	_, err := m.host.Shard(b, 0).Position(ctx)
	return err
}

func (p *paper) first(wanted func(*question) bool) *question {
	if i := slices.IndexFunc(p.questions, wanted); i >= 0 {
		return p.questions[i]
	}
	return nil
}

func (p *paper) find(id string) (*question, error) {
	if q := p.first(func(q *question) bool { return q.ID == id }); q != nil {
		return q, nil
	}
	return nil, noQuestion(id)
}

// noQuestion is the same for a hidden question as for none.
func noQuestion(id string) error {
	return CodeNoQuestion.New("there is no question %.70q, or its host has not opened it", id)
}

func (m *Master) find(ctx context.Context, b *rank.Board, id string) (*question, error) {
	p, err := m.paper(ctx, &b.Record)
	if err != nil {
		return nil, err
	}
	return p.find(id)
}

// withShown calls do, inside rank.WithBoard, with a question that players may see.
func withShown[T any](ctx context.Context, m *Master, name, id string, do func(*rank.Board, *question) (*T, error)) (*T, error) {
	return rank.WithBoard(ctx, m.host, name, func(b *rank.Board) (*T, error) {
		q, err := m.find(ctx, b, id)
		if err != nil {
			return nil, err
		}
		if q.Hosted && q.Round.State == "" {
			return nil, noQuestion(id)
		}
		return do(b, q)
	})
}

// A draft is a board's next revision, in the making.
type draft struct {
	*paper
	record  *rank.BoardRecord
	puts    []store.Cell // in the catalog
	closeAt time.Time    // when closeTask must run, if it must
}

var errUnchanged = errors.New("nothing to change")

// amend commits what edit does to a draft, if anything, on the condition that
// the paper is still the same. It may call edit several times.
func (m *Master) amend(ctx context.Context, name string, edit func(*draft) error) error {
	_, err := m.host.Amend(ctx, name, func(record *rank.BoardRecord) (func(*rank.Tx) error, error) {
		p, err := m.paper(ctx, record)
		if err != nil {
			return nil, err
		}
		d := &draft{paper: p, record: record}
		if err = edit(d); err == nil && len(d.puts) == 0 {
			err = errUnchanged
		}
		return d.commit, err
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

func (d *draft) put(table store.Table, id, value string) {
	d.puts = append(d.puts, store.Cell{Table: table, ID: id, Value: value})
}

func (d *draft) commit(tx *rank.Tx) error {
	for _, cell := range d.puts {
		tx.Put(cell.Table, cell.ID, cell.Value)
	}
	if !d.closeAt.IsZero() {
		tx.Schedule(closeTask, d.record.Name, d.closeAt)
	}
	return nil
}

func (d *draft) save(q *question) error {
	texts, _ := tables(d.record)
	text, err := json.Marshal(q)
	d.put(texts, q.ID, string(text))
	return err
}

// announce saves a question, and makes it the frame that every viewer has.
func (d *draft) announce(q *question) (err error) {
	d.record.Announcement, err = json.Marshal(struct {
		Type string `json:"type"`
		*View
	}{"question", q.playerView()})
	return errors.Join(err, d.save(q))
}

// announced reports whether viewers have a question as their frame.
func (d *draft) announced(q *question) bool {
	var frame View
	return json.Unmarshal(d.record.Announcement, &frame) == nil && frame.ID == q.ID
}
