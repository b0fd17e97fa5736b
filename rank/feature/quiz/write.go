package quiz

import (
	"context"
	"crypto/rand"
	"reflect"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Put writes a question, or replaces one and leaves it in its place. Once a
// question has been opened or answered, only its wording and countdown may change.
func (m *Master) Put(ctx context.Context, name, id string, spec Spec) (view *View, created bool, err error) {
	if err = rank.CheckName("the question's id", id); err != nil {
		return nil, false, err
	}
	err = m.amend(ctx, name, func(d *draft) error {
		checked, err := spec.checked(&d.record.Settings)
		if err != nil {
			return err
		}
		next := &question{ID: id, Spec: checked, Key: rand.Text()}
		old, _ := d.find(id)
		if created = old == nil; created {
			err = d.add(next)
		} else {
			err = m.replace(ctx, d, old, next)
		}
		view = next.hostView()
		return err
	})
	return view, created, err
}

func (d *draft) add(q *question) error {
	if len(d.questions) >= maxQuestions {
		return rank.CodeInvalid.New("a board holds %d questions; delete one first", maxQuestions)
	}
	_, order := tables(d.record)
	d.put(order, q.ID, store.IntKey(int64(d.record.Rev)))
	return d.save(q)
}

func (m *Master) replace(ctx context.Context, d *draft, old, next *question) error {
	if next.Key, next.Round = old.Key, old.Round; reflect.DeepEqual(old, next) {
		return nil
	}
	if !next.judgesLike(&old.Spec) {
		if err := m.refuseIfAsked(ctx, d.record.Name, old); err != nil {
			return err
		}
	}
	if d.announced(old) {
		return d.announce(next)
	}
	return d.save(next)
}

// refuseIfAsked can miss a first answer that is on its way. That one keeps the
// verdict it was given, and its sheet still allows only one reward.
func (m *Master) refuseIfAsked(ctx context.Context, name string, q *question) error {
	answered, err := rank.WithBoard(ctx, m.host, name, func(b *rank.Board) ([]int, error) {
		return m.count(ctx, b, []store.Query{q.answered()})
	})
	if err != nil || answered[0] == 0 && q.Round.State == "" {
		return err
	}
	return CodeAnswered.New("question %q has been opened or answered, so only its wording and seconds can change; "+
		"delete it and write it again, or reset the board with DELETE …/scores", q.ID)
}

// Delete removes a question and its answers. Points that it gave stay; an open
// hosted question is called off, and gives none.
func (m *Master) Delete(ctx context.Context, name, id string) error {
	var q *question
	err := m.amend(ctx, name, func(d *draft) (err error) {
		if q, err = d.find(id); err != nil {
			return err
		}
		if q.Round.State == Closing {
			return CodeQuestionOpen.New("question %q is awarding its points; delete it once it has closed", id)
		}
		if d.announced(q) {
			d.record.Announcement = nil
		}
		texts, order := tables(d.record)
		d.put(texts, id, "")
		d.put(order, id, "")
		return nil
	})
	if err != nil {
		return err
	}
	// Tables that a failure leaves are never read, and go with their players or the standings.
	return m.host.WithBoard(ctx, name, func(b *rank.Board) error {
		return rank.EachShard(b, func(shard int) error {
			return m.host.Shard(b, shard).Update(ctx, func(tx *rank.Tx) error {
				tx.Drop(q.sheets().Name)
				tx.Drop(q.chosen().Name)
				return nil
			})
		})
	})
}
