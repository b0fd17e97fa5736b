package web_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/webtest"
)

// unaudited are the routes that store nothing, or only play. Any other route but a GET must add an entry.
var unaudited = []string{
	"POST /v1/tokens", "POST /v1/inspect", "POST /v1/boards/:board/webhooks/:webhook/test",
	"POST /v1/scores", "POST /v1/boards/:board/scores", "POST /v1/boards/:board/scores/batch", "POST /v1/boards/:board/matches",
	"PUT /v1/boards/:board/players/:player/votes/:voter", "DELETE /v1/boards/:board/players/:player/votes/:voter",
	"POST /v1/boards/:board/players/:player/lists/:list", "DELETE /v1/boards/:board/players/:player/lists/:list",
	"POST /v1/boards/:board/guests", "POST /v1/boards/:board/questions/:question/answers", "PUT /v1/boards/:board/quiz/lobby/:player",
}

func auditEntries(c webtest.Client, query string) []audit.Entry {
	var page audit.Page
	c.OK("GET", "/v1/audit?limit=1000"+query, nil).Into(&page)
	return page.Entries
}

// auditLines formats the log, oldest first, as "crm player.hide game ann fields=hidden".
func auditLines(c webtest.Client, query string) (lines []string) {
	for _, e := range slices.Backward(auditEntries(c, query)) {
		words := []string{string(e.Key), e.Action, string(e.Board), string(e.Player)}
		for name, value := range e.Details {
			words = append(words, name+"="+value)
		}
		if slices.Sort(words[4:]); e.Unconfirmed {
			words = append(words, "unconfirmed")
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}

func TestEveryChangeIsAuditedUnderADocumentedName(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	routes := node.Parts.Routes()
	docs, err := os.ReadFile("../docs/keys.md")
	require.NoError(t, err)
	wording, err := os.ReadFile("pages/static/assets/console/audit.js")
	require.NoError(t, err)
	for i, rule := range allAccessRules {
		if strings.HasPrefix(rule.route, http.MethodGet) {
			continue
		}
		action := routes[slices.IndexFunc(routes, func(r web.Route) bool { return r.Method+" "+r.Path == rule.route })].Action
		require.Equal(t, slices.Contains(unaudited, rule.route), action == "", rule.route)
		if action != "" {
			require.True(t, strings.Contains(string(docs), "`"+action+"`"), "keys.md lacks the action %q; name it with audited", action)
			require.True(t, strings.Contains(string(wording), `"`+action+`"`), "the console has no words for %q", action)
		}
		name := fmt.Sprint("board", i)
		rule.stage(t, node, name, true)
		want := len(auditEntries(node.Client, ""))
		if reply := rule.call(node.Client, name); action != "" && reply.Status < 300 && !strings.Contains(rule.path, "preview") {
			want++
		}
		require.Len(t, auditEntries(node.Client, ""), want, "%s %s", rule.route, rule.path)
	}
}

func TestTheAuditLogSaysWhoChangedWhat(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", `{"title":"Secret plan","history":"all"}`)
	node.OK("PUT", "other", nil)
	mod := scopedKey(node.Client, "mod", "game", "moderate", "post")
	mod.OK("POST", "game/scores", `{"player":"ann","score":1,"id":"s1","segments":["kr"]}`)
	mod.OK("PATCH", "game/players/ann", `{"hidden":true,"name":"Ann Private"}`)
	mod.OK("PATCH", "game/players/bo", `{"hidden":false}`)
	mod.OK("DELETE", "game/players/ann?segment=kr", nil)
	node.As(webtest.WriteKey).OK("DELETE", "game/players/ann/scores/s1", nil)
	node.OK("PATCH", "other/players/ann", `{"name":"A"}`)
	for range 2 {
		mod.OK("POST", "game/import?filename=a.csv", "player,score\ncy,1")
	}

	mod.OK("PATCH", "game/players/ann", `{}`)
	mod.OK("PATCH", "game/players/ann", `{"location":{"lat":1,"lon":2}}`)
	require.Equal(t, http.StatusBadRequest, mod.Call("PATCH", "game/players/ann", `{"hidden":"yes"}`).Status)
	require.Equal(t, http.StatusBadRequest, mod.Call("POST", "game/import?progress=true", "player,score\ncy,x1\ndi,1y").Status)
	mod.Call("DELETE", "game/players/ann/scores/%FF", nil).Refused(400, rank.CodeInvalid)
	mod.Call("DELETE", "game/players/nobody", nil).Refused(404, rank.CodeNoPlayer)

	require.Equal(t, []string{
		"admin board.put game fields=history, title",
		"mod player.hide game ann fields=hidden, name",
		"mod player.show game bo fields=hidden",
		"mod player.leave_segment game ann segment=kr",
		"write score.strike game ann id=s1",
		"mod import.add game filename=a.csv",
	}, auditLines(node.Client, "&board=game"))
	require.Contains(t, auditLines(node.Client, ""), "admin key.create boards=game may=moderate, post name=mod")
	export, err := node.Parts.Engine.ExportPlayer(t.Context(), "game", "ann")
	require.NoError(t, err)
	require.Len(t, export.Features["audit"], 3)

	mod.OK("DELETE", "game/players/ann", nil)
	node.OK("DELETE", "game", nil)
	require.Equal(t, []string{
		"mod player.hide game", "mod player.show game bo fields=hidden", "mod player.leave_segment game", "write score.strike game",
		"mod import.add game filename=a.csv", "mod player.erase game", "admin board.delete game",
	}, auditLines(node.Client, "&board=game")[1:])
	require.Contains(t, node.OK("GET", "/v1/audit?limit=2", nil).Body, `"action":"player.erase","board":"game","player":null`)
	require.Contains(t, auditLines(node.Client, "&board=other"), "admin player.change other ann fields=name")

	for _, query := range []string{"board=a/b", "after=x", "after=-1", "after=99999999999999999999", "limit=0"} {
		node.Call("GET", "/v1/audit?"+query, nil).Refused(400, rank.CodeInvalid)
	}
}

func TestNoChangeIsMadeWithoutItsAuditEntry(t *testing.T) {
	t.Parallel()
	s := &failingStore{Store: memstore.New()}
	node := webtest.Start(t, s, webtest.Idle)
	node.OK("PUT", "game", nil)
	node.OK("POST", "game/scores", `{"player":"ann","score":1}`)

	s.prefix.Store(new(string(node.Parts.Host.OwnShard("audit").Shard)))
	node.Call("PATCH", "game/players/ann", `{"hidden":true}`).Refused(503, rank.CodeUnavailable)
	node.OK("GET", "game/players/ann", nil)

	s.failBoard(t, node, "game")
	node.Call("PATCH", "game/players/ann", `{"hidden":true}`).Refused(503, rank.CodeUnavailable)
	require.Equal(t, []string{"admin board.put game", "admin player.hide game ann fields=hidden unconfirmed"}, auditLines(node.Client, ""))
}

func positionOf(t *testing.T, shard rank.Shard) store.Position {
	t.Helper()
	position, err := shard.Position(t.Context())
	require.NoError(t, err)
	return position
}

func TestRenamingLeavesTheCatalogAloneAndLogsOnlyChanges(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	for _, board := range []string{"a", "b"} {
		node.OK("PUT", board, nil)
		node.OK("POST", board+"/scores", `{"player":"ann","score":1,"name":"Ann"}`)
	}
	before := positionOf(t, node.Parts.Host.Catalog())
	for _, body := range []string{`{"name":"Ann"}`, `{"name":"Anne"}`, `{"meta":{"level":1}}`, `{"name":null}`} { // the first only locks the name
		for range 2 {
			node.OK("PATCH", "a/players/ann", body)
			require.Contains(t, node.OK("PATCH", "/v1/players/ann?boards=*", body).Body, `"board":"a"`)
		}
	}
	for _, board := range []string{"a", "b"} {
		name, meta := "admin player.change "+board+" ann fields=name", "admin player.change "+board+" ann fields=meta"
		require.Equal(t, []string{name, name, meta, name}, auditLines(node.Client, "&board="+board)[1:])
	}
	require.Equal(t, before, positionOf(t, node.Parts.Host.Catalog()))
}

func TestATokenWritesToTheAuditLogOnlyByClaimingAPrize(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-02T12:00:00Z")
	node := webtest.Start(t, memstore.New(), webtest.At(clock))
	node.OK("PUT", "cup", `{"windows":[{"name":"day","every":"day","grace":"48h","prizes":[{"name":"gold","ranks":[1,1]}]}]}`)
	node.OK("POST", "cup/scores/batch", `{"scores":[{"player":"ann","score":30},{"player":"bo","score":20}]}`)
	clock.Advance(24 * time.Hour)
	node.OK("POST", "cup/results?period=previous", nil)
	recorded(t, node.Client, "cup/results?period=previous")

	const claim = `{"period":"previous","id":"c1"}`
	ann, bo, log := node.AsPlayer("ann", "cup"), node.AsPlayer("bo", "cup"), node.Parts.Host.OwnShard("audit")
	ann.OK("POST", "cup/players/ann/claims", claim)
	require.Equal(t, []string{"prize.claim cup ann"}, auditLines(node.Client, "")[2:])

	before := positionOf(t, log)
	ann.OK("POST", "cup/players/ann/claims", claim)
	ann.Call("POST", "cup/players/ann/claims", `{"period":"previous","id":"c2"}`).Refused(409, results.CodeClaimed)
	bo.Call("POST", "cup/players/bo/claims", claim).Refused(404, results.CodeNoPrize)
	for _, rule := range allAccessRules {
		if !strings.HasPrefix(rule.route, http.MethodGet) {
			rule.call(ann, "cup")
		}
	}
	require.Equal(t, before, positionOf(t, log))
}
