package quiz

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// questionsPerCommit keeps each commit of a long list short.
const questionsPerCommit = 100

// An Addition reports on an import or a copy.
type Addition struct {
	Added int `json:"added"`

	// Duplicates counts the questions that were left out, because one with the same prompt, choices and answer was there.
	Duplicates int `json:"duplicates"`

	// Questions has those that would be added. Only a preview sets it.
	Questions []*QuestionInfo `json:"questions,omitzero"`
}

// Copy adds another board's questions to the end of a board's, without their answers. With no ids, it copies them all.
func (f *Feature) Copy(ctx context.Context, name, from string, ids []string) (*Addition, error) {
	if err := rank.CheckName("from", from); err != nil {
		return nil, err
	}
	questions, err := rank.WithBoard(ctx, f.host, from, func(b *rank.Board) ([]*question, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err = cmp.Or(err, f.checkCurrent(ctx, b)); err != nil {
			return nil, err
		}
		if ids == nil {
			return set.questions, nil
		}
		return set.findAll(ids)
	})
	if err != nil {
		return nil, err
	}
	return f.addAll(ctx, name, questions, func(i int, err error) error {
		cause := rank.ErrorOf(err)
		return cause.Code.New("question %q cannot be copied: %s", questions[i].ID, cause.Message)
	})
}

// addAll adds copies of some questions, under new ids. It checks them all before it adds any, and explain
// words the refusal of one. A long list takes several commits. Duplicates are left out, so a retry finishes the work.
func (f *Feature) addAll(ctx context.Context, name string, questions []*question, explain func(int, error) error) (*Addition, error) {
	ctx = context.WithoutCancel(ctx)
	added := 0
	for more := true; more; {
		var fresh []*question
		err := f.amend(ctx, name, func(change *revision) (err error) {
			if fresh, err = change.missing(questions, &change.record.Settings, explain); err != nil {
				return err
			}
			for _, q := range fresh[:min(len(fresh), questionsPerCommit)] {
				err = cmp.Or(err, change.add(q))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		added, more = added+min(len(fresh), questionsPerCommit), len(fresh) > questionsPerCommit
	}
	return &Addition{Added: added, Duplicates: max(0, len(questions)-added)}, nil
}

// missing returns checked copies of the questions that the set lacks. Their ids sort in the same order,
// which is the order of the questions that one revision adds.
func (set *questionSet) missing(questions []*question, settings *rank.Settings, explain func(int, error) error) (fresh []*question, _ error) {
	known := map[string]bool{}
	for _, q := range set.questions {
		known[q.content()] = true
	}
	prefix := "q-" + strings.ToLower(rand.Text()[:8])
	for i, q := range questions {
		spec, err := q.checked(settings)
		if err != nil {
			return nil, explain(i, err)
		}
		if !known[q.content()] {
			known[q.content()] = true
			fresh = append(fresh, &question{ID: fmt.Sprintf("%s-%04d", prefix, i+1), Spec: spec, Key: rand.Text(), Answers: slices.Clone(q.Answers)})
		}
	}
	if room := maxQuestions - len(set.questions); len(fresh) > room {
		return nil, rank.CodeInvalid.New("a board holds %d questions, so this one has room for %d more, not %d", maxQuestions, room, len(fresh))
	}
	return fresh, nil
}

// content is the same for two questions if one is a duplicate of the other.
func (q *question) content() string {
	return fmt.Sprintf("%q%q%d", q.Prompt, q.Choices, q.rightAnswers())
}
