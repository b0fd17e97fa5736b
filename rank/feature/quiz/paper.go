package quiz

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/catalog"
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
	prefix := catalog.OwnedBy(&rank.Board{Record: *record})
	return store.Table{Name: prefix + "questions"}, store.Table{Name: prefix + "question-order", Kind: store.Plain}
}

func (m *Master) paper(ctx context.Context, record *rank.BoardRecord) (*paper, error) {
	if p, ok := m.papers.Get(record.ID); ok && p.rev == record.Rev {
		return p, nil
	}
	p, err, _ := m.loading.Do(fmt.Sprint(record.ID, "/", record.Rev), func() (any, error) { return m.load(ctx, record) })
	return p.(*paper), err
}

func (m *Master) load(ctx context.Context, record *rank.BoardRecord) (*paper, error) {
	texts, order := tables(record)
	p, stale := &paper{rev: record.Rev}, false
	for query := (store.Query{Op: store.Range, Table: order, Limit: questionsAtOnce, With: texts.Name}); ; {
		answers, head, err := m.host.Catalog().ReadOrStale(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, row := range answers[0].Rows {
			q := new(question)
			if err := json.Unmarshal([]byte(row.Record), q); err != nil {
				return nil, err
			}
			if q.Round.Generation != record.Generation {
				q.Round = round{}
			}
			p.questions, query.Key, query.ID = append(p.questions, q), row.Key, row.ID
		}
		if stale = stale || head.Stale; len(answers[0].Rows) < query.Limit {
			break
		}
	}
	if !stale {
		m.papers.Add(record.ID, p)
	}
	return p, nil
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

// findShown is find for players.
func (m *Master) findShown(ctx context.Context, b *rank.Board, id string) (*question, error) {
	q, err := m.find(ctx, b, id)
	if err == nil && q.Hosted && q.Round.State == "" {
		return nil, noQuestion(id)
	}
	return q, err
}

// A draft is a board's next revision, in the making.
type draft struct {
	*paper
	record *rank.BoardRecord
	puts   []store.Cell // in the catalog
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
