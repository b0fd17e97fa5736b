package transfer_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// BenchmarkMillionRows imports a million named players, previews some, and exports them.
func BenchmarkMillionRows(b *testing.B) {
	var file strings.Builder
	file.WriteString("player,score,name\n")
	for i := range 1_000_000 {
		fmt.Fprintf(&file, "player-%d,%d,Player %[1]d\n", i, rand.IntN(1_000_000))
	}
	for name, open := range map[string]func(testing.TB) ranktest.Site{"embedded": ranktest.Embedded, "redis": ranktest.Redis} {
		b.Run(name, func(b *testing.B) {
			finder := names.New()
			files := transfer.New(finder)
			e := ranktest.NewNode(open(b)(), rank.Options{Log: ranktest.Quiet}, finder, files)
			e.NewBoard(b, "cup", "{}")
			imports := 0
			b.Run("import", func(b *testing.B) {
				for b.Loop() {
					imports++
					_, err := files.Import(b.Context(), "cup", strings.NewReader(file.String()), transfer.Request{ID: fmt.Sprint(imports)})
					require.NoError(b, err)
				}
			})
			b.Run("preview a tenth", func(b *testing.B) {
				tenth := strings.Join(strings.SplitAfterN(file.String(), "\n", 100_002)[:100_001], "")
				for b.Loop() {
					_, err := files.Import(b.Context(), "cup", strings.NewReader(tenth), transfer.Request{Preview: true})
					require.NoError(b, err)
				}
			})
			b.Run("export", func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, files.Export(b.Context(), "cup", rank.Table{}, sheet.CSV, io.Discard))
				}
			})
		})
	}
}
