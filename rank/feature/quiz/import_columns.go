package quiz

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// A columnKind is what a column of a file of questions holds.
type columnKind int

const (
	promptColumn  columnKind = iota
	choiceColumn             // one choice
	choicesColumn            // all the choices, with a separator between them
	wrongColumn              // a wrong choice; the answer's column then holds the right one
	correctColumn            // the right answer
	answerColumn             // the right answer, unless there is a correctColumn: then one of the choices
	pointsColumn
	secondsColumn
	attemptsColumn
	hostedColumn
)

// headings match the letters and digits of a heading, in lower case. The first that fits decides.
var headings = []struct {
	kind    columnKind
	pattern *regexp.Regexp
}{
	{promptColumn, regexp.MustCompile(`^(questions?(text)?|prompt|frage|pregunta|domanda|vraag)$`)},
	{answerColumn, regexp.MustCompile(`^(answers?|ans|antwort|réponse|respuesta)$`)},
	{choicesColumn, regexp.MustCompile(`^(choices|options)$`)},
	{choiceColumn, regexp.MustCompile(`^((answer|option|choice|response|antwort|réponse|opción)+([a-z]|\d\d?)|[a-z]|\d\d?|option|choice)$`)},
	{wrongColumn, regexp.MustCompile(`^(wrong|incorrect|distractor)(answer|option|choice)?s?\d*$`)},
	{correctColumn, regexp.MustCompile(`^((correct|right)(answer|option|choice|letter|number)?s?|(answer)?key|solution|lösung|richtig(eantwort)?)$`)},
	{pointsColumn, regexp.MustCompile(`^(points?|pts|marks?|score|punkte|puntos)$`)},
	{secondsColumn, regexp.MustCompile(`^(seconds|secs?|time(r|limit)?(in)?(seconds|secs?)?|sekunden|zeit)$`)},
	{attemptsColumn, regexp.MustCompile(`^(attempts|tries)$`)},
	{hostedColumn, regexp.MustCompile(`^(hosted|live)$`)},
}

var (
	// remark is the end of a heading such as "Answer 3 (optional)" or "Question - max 120 characters".
	remark  = regexp.MustCompile(`(?s)(\(|\s[-–]\s|\n).*`)
	nonWord = regexp.MustCompile(`[^\pL\d#]+`)

	pointsCell  = regexp.MustCompile(`^(?i)(\d*)(?:[.,](\d+))?\s*(?:points?|pts?|marks?)?$`)
	thousands   = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}\b`)
	secondsCell = regexp.MustCompile(`^(?i)(?:(?:0?0:)?(\d{1,2}):)?(\d{1,6})\s*(?:s|secs?|seconds?|(m|mins?|minutes?))?$`)
)

// columns has the indexes of a file's columns of each kind.
type columns map[columnKind][]int

func columnsOf(header []string) columns {
	c := columns{}
	for i, cell := range header {
		word := nonWord.ReplaceAllString(strings.ToLower(remark.ReplaceAllString(cell, "")), "")
		for _, heading := range headings {
			// A lone letter before the question, such as Q or N, numbers the rows.
			if heading.pattern.MatchString(word) && (heading.kind != choiceColumn || len(word) > 1 || len(c[promptColumn]) > 0) {
				c[heading.kind] = append(c[heading.kind], i)
				break
			}
		}
	}
	switch {
	case len(c[correctColumn]) == 0 && len(c[answerColumn]) == 1:
		c[correctColumn] = c[answerColumn]
	case len(c[answerColumn]) == 1 && len(c[choiceColumn]) == 0:
		c[choicesColumn] = append(c[choicesColumn], c[answerColumn]...)
	default:
		c[choiceColumn] = slices.Sorted(slices.Values(slices.Concat(c[choiceColumn], c[answerColumn])))
	}
	return c
}

func (c columns) complete() bool { return len(c[promptColumn]) > 0 && len(c[correctColumn]) > 0 }

// cell returns a line's text in the first column of a kind, or "".
func (c columns) cell(line sheet.Line, kind columnKind) string {
	if len(c[kind]) == 0 {
		return ""
	}
	return line.Cell(c[kind][0])
}

// withQuestions leaves out the lines that have only a number or a default, as a template's unused lines do.
func (c columns) withQuestions(lines []sheet.Line) []sheet.Line {
	used := slices.Concat(c[promptColumn], c[choiceColumn], c[choicesColumn], c[wrongColumn], c[correctColumn])
	return slices.DeleteFunc(lines, func(line sheet.Line) bool {
		return !slices.ContainsFunc(used, func(column int) bool { return line.Cell(column) != "" })
	})
}

// read returns a line's question, and the text of its right answer. Its choices include the empty ones, which a letter counts.
func (c columns) read(line sheet.Line, hosted bool) (q *question, answer string, err error) {
	q, answer = &question{Spec: Defaults()}, oneLine(c.cell(line, correctColumn))
	var prompt []string
	for part := range strings.Lines(c.cell(line, promptColumn)) {
		prompt = append(prompt, oneLine(part))
	}
	q.Prompt, q.Choices = strings.Join(prompt, "\n"), c.choices(line, answer)
	switch {
	case q.Prompt == "":
		return nil, "", rank.CodeInvalid.New("the question is missing")
	case answer == "":
		return nil, "", rank.CodeInvalid.New("the right answer is missing")
	}
	return q, answer, c.readRules(line, &q.Spec, hosted)
}

func (c columns) choices(line sheet.Line, answer string) (choices []string) {
	for _, column := range slices.Concat(c[choiceColumn], c[wrongColumn]) {
		choices = append(choices, oneLine(line.Cell(column)))
	}
	list := c.cell(line, choicesColumn)
	if i := slices.IndexFunc(listSeparators, func(s string) bool { return strings.Contains(list, s) }); i >= 0 {
		for choice := range strings.SplitSeq(list, listSeparators[i]) {
			choices = append(choices, oneLine(choice))
		}
	}
	if strings.Join(choices, "") == "" && (strings.EqualFold(answer, "true") || strings.EqualFold(answer, "false")) {
		return []string{"True", "False"}
	}
	if len(c[wrongColumn]) > 0 { // the right one gets a place that gives nothing away, and is the same at each import
		choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == "" })
		hash := sha256.Sum256([]byte(c.cell(line, promptColumn) + answer))
		choices = slices.Insert(choices, int(hash[0])%(len(choices)+1), answer)
	}
	return choices
}

// listSeparators are what may stand between the choices in one cell. The first that the cell has is used.
var listSeparators = []string{"\n", "|", ";", ","}

func (c columns) readRules(line sheet.Line, spec *Spec, hosted bool) (err error) {
	switch text := strings.ToLower(c.cell(line, hostedColumn)); text {
	case "":
		spec.Hosted = hosted
	case "yes", "y", "true", "1", "x":
		spec.Hosted = true
	case "no", "n", "false", "0":
	default:
		return rank.CodeInvalid.New("write yes or no for whether the question is hosted, not %.64q", text)
	}
	if text := c.cell(line, pointsColumn); text != "" {
		match := pointsCell.FindStringSubmatch(text)
		if match == nil || match[1]+match[2] == "" || thousands.MatchString(text) {
			return rank.CodeInvalid.New("write the points as a plain number, such as 1000 or 0.5, not %.64q", text)
		}
		whole := strings.TrimLeft(match[1], "0")
		if whole == "" {
			whole = "0"
		}
		spec.Points = rank.Number(strings.TrimSuffix(whole+"."+match[2], "."))
	}
	if text := c.cell(line, secondsColumn); text != "" && spec.Hosted {
		match := secondsCell.FindStringSubmatch(text)
		if match == nil {
			return rank.CodeInvalid.New("write the time in whole seconds, such as 20, not %.64q", text)
		}
		minutes, _ := strconv.Atoi(match[1]) // 0 if there are none
		if spec.Seconds, _ = strconv.Atoi(match[2]); match[3] != "" && match[1] == "" {
			minutes, spec.Seconds = spec.Seconds, 0
		}
		spec.Seconds += 60 * minutes
	}
	if text := c.cell(line, attemptsColumn); text != "" {
		if spec.Attempts, err = strconv.Atoi(text); err != nil {
			return rank.CodeInvalid.New("write the attempts as a whole number, not %.64q", text)
		}
	}
	return nil
}

// oneLine replaces each run of spaces, tabs, line breaks and other control characters with one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
}
