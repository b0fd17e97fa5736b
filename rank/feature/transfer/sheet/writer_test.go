package sheet_test

import (
	"encoding/csv"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

func write(t *testing.T, texts ...string) string {
	t.Helper()
	return writeAs(t, sheet.CSV, texts...)
}

func writeAs(t *testing.T, format sheet.Format, texts ...string) string {
	t.Helper()
	var file strings.Builder
	w, err := sheet.NewWriter(&file, format, sheet.Player, sheet.Score, sheet.Name)
	require.NoError(t, err)
	defer w.Close()
	for _, text := range texts {
		require.NoError(t, w.Write(func(column sheet.Field) string {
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

	texts = append(texts[:500], "_x0041_", "<a>&amp;", "007", "\ue0000")
	for i, row := range mustRead(t, writeAs(t, sheet.XLSX, texts...), sheet.Options{}) {
		require.Equal(t, sheet.Row{Player: texts[i], Score: "-1.234", Name: texts[i]}, row)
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
