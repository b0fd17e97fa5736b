package quiz

import (
	"cmp"
	"context"
	"io"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// mostDecimals is the most that a board can have.
const mostDecimals = 6

// ImportOptions say how to read a file of questions, and what to do with them.
type ImportOptions struct {
	Encoding, Sheet string // as in sheet.Options

	// Answers is how the file gives a right answer. If it is empty, the file must make that clear.
	Answers Notation

	// Hosted is for the questions for which the file does not say.
	Hosted bool

	// Preview adds nothing, and returns the questions. It accepts points with more decimals than the board has.
	Preview bool
}

// Import adds the questions of a CSV file or a workbook to the end of a board's. It adds none if any is refused.
func (f *Feature) Import(ctx context.Context, name string, file *io.SectionReader, options ImportOptions) (*Addition, error) {
	questions, lines, err := readQuestions(ctx, file, options)
	if err != nil {
		return nil, err
	}
	atLine := func(i int, err error) error { return sheet.AtLine(lines[i].Number, err) }
	if !options.Preview {
		return f.addAll(ctx, name, questions, atLine)
	}
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Addition, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err = cmp.Or(err, f.checkCurrent(ctx, b)); err != nil {
			return nil, err
		}
		fresh, err := set.missing(questions, &rank.Settings{Decimals: mostDecimals}, atLine)
		addition := &Addition{Added: len(fresh), Duplicates: len(questions) - len(fresh), Questions: make([]*QuestionInfo, len(fresh))}
		for i, q := range fresh {
			addition.Questions[i] = q.forAdmin()
		}
		return addition, err
	})
}

// readQuestions returns a file's questions, which have not been checked, and the line of each.
func readQuestions(ctx context.Context, file *io.SectionReader, options ImportOptions) ([]*question, []sheet.Line, error) {
	if options.Answers != "" {
		if err := rank.CheckChoice("answers", options.Answers, notations...); err != nil {
			return nil, nil, err
		}
	}
	isHeader := func(cells []string) bool { return columnsOf(cells).complete() }
	const maxLines = 10 * maxQuestions // a template may number many lines that it leaves empty
	header, lines, err := sheet.ReadCells(ctx, file, sheet.Options{Encoding: options.Encoding, Sheet: options.Sheet}, isHeader, maxLines+1)
	if err != nil {
		return nil, nil, err
	}
	if header.Cells == nil {
		return nil, nil, sheet.CodeInvalidCSV.New("the file needs a row of headings, such as Question, A, B, C, D and Answer; add one, or name another sheet with sheet=")
	}
	c, tooLong := columnsOf(header.Cells), len(lines) > maxLines
	switch lines = c.withQuestions(lines); {
	case len(lines) == 0:
		return nil, nil, sheet.CodeInvalidCSV.New("the file has no questions below its headings")
	case tooLong || len(lines) > maxQuestions:
		return nil, nil, sheet.CodeInvalidCSV.New("the file is too long, as a board holds %d questions", maxQuestions)
	}
	questions, answers := make([]*question, len(lines)), make([]string, len(lines))
	for i, line := range lines {
		if questions[i], answers[i], err = c.read(line, options.Hosted); err != nil {
			return nil, nil, sheet.AtLine(line.Number, err)
		}
	}
	if len(c[wrongColumn]) > 0 { // the answer is then a choice of its own
		options.Answers = ByText
	}
	return questions, lines, setAnswers(questions, answers, lines, options.Answers)
}
