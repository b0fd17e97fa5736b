package quiz_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func (r room) importFile(file string, options quiz.ImportOptions) (*quiz.Addition, error) {
	return r.Import(r.t.Context(), r.board, io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), options)
}

// written gives a line for each question, with a star before each right choice.
func (r room) written() (lines []string) {
	questions, err := r.List(r.t.Context(), r.board)
	require.NoError(r.t, err)
	for _, q := range questions {
		choices := append([]string(nil), q.Choices...)
		for _, right := range append([]int{*q.Answer}, q.Answers[min(1, len(q.Answers)):]...) {
			choices[right] = "*" + choices[right]
		}
		lines = append(lines, fmt.Sprintf("%s %s %sp %ds", q.Prompt, strings.Join(choices, "|"), q.Points, q.Seconds))
	}
	return lines
}

func workbook(t *testing.T, rows ...[]any) string {
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestQuestionsAreReadAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file    string
		options quiz.ImportOptions
		want    []string
	}{
		"letters, with a gap and a byte-order mark": {
			file: "\ufeffQuestion,A,B,C,D,Answer,Points,Seconds\r\nPeru?,Quito,,Lima,,c),10,20\r\n,,,,,,,\r\nSky?,Blue,Red,,,A,,\r\n",
			want: []string{"Peru? Quito|*Lima 10p 20s", "Sky? *Blue|Red 1p 0s"},
		},
		"semicolons, a decimal comma and an old encoding": {
			file: "Frage;Antwort 1;Antwort 2;L\xf6sung;Punkte;Zeit\nFl\xe4che, grob?;1,5;2,5;2,5;0,5;1:30\n", options: quiz.ImportOptions{Encoding: "windows-1252"},
			want: []string{"Fläche, grob? 1,5|*2,5 0.5p 90s"},
		},
		"tabs, and a line break in the question": {
			file: "Q\tQuestion\tOption A\tOption B\tCorrect\tTime limit\tNotes\n1\t\"Read this.\nIs it\tso?\"\tyes\tno\tNO\t2 min\tx\n",
			want: []string{"Read this.\nIs it so? yes|*no 1p 120s"},
		},
		"another row shows that the numbers are the choices themselves": {
			file: "question,choice 1,choice 2,answer\n1+1?,2,1,2\n3+4?,7,8,7\n", want: []string{"1+1? *2|1 1p 0s", "3+4? *7|8 1p 0s"},
		},
		"another row shows that the numbers count the choices": {
			file: "question,choice 1,choice 2,answer\n0+1?,2,1,2\n3+4?,7,8,1\n", want: []string{"0+1? 2|*1 1p 0s", "3+4? *7|8 1p 0s"},
		},
		"the caller says what the numbers are": {
			file: "question,a,b,answer\n0+1?,2,1,2\n", options: quiz.ImportOptions{Answers: quiz.ByNumber}, want: []string{"0+1? 2|*1 1p 0s"},
		},
		"choices in one cell, true or false, and mixed answers": {
			file: "Prompt,Choices,Right answer\nBig?,\"1,000 | 10\",A\nWet?,,TRUE\nHot?,ice; fire,fire\n",
			want: []string{"Big? *1,000|10 1p 0s", "Wet? *True|False 1p 0s", "Hot? ice|*fire 1p 0s"},
		},
		"a workbook with a title, remarks, several right answers and unused lines": {
			file: workbook(t, []any{nil, "Quiz template"}, nil,
				[]any{nil, "Question - max 120 characters", "Answer 1 - max 75 characters", "Answer 2", "Answer 3\n(optional)", "Time limit (sec)", "Correct answer(s) - choose one"},
				[]any{1, "Even?", 10, 0.5, 20, 30, "1,3"}, []any{2, "Flat?", true, false, nil, 5, 2}, []any{3, nil, nil, nil, nil, 20}),
			want: []string{"Even? *10|0.5|*20 1p 30s", "Flat? TRUE|*FALSE 1p 5s"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRoom(t, memstore.New(), `{"decimals":1}`)
			c.options.Hosted = true
			r.ok(r.importFile(c.file, c.options))
			require.Equal(t, c.want, r.written())
		})
	}
}

func TestARightAnswerInItsOwnColumnIsNotAlwaysFirst(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{}`)
	lines := []string{"Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2 (Optional)"}
	for i := range 20 {
		lines = append(lines, fmt.Sprint(i, "?,2,1,3"))
	}
	file := strings.Join(lines, "\n")
	r.ok(r.importFile(file, quiz.ImportOptions{}))
	places := map[string]bool{}
	for _, line := range r.written() {
		places[strings.Fields(line)[1]] = true
	}
	require.Equal(t, map[string]bool{"*2|1|3": true, "1|*2|3": true, "1|3|*2": true}, places)
	again, err := r.importFile(file, quiz.ImportOptions{})
	require.NoError(t, err)
	require.Equal(t, &quiz.Addition{Duplicates: 20}, again)
}

func TestABadFileOfQuestionsAddsNone(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{}`)
	const start = "Question,A,B,Answer,Points,Seconds\nFine?,x,y,1\n"
	for file, cause := range map[string]string{
		"":                                             "needs a row of headings",
		"name,score\nann,1\n":                          "needs a row of headings",
		"Question,A,B,Answer\n":                        "no questions below",
		"%PDF-1.7":                                     "a PDF",
		"Question,A,B,Answer\nOdd?,2,1,1\n":            "line 2: the right answer \"1\" could be the choice \"1\", or the choice \"2\" by its number; say which with answers=text or answers=number",
		start + "Which?,x,y,C\n":                       "line 3: the right answer \"C\" is not one of the choices",
		start + "Which?,x,y\n":                         "line 3: the right answer is missing",
		start + ",x,y,A\n":                             "line 3: the question is missing",
		start + "Which?,x,,A\n":                        "line 3: the number of choices",
		start + "\"Which?,x,y,A\nNo?,x,y,A":            "line 3: the right answer is missing",
		start + "Which?,x,y,A,0.5\n":                   "line 3: points",
		start + "Which?,x,y,A,1.000\n":                 "line 3: write the points",
		start + "Which?,x,y,A,1,soon\n":                "line 3: write the time",
		start + "Caf\xe9?,x,y,A\n":                     "not UTF-8",
		start + strings.Repeat("Again?,x,y,A\n", 1000): "holds 1000 questions",
	} {
		_, err := r.importFile(file, quiz.ImportOptions{Hosted: true})
		require.ErrorContains(t, err, cause)
	}
	preview, err := r.importFile(start+"Which?,x,y,A,0.5\n", quiz.ImportOptions{Preview: true})
	require.NoError(t, err)
	require.EqualValues(t, "0.5", preview.Questions[1].Points)
	require.Empty(t, r.written())
}

func TestALongFileKeepsItsOrder(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{}`)
	file, want := "Question,A,B,Answer\n", []string{}
	for i := range 250 {
		file, want = file+fmt.Sprint(i, ",x,y,B\n"), append(want, fmt.Sprint(i, " x|*y 1p 0s"))
	}
	added, err := r.importFile(file, quiz.ImportOptions{})
	require.NoError(t, err)
	require.Equal(t, &quiz.Addition{Added: 250}, added)
	require.Equal(t, want, r.written())
}
