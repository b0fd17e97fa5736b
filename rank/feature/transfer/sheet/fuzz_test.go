package sheet_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// FuzzReader checks that any file is refused as CSV, or gives numbers and text that can be written and read again.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		clean, "sep=;\rPlayer;Score;At\r'=a;−1.234,5;8.3.26 1:00 pm\r", "T\n\nplayer\tevent\tcount\tsegments\n\"a\"b\twin\t1 000\t[\"x\"]",
		"player,score,at\n' ',1e3,\"Mar 8, 2026\"\n'',.5,3/14/26", "player,score\n\xff,\"1",
		"player,score,segments,at\na,1,'',3\u00a04\u00a02026",
		"Pos,Team,Pts\n,,(s)\nT1,a,($1.50)\nDNF,b,4½\n,Total,3", "Name,Time\na,1h 2m 3.5s\nb,-:--",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		rows, err := read(file, sheet.Options{}, "UTC")
		if err != nil {
			require.True(t, rank.HasCode(err, sheet.CodeInvalidCSV), err)
		}
		for _, row := range rows {
			require.True(t, row.Score == "" || jsontext.Value(row.Score).IsValid(), row.Score)
			if !strings.ContainsFunc(row.Player, unicode.IsControl) {
				require.Equal(t, row.Player, mustRead(t, write(t, row.Player), sheet.Options{})[0].Player)
			}
		}
	})
}
