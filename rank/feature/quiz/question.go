package quiz

import (
	"cmp"
	"fmt"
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

// Defaults returns the spec of a question for which nothing was chosen.
func Defaults() Spec { return Spec{Points: "1", Attempts: 1} }

// checked returns the spec with its points spelled as the board spells them.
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

// A Phase is how far a question has got. One that is not hosted is always Open.
type Phase string

// The states, in the order in which a hosted question passes through them.
const (
	Hidden  Phase = "hidden"
	Open    Phase = "open"
	Closing Phase = "closing" // takes no answers, and is awarding points
	Closed  Phase = "closed"
)

// Progress is a question's state, and when it got there.
type Progress struct {
	Phase    Phase     `json:"state"`
	OpenedAt time.Time `json:"opened_at,omitzero"`
	ClosesAt time.Time `json:"closes_at,omitzero"` // when the countdown ends
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

// Results are how the room answered, by each player's last choice.
type Results struct {
	Answered int   `json:"answered"`
	Counts   []int `json:"counts,omitempty"`
	Refused  int   `json:"refused,omitzero"` // answers whose score the board did not take at the close
}

// A round is one asking of a hosted question.
type round struct {
	ID         string `json:"id"`
	Generation string `json:"data"` // the round is forgotten once the board has other standings
	Progress
	Results *Results `json:"results,omitzero"` // once it is closed
}

// timeIsUp reports whether the round has a countdown that has ended.
func (r *round) timeIsUp(now time.Time) bool { return !r.ClosesAt.IsZero() && !now.Before(r.ClosesAt) }

// A question is what the catalog keeps. Those in a paper are shared, and never change.
type question struct {
	ID string `json:"id"`
	Spec
	Key   string `json:"key"` // names its tables, so that one written again after a delete starts clean
	Round round  `json:"round,omitzero"`
}

// running reports whether the question has the room's attention.
func (q *question) running() bool { return q.Round.Phase == Open || q.Round.Phase == Closing }

// A QuestionInfo is a question as a caller sees it.
type QuestionInfo struct {
	ID string `json:"id"`
	Spec
	Progress
	*Results
}

// forAdmin holds nothing back.
func (q *question) forAdmin() *QuestionInfo {
	info := &QuestionInfo{ID: q.ID, Spec: q.Spec, Progress: q.Round.Progress, Results: q.Round.Results}
	if !q.Hosted {
		info.Phase = Open
	} else if info.Phase == "" {
		info.Phase = Hidden
	}
	return info
}

// forPlayer has the answer only once the question is closed.
func (q *question) forPlayer() *QuestionInfo {
	info := q.forAdmin()
	if info.Phase != Closed {
		info.Answer = nil
	}
	return info
}
