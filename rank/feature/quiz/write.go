package quiz

import (
	"context"
	"crypto/rand"
	"reflect"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Put writes a question, or replaces one and leaves it in its place. Once a
// question has been opened or answered, only its wording and countdown may change.
func (f *Feature) Put(ctx context.Context, name, id string, spec Spec) (info *QuestionInfo, created bool, err error) {
	if err = rank.CheckName("the question's id", id); err != nil {
		return nil, false, err
	}
	err = f.amend(ctx, name, func(change *revision) error {
		checked, err := spec.checked(&change.record.Settings)
		if err != nil {
			return err
		}
		next := &question{ID: id, Spec: checked, Key: rand.Text()}
		old, _ := change.find(id)
		if created = old == nil; created {
			err = change.add(next)
		} else {
			err = f.replace(ctx, change, old, next)
		}
		info = next.forAdmin()
		return err
	})
	return info, created, err
}

func (change *revision) add(q *question) error {
	if len(change.questions) >= maxQuestions {
		return rank.CodeInvalid.New("a board holds %d questions; delete one first", maxQuestions)
	}
	_, order := tables(change.record)
	change.put(order, q.ID, store.IntKey(int64(change.record.Rev)))
	return change.save(q)
}

func (f *Feature) replace(ctx context.Context, change *revision, old, next *question) error {
	// A spec has one answer, so an edit keeps the others that a regrade added, unless they may no longer apply.
	if old.Round.Phase != "" || *next.Answer == *old.Answer && slices.Equal(next.Choices, old.Choices) {
		next.Answers = old.Answers
	}
	if next.Key, next.Round, next.writtenAt = old.Key, old.Round, old.writtenAt; reflect.DeepEqual(old, next) {
		return nil
	}
	if !next.scoresLike(&old.Spec) {
		if err := f.refuseIfAsked(ctx, change.record.Name, old); err != nil {
			return err
		}
	}
	return change.update(next)
}

// refuseIfAsked refuses if a question has been opened or answered. It can miss a first answer that is
// being committed. That answer keeps its result, and the player can still win the points only once.
func (f *Feature) refuseIfAsked(ctx context.Context, name string, q *question) error {
	answered, err := rank.WithBoard(ctx, f.host, name, func(b *rank.Board) ([]int, error) {
		return f.count(ctx, b, []store.Query{q.answered()})
	})
	if err != nil || answered[0] == 0 && q.Round.Phase == "" {
		return err
	}
	return CodeAnswered.New("question %q has been opened or answered, so only its wording and seconds can change; "+
		"delete it and write it again, or reset the board with DELETE …/scores", q.ID)
}

// Delete removes a question and its answers. Points that it has awarded stay. An open
// hosted question awards none.
func (f *Feature) Delete(ctx context.Context, name, id string) error {
	var q *question
	err := f.amend(ctx, name, func(change *revision) (err error) {
		if q, err = change.find(id); err != nil {
			return err
		}
		if q.Round.Phase == Closing {
			return CodeQuestionOpen.New("question %q is awarding its points; delete it once it has closed", id)
		}
		if q.regrading() {
			return CodeQuestionOpen.New("question %q is being regraded; delete it once its points have moved", id)
		}
		if change.announced(q) {
			change.record.Announcement = nil
		}
		texts, order := tables(change.record)
		change.put(texts, id, "")
		change.put(order, id, "")
		return nil
	})
	if err != nil {
		return err
	}
	// If this fails, the tables are never read again. An erase or a reset still removes their cells.
	return f.host.WithBoard(ctx, name, func(b *rank.Board) error {
		return rank.EachShard(b, func(shard int) error {
			return f.host.Shard(b, shard).Update(ctx, func(tx *rank.Tx) error {
				tx.Drop(q.recordTable().Name)
				tx.Drop(q.choiceTable().Name)
				return nil
			})
		})
	})
}
