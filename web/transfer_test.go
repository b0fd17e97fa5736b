package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

var _ = accessRules(
	accessRule{route: "POST /v1/inspect", to: posters.and("manage key", "key for another board"), body: "player,score\nbo,1"},
	accessRule{route: "POST /v1/boards/:board/import", to: posters, narrow: true, body: "player,score\nbo,1"},
	accessRule{route: "POST /v1/boards/:board/import", to: backends, narrow: true, body: "name,score\nbo,1"},
	accessRule{route: "POST /v1/boards/:board/import", to: backends, narrow: true, path: ":board/import?preview=true", body: "player,score\nbo,1"},
	accessRule{route: "POST /v1/boards/:board/import", to: managers, narrow: true, path: ":board/import?mode=replace", body: "player,score\nbo,1"},
	accessRule{route: "GET /v1/boards/:board/imports", to: moderators.and("manage key")},
	accessRule{route: "DELETE /v1/boards/:board/imports/:id", to: posters.and("manage key"), path: ":board/imports/a", status: http.StatusConflict},
	accessRule{route: "GET /v1/boards/:board/export", to: moderators},
)

func TestAFileGoesInAndOutWhileViewersWatch(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		one, other := webtest.Start(t, site()), webtest.Start(t, site())
		one.OK("PUT", "cup", `{"decimals":1}`)
		viewer := other.Watch("cup/live")

		const file = "Player;Score;Name;Club\r\nann;1.000;Zoë;x\r\n=bo;-2;;y\r\n"
		require.Contains(t, one.Call("POST", "cup/import", file).Refused(400, sheet.CodeInvalidCSV), "line 2")
		var report transfer.Report
		one.OK("POST", "cup/import?ignore=club&decimal=comma", file).Into(&report)
		require.Equal(t, "imported 2 of 2 rows", report.Message)
		viewer.Shows("1 ann 1000, 2 =bo -2")

		other.OK("POST", "cup/import", file).Into(&report)
		require.True(t, report.AlreadyImported)
		require.Contains(t, other.OK("GET", "cup/imports", nil).Body, `"id":"`+report.ID+`","finished":true,"rows":2`)

		export := other.OK("GET", "cup/export", nil)
		require.Equal(t, "\ufeffrank,player,score,name,meta\r\n1,ann,1000,Zoë,\r\n2,'=bo,-2,,\r\n", export.Body)
		require.Equal(t, "text/csv; charset=utf-8", export.Header.Get("Content-Type"))
		require.Equal(t, strconv.Itoa(len(export.Body)), export.Header.Get("Content-Length"))

		one.OK("POST", "cup/import?mode=replace", "player,score\ncy,0.5")
		viewer.Shows("1 cy 0.5")
	})
}

func TestAProgramCanGuideSomeoneFromAFileToABoard(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	const file = "Spring 5k;;;\nPl;Runner;Gun Time;Chip Time\n1;Ada;19:58,5;19:55,1\n2;Ben;21:03,0;20:41,9\n;Cy;DNF;DNF\n"

	var refusal sheet.Refusal
	reply := admin.Call("POST", "/v1/inspect", file)
	reply.Refused(400, sheet.CodeInvalidCSV)
	reply.Into(&refusal)
	require.Equal(t, []string{"name:Runner", "score:Gun Time", "rank:Pl"}, refusal.File.Map)
	require.Equal(t, sheet.Column{Position: 4, Heading: "Chip Time", Samples: []string{"19:55,1", "20:41,9", "DNF"}, Kind: sheet.KindTime}, refusal.File.Columns[3])

	const chosen = "map=name:Runner&map=score:%234&map=rank:Pl"
	var found transfer.Inspection
	inspected := admin.OK("POST", "/v1/inspect?"+chosen, file)
	require.Contains(t, inspected.Body, `"settings":{"history":"all","order":"asc","decimals":1,"format":{"kind":"time"}}`)
	inspected.Into(&found)
	admin.OK("PUT", "5k", found.Settings)

	require.Contains(t, admin.OK("POST", "5k/import?preview=true&"+chosen, file).Body,
		`"top":[{"rank":1,"player":"Ada","score":1195.1,"played":1,"name":"Ada","new":true},{"rank":2,`)
	require.Zero(t, admin.Page("5k/entries").Total)
	require.JSONEq(t, `{"imports":[]}`, admin.OK("GET", "5k/imports", nil).Body)
	admin.OK("POST", "5k/import?filename=spring.csv&"+chosen, file)
	require.Contains(t, admin.OK("GET", "5k/imports", nil).Body, `"filename":"spring.csv","players":3,"new_players":3`)

	admin.Call("POST", "5k/import", "name;time\nAda;1,250").Into(&refusal)
	require.Equal(t, 2, refusal.Line)
	require.Equal(t, []sheet.Choice{
		{Parameter: "decimal", Value: "point", Meaning: "1,250 is 1250"}, {Parameter: "decimal", Value: "comma", Meaning: "1,250 is 1.25"},
	}, refusal.Choices)

	workbook := admin.OK("GET", "5k/export?format=xlsx", nil)
	require.Equal(t, `attachment; filename="5k.xlsx"`, workbook.Header.Get("Content-Disposition"))
	admin.OK("PUT", "copy", found.Settings)
	admin.OK("POST", "copy/import", workbook.Body)
	require.Equal(t, admin.OK("GET", "5k/export", nil).Body, admin.OK("GET", "copy/export", nil).Body)
	require.Contains(t, admin.OK("GET", "copy/entries?unranked=true", nil).Body, `"status":"DNF"`)
}

func TestWhatIsPatchedDuringAReplaceOutlastsIt(t *testing.T) {
	t.Parallel()
	slow := &ranktest.SlowStore{Store: memstore.New()}
	importer, moderator := webtest.Start(t, slow, webtest.Idle), webtest.Start(t, slow.Store)
	moderator.OK("PUT", "cup", nil)
	const onceBegun = 3 // the first commit is the audit entry
	slow.AtCommit(onceBegun, func() { moderator.OK("PATCH", "cup/players/ann", `{"meta":{"from":"patch"}}`) })
	importer.OK("POST", "cup/import?mode=replace", "player,score,meta\nann,1,{}")
	require.Contains(t, moderator.OK("GET", "cup/players/ann", nil).Body, `"meta":{"from":"patch"}`)
}

func TestTransfersRefuseBadRequests(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "cup", nil)
	const file = "player,score\nann,1"
	admin.As(webtest.WriteKey).Call("POST", "cup/import?mode=replace", file).Refused(403, rank.CodeForbidden)
	admin.Call("POST", "nowhere/import", file).Refused(404, rank.CodeNoBoard)
	admin.Call("POST", "cup/import", nil).Refused(400, sheet.CodeInvalidCSV)
	admin.Call("POST", "cup/import?progress=true", file+"x").Refused(400, sheet.CodeInvalidCSV)
	for _, query := range []string{"mode=merge", "decimal=dot", "dates=ymd", "encoding=klingon", "id=%00", "map=score", "filename=%00", "preview=perhaps"} {
		admin.Call("POST", "cup/import?"+query, file).Refused(400, rank.CodeInvalid)
	}
	admin.Call("POST", "cup/import?replaces=a", file).Refused(409, rank.CodeHistoryRequired)
	admin.Call("POST", "cup/import?replaces=a&mode=replace", file).Refused(400, rank.CodeInvalid)
	admin.Call("DELETE", "cup/imports/a", nil).Refused(409, rank.CodeHistoryRequired)
	admin.Call("GET", "cup/export?what=scores", nil).Refused(409, rank.CodeHistoryRequired)
	admin.Call("GET", "cup/export?what=scores&window=all", nil).Refused(400, rank.CodeInvalid)
	admin.Call("GET", "cup/export?format=ods", nil).Refused(400, rank.CodeInvalid)
	admin.Call("GET", "cup/export?window=weekly", nil).Refused(404, rank.CodeNoWindow)

	for status, spoil := range map[int]func(*http.Request){
		http.StatusRequestEntityTooLarge: func(r *http.Request) { r.ContentLength = transfer.MaxBytes + 1 },
		http.StatusBadRequest: func(r *http.Request) {
			cut, sender := io.Pipe()
			sender.CloseWithError(io.ErrUnexpectedEOF)
			r.Body = io.NopCloser(io.MultiReader(r.Body, cut))
		},
	} {
		request, reply := httptest.NewRequest(http.MethodPost, "/v1/boards/cup/import", strings.NewReader(file)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+webtest.AdminKey)
		spoil(request)
		admin.Parts.ServeHTTP(reply, request)
		require.Equal(t, status, reply.Code, reply.Body)
	}
	require.Zero(t, admin.Page("cup/entries").Total)
}

func TestASlowImportOutlastsTheServersTimeoutsAndShowsProgress(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "cup", nil)
	const timeout = time.Second
	hasty := httptest.NewUnstartedServer(admin.Parts)
	hasty.Config.ReadHeaderTimeout, hasty.Config.ReadTimeout, hasty.Config.WriteTimeout = webtest.Patience, timeout, timeout
	hasty.Start()
	defer hasty.Close()

	body, sender := io.Pipe()
	go func() {
		_, _ = io.WriteString(sender, "player,score\n")
		time.Sleep(timeout * 3 / 2)
		_, _ = io.WriteString(sender, "ann,1\n")
		sender.Close()
	}()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, hasty.URL+"/v1/boards/cup/import?progress=true", body)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+webtest.AdminKey)
	reply, err := hasty.Client().Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	lines, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	require.Regexp(t, `^\{"progress":\{"done":0,"rows":1\}\}\n\{.*"message":"imported 1 of 1 rows".*\}\n$`, string(lines))
}

func TestAPlayerErasedOnAnotherNodeDuringAReplaceStaysErased(t *testing.T) {
	t.Parallel()
	slow := &ranktest.SlowStore{Store: memstore.New()}
	importer, other := webtest.Start(t, slow, webtest.Idle), webtest.Start(t, slow.Store)
	other.OK("PUT", "cup", `{}`)
	other.OK("POST", "cup/import", "player,score,name\nann,1,Ann\n")
	slow.AtCommit(6, func() { other.OK("DELETE", "cup/players/ann", nil) }) // after the audit entry, four commits open the draft
	importer.OK("POST", "cup/import?mode=replace", "player,score\nann,3\nbo,2\n")
	require.Equal(t, "1 bo 2", webtest.Rows(importer.Page("cup/entries").Entries))
}
