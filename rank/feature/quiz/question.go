package quiz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	maxQuestions = 1000
	maxPrompt    = 1000
	maxChoices   = 26
	maxChoice    = 200
	maxAttempts  = 100
	maxSeconds   = 3600
)

// A Spec is a question as an admin writes it.
type Spec struct {
	Prompt   string      `json:"prompt"`
	Choices  []string    `json:"choices"`
	Answer   *int        `json:"answer,omitzero"`
	Points   rank.Number `json:"points"`
	Attempts int         `json:"attempts"`
	Hosted   bool        `json:"hosted"`
	Seconds  int         `json:"seconds,omitzero"` // of a hosted question's countdown, if it has one
}

// Defaults returns a spec with the default points and attempts.
func Defaults() Spec { return Spec{Points: "1", Attempts: 1} }

// checked validates the spec, and returns it with its points formatted to the board's decimals.
func (s Spec) checked(settings *rank.Settings) (Spec, error) {
	units, badPoints := settings.Decimals.Parse("points", s.Points, settings.Round)
	err := cmp.Or(
		checkRequiredText("prompt", strings.ReplaceAll(s.Prompt, "\n", " "), maxPrompt),
		rank.CheckRange("the number of choices", len(s.Choices), 2, maxChoices),
		s.checkIndex("answer", s.Answer),
		badPoints,
		rank.CheckRange("attempts", s.Attempts, 1, maxAttempts),
		checkSeconds(s.Seconds),
	)
	for i, choice := range s.Choices {
		err = cmp.Or(err, checkRequiredText(fmt.Sprintf("choices.%d", i), choice, maxChoice))
	}
	switch {
	case err != nil:
		return s, err
	case units < 0:
		return s, rank.CodeInvalid.New("points must be 0 or more")
	case s.Seconds != 0 && !s.Hosted:
		return s, rank.CodeInvalid.New(`seconds is the countdown of a hosted question; add "hosted":true`)
	}
	s.Points = settings.Decimals.Format(units)
	return s, nil
}

func checkRequiredText(field, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return rank.CodeInvalid.New("%s is required, and must not be blank", field)
	}
	return rank.CheckText(field, text, limit)
}

func checkSeconds(seconds int) error { return rank.CheckRange("seconds", seconds, 0, maxSeconds) }

func (s *Spec) checkIndex(field string, index *int) error {
	if index == nil {
		return rank.CodeInvalid.New("%s is required: the index of one of the choices, from 0", field)
	}
	return rank.CheckRange(field, *index, 0, len(s.Choices)-1)
}

// scoresLike reports whether two specs would take and score the same answers.
func (s *Spec) scoresLike(other *Spec) bool {
	return len(s.Choices) == len(other.Choices) && *s.Answer == *other.Answer &&
		s.Points == other.Points && s.Attempts == other.Attempts && s.Hosted == other.Hosted
}

// A Phase is the stage that a question is in. A self-paced question is always Open.
type Phase string

// The phases, in the order in which a hosted question passes through them.
const (
	Hidden  Phase = "hidden"
	Open    Phase = "open"
	Closing Phase = "closing" // takes no answers, and is awarding points
	Closed  Phase = "closed"
)

// Progress is a question's phase, with the times at which it opened and closed.
type Progress struct {
	Phase    Phase     `json:"state"`
	OpenedAt time.Time `json:"opened_at,omitzero"`
	ClosesAt time.Time `json:"closes_at,omitzero"` // when the countdown ends
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

// Results count the players who answered, by each one's last choice.
type Results struct {
	Answered int   `json:"answered"`
	Counts   []int `json:"counts,omitempty"`
	Refused  int   `json:"refused,omitzero"` // answers whose score the board did not take at the close, or did not change in a regrade
}

// A round is one run of a hosted question, from open to close.
type round struct {
	ID         string `json:"id"`
	Generation string `json:"data"` // the board's; a reset or a replace changes it, which discards the round
	Progress
	Results *Results `json:"results,omitzero"` // once it is closed
	Regrade regrade  `json:"regrade,omitzero"` // while one is moving the points

	// Finished says that the host ended the quiz after this question. It matters only while this is the announcement.
	Finished bool `json:"finished,omitzero"`
}

// timeIsUp reports whether the round has a countdown that has ended.
func (r *round) timeIsUp(now time.Time) bool { return !r.ClosesAt.IsZero() && !now.Before(r.ClosesAt) }

// A question is a question as the catalog stores it. Those in a questionSet are shared, and must not be changed.
type question struct {
	ID string `json:"id"`
	Spec
	Key   string `json:"key"` // names its tables, so that a question that is deleted and written again has no answers
	Round round  `json:"round,omitzero"`

	// Answers has the right choices in order, if a regrade or an import has given it several. Answer is then the first.
	Answers []int `json:"answers,omitempty"`

	writtenAt uint64 // the board's revision when the question was added
}

func (q *question) rightAnswers() []int {
	if len(q.Answers) > 0 {
		return q.Answers
	}
	return []int{*q.Answer}
}

func (q *question) isRight(choice int) bool { return slices.Contains(q.rightAnswers(), choice) }

// running reports whether a hosted question is open or closing.
func (q *question) running() bool { return q.Round.Phase == Open || q.Round.Phase == Closing }

// A QuestionInfo is a question as a caller sees it.
type QuestionInfo struct {
	ID string `json:"id"`
	Spec
	Answers []int `json:"answers,omitempty"` // if several choices are right
	Progress
	*Results
}

// forAdmin returns the question with its right answer.
func (q *question) forAdmin() *QuestionInfo {
	info := &QuestionInfo{ID: q.ID, Spec: q.Spec, Answers: q.Answers, Progress: q.Round.Progress, Results: q.Round.Results}
	if !q.Hosted {
		info.Phase = Open
	} else if info.Phase == "" {
		info.Phase = Hidden
	}
	return info
}

// forPlayer returns the question without its right answer, unless it is closed.
func (q *question) forPlayer() *QuestionInfo {
	info := q.forAdmin()
	if info.Phase != Closed {
		info.Answer, info.Answers = nil, nil
	}
	return info
}
