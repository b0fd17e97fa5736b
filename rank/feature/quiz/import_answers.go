package quiz

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// A Notation is how a file gives the right answer to a question.
type Notation string

// The notations.
const (
	ByText   Notation = "text"   // the choice itself
	ByLetter Notation = "letter" // A for the first choice
	ByNumber Notation = "number" // 1 for the first choice
)

var (
	notations = []Notation{ByText, ByLetter, ByNumber}

	// label is a letter or a number, as in "B", "b)" or "Option 2".
	label          = regexp.MustCompile(`^(?:(?:answer|option|choice) ?)?\(?([a-z]|\d\d?)[.)]?$`)
	labelSeparator = regexp.MustCompile(` ?(?:[,;/&]| and | or ) ?`)
)

// find returns the indexes of the choices that an answer names, or nil if the answer is not in this notation.
func (n Notation) find(answer string, choices []string) (found []int) {
	if n == ByText {
		i := slices.Index(choices, answer)
		if i < 0 {
			i = slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, answer) })
		}
		if i < 0 {
			return nil
		}
		return []int{i}
	}
	for _, part := range labelSeparator.Split(strings.ToLower(answer), maxChoices) {
		match := label.FindStringSubmatch(part)
		if match == nil {
			return nil
		}
		place, err := strconv.Atoi(match[1])
		if err != nil {
			place = int(match[1][0]-'a') + 1
		}
		if (err == nil) != (n == ByNumber) || place < 1 || place > len(choices) || choices[place-1] == "" {
			return nil
		}
		found = append(found, place-1)
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

// setAnswers gives each question its right answers, and drops its empty choices. An answer such as "2" may be a
// choice or a choice's number. The notations that fit the whole column decide, or failing that, each answer's own.
func setAnswers(questions []*question, answers []string, lines []sheet.Line, given Notation) error {
	possible := []Notation{given}
	if given == "" {
		possible = slices.Clone(notations)
		for i, q := range questions {
			possible = slices.DeleteFunc(possible, func(n Notation) bool { return n.find(answers[i], q.Choices) == nil })
		}
	}
	if len(possible) == 0 {
		possible = notations
	}
	for i, q := range questions {
		var right []int
		for _, n := range possible {
			found := n.find(answers[i], q.Choices)
			if found != nil && right != nil && !slices.Equal(found, right) {
				return sheet.AtLine(lines[i].Number, rank.CodeInvalid.New("the right answer %.64q could be the choice %.64q, or the choice %.64q by its %s; "+
					"say which with answers=%s or answers=%[4]s", answers[i], q.Choices[right[0]], q.Choices[found[0]], n, ByText)).
					Offering(sheet.Choice{Parameter: "answers", Value: string(ByText), Meaning: "The choice itself"},
						sheet.Choice{Parameter: "answers", Value: string(n), Meaning: "The choice's " + string(n)})
			}
			if found != nil {
				right = found
			}
		}
		if right == nil {
			return sheet.AtLine(lines[i].Number, rank.CodeInvalid.New("the right answer %.64q is not one of the choices, or its letter, or its number from 1", answers[i]))
		}
		q.keepFilled(right)
	}
	return nil
}

// keepFilled drops the empty choices, and makes right those that had the given indexes.
func (q *question) keepFilled(right []int) {
	var choices []string
	var answers []int
	for i, choice := range q.Choices {
		if slices.Contains(right, i) {
			answers = append(answers, len(choices))
		}
		if choice != "" {
			choices = append(choices, choice)
		}
	}
	if q.Choices, q.Answer = choices, &answers[0]; len(answers) > 1 {
		q.Answers = answers
	}
}
