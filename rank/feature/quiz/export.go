package quiz

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// Export writes the whole grid as a spreadsheet, with a row for each player in order of name.
// Each question has three columns: the text of the player's choice, their result, and their time.
func (f *Feature) Export(ctx context.Context, name string, format sheet.Format, to io.Writer) error {
	if err := format.Check(); err != nil {
		return err
	}
	players, err := f.playersByName(ctx, name)
	if err != nil {
		return err
	}
	var first *rank.Board
	set, err := rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*questionSet, error) {
		first = b
		set, err := f.questionsOf(ctx, &b.Record)
		return set, cmp.Or(err, f.checkCurrent(ctx, b))
	})
	if err != nil {
		return err
	}
	file, err := newResultsFile(to, format, set)
	if err != nil {
		return err
	}
	defer file.Close()
	for some := range slices.Chunk(players, set.playersPerGrid()) {
		rows, err := rank.WithBoard(ctx, f.host, name, func(b *rank.Board) ([]GridRow, error) {
			if b.Generation != first.Generation {
				return nil, rank.CodeClosed.New("the board was reset during the export")
			}
			return f.gridRows(ctx, b, set, some)
		})
		for _, row := range rows {
			err = cmp.Or(err, file.write(row))
		}
		if err != nil {
			return err
		}
	}
	return file.Flush()
}

// playersByName lists all of a board's players.
func (f *Feature) playersByName(ctx context.Context, name string) (players []rank.ListedPlayer, _ error) {
	seen := map[string]bool{}
	for after, more := "", true; more; {
		page, err := f.host.Engine().Players(ctx, name, after, rank.MaxLimit)
		if err != nil {
			return nil, err
		}
		for _, player := range page.Entries {
			if !seen[player.Player] {
				player.Name, player.Meta = cmp.Or(player.Name, player.Player), nil
				seen[player.Player], players = true, append(players, player)
			}
		}
		after, more = page.Next, page.Next != ""
	}
	collator := collate.New(language.Und, collate.Numeric)
	slices.SortFunc(players, func(a, b rank.ListedPlayer) int {
		return cmp.Or(collator.CompareString(a.Name, b.Name), strings.Compare(a.Player, b.Player))
	})
	return players, nil
}

// A resultsFile writes the rows of a grid.
type resultsFile struct {
	sheet.Writer
	set     *questionSet
	columns map[sheet.Field]int
}

func newResultsFile(to io.Writer, format sheet.Format, set *questionSet) (_ *resultsFile, err error) {
	file := &resultsFile{set: set, columns: map[sheet.Field]int{}}
	headings := []sheet.Field{"Name", "Points", "Right", "Wrong", "Not done"}
	numeric := map[sheet.Field]bool{"Points": true, "Right": true, "Wrong": true, "Not done": true}
	for i, q := range set.questions {
		label := sheet.Field(fmt.Sprint("Q", i+1, " "))
		headings = append(headings, label+sheet.Field("("+oneLine(q.Prompt)+")"), label+"result", label+"seconds")
		numeric[label+"seconds"] = true
	}
	headings = append(headings, "Hidden", "Player")
	for i, heading := range headings {
		file.columns[heading] = i
	}
	file.Writer, err = sheet.NewTableWriter(to, format, headings, func(heading sheet.Field) bool { return numeric[heading] })
	return file, err
}

func (file *resultsFile) write(row GridRow) error {
	var cells []string
	results, answers := map[string]int{}, row.Answers
	for _, q := range file.set.questions {
		chosen, result, seconds := "", "Not done", ""
		if len(answers) > 0 && answers[0].Question == q.ID {
			a := answers[0]
			result, seconds, answers = a.result(), strconv.FormatFloat(float64(a.Milliseconds)/1000, 'f', -1, 64), answers[1:]
			if a.Choice < len(q.Choices) { // an edit may have raced with the first answer
				chosen = q.Choices[a.Choice]
			}
		} else if q.Hosted && q.Round.Phase == "" {
			result = "Not asked"
		}
		results[result]++
		cells = append(cells, chosen, result, seconds)
	}
	hidden := ""
	if row.Hidden {
		hidden = "Yes"
	}
	totals := []string{row.Name, string(row.Points), strconv.Itoa(results["Right"]), strconv.Itoa(results["Wrong"]), strconv.Itoa(results["Not done"])}
	cells = slices.Concat(totals, cells, []string{hidden, row.Player})
	return file.Write(func(heading sheet.Field) string { return cells[file.columns[heading]] })
}

func (a *Answer) result() string {
	switch {
	case a.Correct == nil:
		return "Answered"
	case *a.Correct:
		return "Right"
	}
	return "Wrong"
}
