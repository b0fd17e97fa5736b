package sheet_test

import (
	"encoding/csv"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/sheet"
)

func write(t *testing.T, texts ...string) string {
	t.Helper()
	var file strings.Builder
	w := sheet.NewWriter(&file, sheet.Player, sheet.Score, sheet.Name)
	for _, text := range texts {
		require.NoError(t, w.Write(func(column sheet.Column) string {
			if column == sheet.Score {
				return "-1.234"
			}
			return text
		}))
	}
	require.NoError(t, w.Flush())
	return file.String()
}

func TestOnlyTextThatNeedsItIsGuarded(t *testing.T) {
	t.Parallel()
	require.Equal(t, "\ufeffplayer,score,name\r\n'tis 김,-1.234,'tis 김\r\n'=1+1,-1.234,'=1+1\r\n'a ',-1.234,'a '\r\nx;'@y,-1.234,x;'@y\r\n",
		write(t, "'tis 김", "=1+1", "a ", "x;@y"))
}

func TestHostileTextIsNoFormulaAndReadsBackExactly(t *testing.T) {
	t.Parallel()
	pieces := []string{"=", "+", "-", "@", "＝", "'", "'", `"`, ";", ",", " ", "\u00a0", "|", `\`, "a", "1", "é", "김", "\ufeff", "sep=;"}
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 10_000)
	for i := range texts {
		for range 1 + random.IntN(6) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	file := write(t, texts...)

	rows := mustRead(t, file, sheet.Options{})
	require.Len(t, rows, len(texts))
	for i, text := range texts {
		require.Equal(t, sheet.Row{Player: text, Score: "-1.234", Name: text}, rows[i])
	}

	formula := regexp.MustCompile(`^[\s\p{Z}]*[-=+@＝]`)
	for _, separator := range ",;" { // a spreadsheet splits by its own locale's
		cells := csv.NewReader(strings.NewReader(file))
		cells.Comma, cells.LazyQuotes, cells.FieldsPerRecord = separator, true, -1
		records, err := cells.ReadAll()
		require.NoError(t, err)
		for _, record := range records {
			for _, cell := range record {
				require.False(t, cell != "-1.234" && formula.MatchString(cell), "%q", cell)
			}
		}
	}
}

// FuzzReader checks that any file is refused as CSV, or gives numbers and text that can be written and read again.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		clean, "sep=;\rPlayer;Score;At\r'=a;−1.234,5;8.3.26 1:00 pm\r", "T\n\nplayer\tevent\tcount\tsegments\n\"a\"b\twin\t1 000\t[\"x\"]",
		"player,score,at\n' ',1e3,\"Mar 8, 2026\"\n'',.5,3/14/26", "player,score\n\xff,\"1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		rows, err := read(file, sheet.Options{}, "UTC")
		if err != nil {
			require.True(t, fault.Is(err, fault.InvalidCSV), err)
		}
		for _, row := range rows {
			require.True(t, row.Score == "" || jsontext.Value(row.Score).IsValid(), row.Score)
			if !strings.Contains(row.Player, "\n") {
				require.Equal(t, row.Player, mustRead(t, write(t, row.Player), sheet.Options{})[0].Player)
			}
		}
	})
}
