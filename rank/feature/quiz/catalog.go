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

// questionsPerPage keeps each read short, even if the questions are long.
const questionsPerPage = 100

// A questionSet is a board's questions, in order, as read for one revision. The read may
// see a later revision. That is safe, because the board's shards then refuse any call under the earlier one.
type questionSet struct {
	rev       uint64
	questions []*question
}

// tables returns where the catalog keeps a board's questions, and the order in which they were written.
func tables(record *rank.BoardRecord) (texts, order store.Table) {
	return rank.CatalogTable(record, store.Table{Name: "questions"}),
		rank.CatalogTable(record, store.Table{Name: "question-order", Kind: store.Plain})
}

func (f *Feature) questionsOf(ctx context.Context, record *rank.BoardRecord) (*questionSet, error) {
	if set, ok := f.cache.Get(record.ID); ok && set.rev == record.Rev {
		return set, nil
	}
	ctx = context.WithoutCancel(ctx) // other callers may be waiting for this load
	set, err, _ := f.loading.Do(fmt.Sprint(record.ID, "/", record.Rev), func() (any, error) { return f.load(ctx, record) })
	return set.(*questionSet), err
}

func (f *Feature) load(ctx context.Context, record *rank.BoardRecord) (*questionSet, error) {
	texts, order := tables(record)
	set := &questionSet{rev: record.Rev}
	for rows, err := range f.host.Catalog().Pages(ctx, store.Query{Op: store.Range, Table: order, Limit: questionsPerPage, With: texts.Name}) {
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			q := &question{writtenAt: uint64(store.KeyInt(row.Key))}
			if err := json.Unmarshal([]byte(row.Record), q); err != nil {
				return nil, err
			}
			if q.Round.Generation != record.Generation {
				q.Round = round{}
			}
			set.questions = append(set.questions, q)
		}
	}
	sequence, err := f.host.Catalog().Read(ctx, store.Query{Op: store.Get, Table: sequenceTable(record), ID: sequenceID})
	if err != nil {
		return nil, err
	}
	set.sortBy(sequence[0].Value)
	f.cache.Add(record.ID, set)
	return set, nil
}

// checkCurrent fails if the board, and so the questions that were read for it, are out of date. Only a shard can tell.
func (f *Feature) checkCurrent(ctx context.Context, b *rank.Board) error {
	_, err := f.host.Shard(b, 0).Position(ctx)
	return err
}

func (set *questionSet) first(wanted func(*question) bool) *question {
	if i := slices.IndexFunc(set.questions, wanted); i >= 0 {
		return set.questions[i]
	}
	return nil
}

func (set *questionSet) find(id string) (*question, error) {
	if q := set.first(func(q *question) bool { return q.ID == id }); q != nil {
		return q, nil
	}
	return nil, noQuestion(id)
}

// noQuestion is also the error for a hidden question, so that players cannot tell that it exists.
func noQuestion(id string) error {
	return CodeNoQuestion.New("there is no question %.70q, or its host has not opened it", id)
}

func (f *Feature) find(ctx context.Context, b *rank.Board, id string) (*question, error) {
	set, err := f.questionsOf(ctx, &b.Record)
	if err != nil {
		return nil, err
	}
	return set.find(id)
}

// withVisible calls do, inside rank.WithBoard, with a question that players may see.
func withVisible[T any](ctx context.Context, f *Feature, name, id string, do func(*rank.Board, *question) (*T, error)) (*T, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*T, error) {
		q, err := f.find(ctx, b, id)
		if err != nil {
			return nil, err
		}
		if q.Hosted && q.Round.Phase == "" {
			return nil, noQuestion(id)
		}
		return do(b, q)
	})
}

// A revision collects the changes that amend commits as a board's next revision.
type revision struct {
	*questionSet
	record  *rank.BoardRecord
	puts    []store.Cell // in the catalog
	closeAt time.Time    // when closeTask must run, if it must

	regradeAt time.Time // the same for regradeTask
}

var errUnchanged = errors.New("nothing to change")

// amend commits the changes that edit makes, if any, provided that the board has not
// changed since its questions were read. It may call edit several times.
func (f *Feature) amend(ctx context.Context, name string, edit func(*revision) error) error {
	_, err := f.host.Amend(ctx, name, func(record *rank.BoardRecord) (func(*rank.Tx) error, error) {
		set, err := f.questionsOf(ctx, record)
		if err != nil {
			return nil, err
		}
		change := &revision{questionSet: set, record: record}
		if err = edit(change); err == nil && len(change.puts) == 0 {
			err = errUnchanged
		}
		return change.commit, err
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

func (change *revision) put(table store.Table, id, value string) {
	change.puts = append(change.puts, store.Cell{Table: table, ID: id, Value: value})
}

func (change *revision) commit(tx *rank.Tx) error {
	for _, cell := range change.puts {
		tx.Put(cell.Table, cell.ID, cell.Value)
	}
	if !change.closeAt.IsZero() {
		tx.Schedule(closeTask, change.record.Name, change.closeAt)
	}
	if !change.regradeAt.IsZero() {
		tx.Schedule(regradeTask, change.record.Name, change.regradeAt)
	}
	return nil
}

func (change *revision) save(q *question) error {
	texts, _ := tables(change.record)
	text, err := json.Marshal(q)
	change.put(texts, q.ID, string(text))
	return err
}

// announce saves a question, and makes it the board's announcement, which every viewer is sent.
func (change *revision) announce(q *question) (err error) {
	change.record.Announcement, err = json.Marshal(struct {
		Type string `json:"type"`
		*QuestionInfo
		Finished bool `json:"finished,omitzero"`
	}{"question", q.forPlayer(), q.Round.Finished})
	return errors.Join(err, change.save(q))
}

// update saves a question, and announces it again if it is the board's announcement.
func (change *revision) update(q *question) error {
	if change.announced(q) {
		return change.announce(q)
	}
	return change.save(q)
}

// announced reports whether a question is the board's announcement.
func (change *revision) announced(q *question) bool {
	var frame QuestionInfo
	return json.Unmarshal(change.record.Announcement, &frame) == nil && frame.ID == q.ID
}
