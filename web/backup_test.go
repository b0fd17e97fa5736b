package web_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAnExportOfScoresImportsToTheSameBoard(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		admin := webtest.Start(t, site())
		for board, c := range map[string]struct {
			settings string
			calls    [][3]string
		}{
			"race": {
				settings: `"operator":"best","order":"asc","decimals":3,"ties":"first","shards":2,"events":{"lap":61.5},"tiebreak":[{"name":"a","order":"asc"},{"name":"b","order":"desc","decimals":1}]`,
				calls: [][3]string{
					{"POST", "scores", `{"player":"=ann","name":" Zoë; =1 ","meta":{"k":"é\n"},"score":1.25,"tiebreak":[-1,2.5],"details":{"run":1},"segments":["a,b","kr"]}`},
					{"POST", "scores", `{"player":"007","score":1.25,"tiebreak":[-1,2.5],"id":"x","segments":["kr"]}`},
					{"POST", "scores", `{"player":"007","score":0.5,"id":"wrong"}`},
					{"DELETE", "players/007/scores/wrong"},
					{"POST", "scores", `{"player":"cy","event":"lap","count":2,"id":"e","at":"2026-01-02T03:04:05Z"}`},
					{"PUT", "players/cy/scores/e", `{"event":"lap","count":3}`},
					{"POST", "scores", `{"player":"di","status":"DNF"}`},
					{"POST", "import", "Name,Time\nEd,1:00\nCheat,0.001"},
					{"PUT", "players/Ed/score", `{"score":59}`},
					{"PATCH", "players/Cheat", `{"hidden":true}`},
					{"PATCH", "players/cy", `{"name":"Cy"}`},
					{"PATCH", "players/unscored", `{"name":"Una","meta":{"k":1},"hidden":true}`},
					{"DELETE", "players/007?segment=kr"},
				},
			},
			"ladder": {
				settings: `"elo":{"start":1500,"k":32}`,
				calls: [][3]string{
					{"POST", "matches", `{"id":"m1","players":[{"player":"ann","place":1,"name":"Ann"},{"player":"bo","place":2}]}`},
					{"POST", "matches", `{"id":"m2","players":[{"player":"ann","place":2},{"player":"cy","place":1}]}`},
					{"POST", "matches", `{"id":"m3","players":[{"player":"bo","place":1},{"player":"cy","place":1}]}`},
					{"DELETE", "matches/m2"},
				},
			},
		} {
			settings := `{"history":"all","windows":[{"name":"all"},{"name":"year","every":"year"}],` + c.settings + `}`
			admin.OK("PUT", board, settings)
			for _, call := range c.calls {
				admin.OK(call[0], board+"/"+call[1], call[2])
			}
			same := func(restored string) {
				for _, read := range []string{"export", "export?window=year", "export?segment=kr", "export?what=scores", "hidden", "scores"} {
					require.Equal(t, admin.OK("GET", board+"/"+read, nil).Body, admin.OK("GET", restored+"/"+read, nil).Body, "%s of %s", read, restored)
				}
			}
			for _, format := range []string{"csv", "xlsx"} {
				file, restored := admin.OK("GET", board+"/export?what=scores&format="+format, nil).Body, board+"-"+format
				admin.OK("PUT", restored, settings)
				preview := admin.OK("POST", restored+"/import?preview=true", file).Body
				require.Zero(t, admin.Page(restored+"/entries").Total)
				_, top, _ := strings.Cut(admin.OK("POST", restored+"/import", file).Body, `"top":`)
				require.Contains(t, preview, top)
				same(restored)
				require.Contains(t, admin.OK("POST", restored+"/import", file).Body, `"already_imported":true`)
				require.Contains(t, admin.Call("POST", restored+"/import?id=again", file).Refused(409, rank.CodeHasScores), "mode=replace")
				admin.OK("POST", restored+"/import?mode=replace", file)
				same(restored)
			}
		}
		require.Contains(t, admin.OK("POST", "race-csv/scores", `{"player":"007","score":0.5,"id":"wrong"}`).Body, `"duplicate":true`)
		for player, name := range map[string]string{"cy": "Cy", "unscored": "Una", "di": "Rude"} { // the first two are locked
			admin.OK("POST", "race-csv/scores", `{"player":"`+player+`","score":9,"name":"Rude"}`)
			require.Contains(t, admin.OK("GET", "race-csv/players?name="+name, nil).Body, `"player":"`+player+`"`)
		}
		for _, board := range []string{"ladder", "ladder-xlsx"} {
			admin.OK("DELETE", board+"/matches/m1", nil)
			admin.OK("POST", board+"/matches", `{"id":"m4","players":[{"player":"ann","place":1},{"player":"cy","place":2}]}`)
		}
		require.Equal(t, admin.OK("GET", "ladder/export", nil).Body, admin.OK("GET", "ladder-xlsx/export", nil).Body)
	})
}

func TestABackupHasEveryFieldAndIsRestoredWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "cup", `{"history":"all"}`)
	admin.OK("POST", "cup/scores", `{"player":"ann","score":5}`)
	admin.OK("POST", "cup/scores", `{"player":"bo","score":777}`)
	file := admin.OK("GET", "cup/export?what=scores", nil).Body
	header, _, _ := strings.Cut(strings.TrimPrefix(file, "\ufeff"), "\r")
	for _, field := range reflect.VisibleFields(reflect.TypeFor[rank.KeptScore]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			require.Contains(t, strings.Split(header, ","), name)
		}
	}

	admin.OK("PUT", "copy", `{"history":"all"}`)
	for _, score := range []string{`"7,5"`, "true", "1e30", `"""7"""`, ""} {
		require.Contains(t, admin.Call("POST", "copy/import", strings.Replace(file, ",777,", ","+score+",", 1)).Refused(400, sheet.CodeInvalidCSV), "line 3")
	}
	admin.As(webtest.WriteKey).Call("POST", "copy/import", file).Refused(403, rank.CodeForbidden)
	require.Zero(t, admin.Page("copy/entries").Total)
	admin.OK("PUT", "plain", nil)
	admin.Call("POST", "plain/import", file).Refused(409, rank.CodeHistoryRequired)
	admin.Call("POST", "/v1/inspect", file).Refused(400, rank.CodeInvalid)
}
