package transfer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// randomFile has rows for a few players. Rows with the same id are equal, but for one in a hundred.
func randomFile(random *rand.Rand) string {
	var file strings.Builder
	file.WriteString([]string{"player", "name"}[random.IntN(2)] + ",score,id,at\n")
	for range 1 + random.IntN(25) {
		score, id, at := fmt.Sprint(random.IntN(9)-2), "", ""
		switch random.IntN(10) {
		case 0:
			score = "DNF"
		case 1, 2:
			if id = "id" + score; random.IntN(100) == 0 {
				score = "9"
			}
		case 3:
			at = "2026-03-09"
		}
		fmt.Fprintf(&file, "p%d,%s,%s,%s\n", random.IntN(24), score, id, at)
	}
	return file.String()
}

// comparableReport returns a report without what tells a preview from an import.
func comparableReport(t *testing.T, r *transfer.Report) string {
	t.Helper()
	r.Preview, r.Tag, r.StartedAt, r.UpdatedAt = false, "", time.Time{}, time.Time{}
	r.Message = strings.NewReplacer("would import", "imported", "would replace", "replaced").Replace(r.Message)
	text, err := json.Marshal(r, json.Deterministic(true))
	require.NoError(t, err)
	return string(text)
}

func TestAPreviewChangesNothingAndRepliesAsTheImportDoes(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		first := newFixture(t, site(), `{}`)
		for seed, settings := range []string{
			`{"shards":3}`,
			`{"ties":"dense","operator":"best","order":"asc"}`,
			`{"ties":"first","operator":"latest","shards":2}`,
			`{"windows":[{"name":"day","every":"day"}]}`,
			`{"history":"all","operator":"average","decimals":1,"min_scores":2,"shards":2}`,
			`{"history":"all","count_best":2}`,
		} {
			d, random := first.create(fmt.Sprint("b", seed), settings), rand.New(rand.NewPCG(uint64(seed), 1))
			d.patch("p0", rank.Patch{Hidden: new(true)})
			for step := range 10 {
				d.clock.Advance(time.Minute)
				file, request := randomFile(random), transfer.Request{Replace: step == 7, Preview: true}
				before, imports := d.export(rank.Table{}), d.imports()
				if d.board().KeepsAll() && step%3 == 2 {
					request.Replaces = imports[random.IntN(len(imports))].ID
				}
				preview, previewErr := d.try(file, request)
				require.Equal(t, before, d.export(rank.Table{}))
				require.Equal(t, imports, d.imports())

				request.Preview = false
				report, err := d.try(file, request)
				require.Equal(t, fmt.Sprint(err), fmt.Sprint(previewErr))
				if err == nil {
					require.Equal(t, comparableReport(t, report), comparableReport(t, preview), "%s, step %d:\n%s", settings, step, file)
				}
			}
		}
	})
}
